"""In a group, a list is everyone's: any member may press its buttons or refine it.

Sessions are kept by chat, so a position that was shared in private is never a group's centre.
"""

from bot.dialogue.acts import Act, CentreOn, Move, Simple, Unwatch
from bot.dialogue.state import Card, Query
from bot.dialogue.turn import Turn
from data.store.people import GroupCard


def is_personal(act: Act) -> bool:
    """Such a button is only for the one that it was shown to."""
    return isinstance(act, Move | CentreOn | Unwatch) or act in (Simple.CORRECT_DATUM, Simple.FORGET_CAR)


def _owner(card: Card, author: int) -> int:
    return (card.query.centre.owner if card.query and card.query.centre else None) or author


def go_on_with(turn: Turn, held: GroupCard) -> Card:
    """Take up a list. Its centre stays marked as its owner's, so that their /forget erases it."""
    card, session = Card.model_validate_json(held.body), turn.session
    query, owner = card.query or Query(), _owner(card, held.user)
    if query.centre:
        borrowed_from = None if owner == turn.event.user else owner
        query = query.changed(centre=query.centre.model_copy(update={"owner": borrowed_from}))
    if card.is_for_a_car and held.user != turn.event.user and not (session.car or session.range):
        turn.anothers_car_left = True
    if (session.shown, session.chosen) != (card.shown, card.chosen):
        session.shown, session.chosen, session.asked = card.shown or [], card.chosen, None
        session.spoken = None  # it was about another list
    turn.query = query
    return card


def follows(turn: Turn, latest: GroupCard) -> bool:
    """Whether words that answer no message are about another member's latest list, and not one's own."""
    own, user = turn.session.query, turn.event.user
    if latest.user == user:
        return False
    if own is None or own.kind is None:
        return turn.session.position is None
    own_owner = (own.centre.owner if own.centre else None) or user
    return own_owner == _owner(Card.model_validate_json(latest.body), latest.user)
