"""Taking back what a misheard note did, so that "further" counts once and no wrong home stays saved."""

from bot.dialogue.state import AwaitsChoice, Before, Car
from bot.dialogue.turn import Turn
from data.store import watches


async def as_it_stands(turn: Turn) -> Before:
    session, profile = turn.session, turn.profile
    return Before(
        query=turn.query.without_a_position(),
        position=session.position,
        shown=session.shown,
        chosen=session.chosen,
        asked=session.asked,
        awaiting=None if isinstance(session.awaiting, AwaitsChoice) else session.awaiting,
        soc=session.soc,
        range=session.range,
        car=None if turn.car == Car() else turn.car,
        units=profile.units,
        saved=list(profile.places),
        watched=[one.key for one in await turn.users.read(watches.held, turn.event.user)],
    )


def _rewind_session(turn: Turn, before: Before) -> None:
    session, centre = turn.session, turn.query.centre
    is_borrowed = centre is not None and centre.owner is not None and not before.query.near
    turn.query = before.query.changed(centre=centre) if is_borrowed else before.query
    session.query = turn.query if turn.query.kind else None
    session.shown, session.chosen, session.asked = before.shown, before.chosen, before.asked
    session.awaiting, session.soc, session.range = before.awaiting, before.soc, before.range
    if session.position and session.position.said_as:  # one that was shared since is no part of the mistake
        session.position = before.position
    turn.car = before.car


async def rewind(turn: Turn, before: Before) -> None:
    """A note only adds to the profile and the alerts, since anything else needs a yes."""
    profile, event = turn.profile, turn.event
    _rewind_session(turn, before)
    profile.units = before.units
    if event.private:
        profile.places = {name: spot for name, spot in profile.places.items() if name in before.saved}
    for one in await turn.users.read(watches.held, event.user):
        if one.chat == event.chat and one.key not in before.watched:
            await turn.users.write(watches.drop, one)
