"""The way of a message: load what is remembered, act, word the outcome, and save before it is told.

Front ends talk to this, and only translate.
"""

import secrets
from dataclasses import replace
from typing import NamedTuple

from bot.dialogue import buttons, edits, groups, hearing, voice
from bot.dialogue.acts import Act, Move, Nothing
from bot.dialogue.engine import carry_out
from bot.dialogue.events import Event
from bot.dialogue.outcomes import Outcome, Told
from bot.dialogue.sharing import places_to_share
from bot.dialogue.state import Card, Profile, Query, Session, Spot
from bot.dialogue.turn import CHARGE_KEPT_S, SPOKEN_KEPT_S, Options, Turn
from bot.logs import log
from bot.replies.cards import Offer, offer
from bot.replies.catalogue import Words, words_for
from bot.replies.estimates import fact_invited
from bot.replies.render import render, unheard
from bot.replies.reply import Reply
from bot.replies.scene import Scene
from data.model import is_future
from data.speech.messages import NotHeard, Unheard
from data.speech.recogniser import Fetch, Recogniser
from data.sphere import Point
from data.store import people
from data.store.database import Database
from data.text import one_line
from tools.context import Tools

_OF_A_PAGE = ("list", "detail", "answer", "unknown")


class Offers(NamedTuple):
    places: list[Offer]
    words: Words
    has_position: bool


def _scene(turn: Turn) -> Scene:
    return Scene(words_for(turn.language, miles=turn.miles), turn.now, turn.options, turn.event.private)


def _shared_spot(turn: Turn, position: Point) -> Spot:
    event = turn.event
    name = one_line(event.place_name, 100) if event.place_name else None
    return Spot(lat=position.lat, lng=position.lng, name=name, at=turn.now, pin=event.is_pin)


def _pressed(turn: Turn, card: Card | None, number: str) -> Act:
    actions = {str(index): action for index, action in enumerate(card.actions)} if card else {}
    if card is None or number not in actions:  # expired, forged or someone else's: all are told the same
        turn.leave_no_trace = True
        return Nothing(Told.BUTTON_EXPIRED)
    turn.query = card.query or Query()
    if card.shown is not None and card.shown != turn.session.shown:
        turn.session.shown, turn.session.chosen, turn.session.asked = card.shown, card.chosen, None
    return buttons.restored(*actions[number])


def _pressed_in_a_group(turn: Turn, held: people.GroupCard, number: str) -> Act:
    card = groups.go_on_with(turn, held)
    act = _pressed(turn, card.model_copy(update={"query": turn.query}), number)
    is_anothers = held.user != turn.event.user or (turn.query.centre and turn.query.centre.owner)
    return _pressed(turn, None, number) if is_anothers and groups.is_personal(act) else act


def _empty_card(turn: Turn, reply: Reply) -> Card:
    query, session = turn.card_query, turn.session
    if query is None or reply.act not in _OF_A_PAGE:
        return Card(query=query)
    if turn.event.private:
        return Card(query=query, shown=session.shown, chosen=session.chosen)
    return Card(
        query=query if query.centre or query.near else query.changed(centre=session.position),
        shown=session.shown,
        chosen=session.chosen,
        is_for_a_car=bool(session.car or session.range),
    )


def _card_for(turn: Turn, reply: Reply) -> people.NewCard | None:
    """Stores the acts of a reply's buttons, and points each button to its own."""
    card_id, card = secrets.token_urlsafe(9), _empty_card(turn, reply)
    for row in reply.buttons:
        for index, button in enumerate(row):
            if button.act is not None:
                row[index] = button._replace(data=f"{card_id}:{len(card.actions)}")
                card.actions.append(buttons.stored(button.act))
    if not card.actions:
        return None
    # A card expires with the position in it, however often it is pressed.
    centre = card.query.centre if card.query else None
    return people.NewCard(card_id, card.to_json(), saved_at=centre.at if centre and centre.at else turn.now)


def _drop_what_has_lapsed(session: Session, now: float, kept_since: float) -> None:
    def has_lapsed(at: float | None, since: float) -> bool:
        return at is not None and (at < since or is_future(at, now))

    if session.position and has_lapsed(session.position.at, kept_since):
        session.position = None
    if session.soc and has_lapsed(session.soc.said_at, now - CHARGE_KEPT_S):
        session.soc = None
    if session.range and has_lapsed(session.range.said_at, now - CHARGE_KEPT_S):
        session.range = None
    if session.spoken and has_lapsed(session.spoken.at, now - SPOKEN_KEPT_S):
        session.spoken = None
    if session.query and session.query.centre and has_lapsed(session.query.centre.at, kept_since):
        session.query = None


class Conversation:
    def __init__(
        self, tools: Tools, users: Database, options: Options, recogniser: Recogniser | None = None
    ) -> None:
        self.tools, self.users, self.options, self.recogniser = tools, users, options, recogniser

    def kept_since(self, now: float) -> float:
        return now - self.options.keep_hours * 3600

    async def _begin(self, event: Event) -> tuple[Turn, Card | None]:
        now = self.tools.clock()
        since = self.kept_since(now)
        held = await self.users.briefly(people.load, event.user, event.chat, event.card, since)
        session = Session.model_validate_json(held.session or "{}")
        _drop_what_has_lapsed(session, now, since)
        profile = Profile.model_validate_json(held.profile or "{}")
        tools = self.tools.for_one_reply()
        turn = Turn(event, tools, self.users, self.options, now, profile, session, session.query or Query())
        return turn, Card.model_validate_json(held.card) if held.card else None

    async def _save(self, turn: Turn, profile_before: str, card: people.NewCard | None) -> None:
        if turn.leave_no_trace:
            return
        profile = turn.profile.to_json()
        changed_profile = None if profile == profile_before else profile
        event = turn.event
        edits.note_heard(event, turn.session)
        session = turn.session.to_json()
        await self.users.briefly(
            people.save, event.user, event.chat, turn.now, changed_profile, session, card, event.inbox_number
        )

    async def _group_list(self, turn: Turn, button: str | None) -> people.GroupCard | None:
        """The one that a button belongs to, or with none, the latest."""
        if turn.event.private:
            return None
        card_id = None if button is None else button.partition(":")[0]
        return await self.users.read(people.group_list, turn.event.chat, card_id, self.kept_since(turn.now))

    async def _act_of_button(self, turn: Turn, card: Card | None, button: str) -> Act:
        number, shared = button.partition(":")[2], await self._group_list(turn, button)
        return _pressed_in_a_group(turn, shared, number) if shared else _pressed(turn, card, number)

    async def _take_up_the_groups_list(self, turn: Turn) -> None:
        replies_to = turn.event.replies_to
        shared = await self._group_list(turn, replies_to)
        if shared and (replies_to or (turn.session.awaiting is None and groups.follows(turn, shared))):
            groups.go_on_with(turn, shared)

    async def handle(self, event: Event) -> Reply | None:
        """None where the event calls for no answer."""
        turn, card = await self._begin(event)
        profile_before = turn.profile.to_json()
        if event.unheard:
            return unheard(words_for(turn.language), event.unheard)
        if event.position and event.silent:
            turn.session.position = _shared_spot(turn, event.position)
            await self._save(turn, profile_before, None)
            return None
        if event.edited and not edits.says_something_new(event, turn.session):
            return None
        if event.edited and edits.is_a_command(event):
            outcome: Outcome = Told.EDITED_COMMAND
        elif event.position:
            outcome = await carry_out(turn, Move(_shared_spot(turn, event.position)))
            if turn.session.spoken and turn.session.spoken.would_lose:  # "here" is now somewhere else
                turn.session.spoken = None
        elif event.button is not None:
            outcome = await carry_out(turn, await self._act_of_button(turn, card, event.button))
            turn.session.spoken = None  # a correction would now take back what the button did
        else:
            await self._take_up_the_groups_list(turn)
            outcome = await voice.respond(turn)
        turn.session.asked_to_forget = outcome in (Told.SURE_TO_FORGET, Told.SURE_TO_FORGET_TYPED)
        reply = render(_scene(turn), outcome, turn.notes)
        turn.session.invited = fact_invited(words_for(turn.language), reply.text)
        reply.query, reply.unparsed = turn.slots_in_force(), turn.unparsed
        await self._save(turn, profile_before, _card_for(turn, reply))
        return reply

    @property
    def can_hear(self) -> bool:
        return self.recogniser is not None and self.recogniser.model.is_ready

    async def listen(self, event: Event, fetch: Fetch) -> Event:
        """The event of a voice note, with its words, for `handle`. It changes nothing."""
        if self.recogniser is None or not self.can_hear:
            return replace(event, unheard=Unheard.OFF)
        turn, _ = await self._begin(event)
        await self._take_up_the_groups_list(turn)
        try:
            transcript = await self.recogniser.hear(fetch, await hearing.guide(turn))
        except NotHeard as refusal:
            if refusal.why is Unheard.FAILED:
                log.error("Speech recognition stopped, or could not start; run `nearby doctor`")
            return replace(event, unheard=refusal.why)
        return replace(event, spoken=tuple(transcript.wordings))

    async def words(self, event: Event) -> Words:
        """The catalogue of the language that this person is answered in."""
        turn, _ = await self._begin(event)
        return words_for(turn.language)

    async def offers(self, event: Event, text: str, position: Point | None) -> Offers:
        """Places to send into another chat."""
        turn, _ = await self._begin(event)
        if position:
            turn.session.position = Spot(lat=position.lat, lng=position.lng)
        scene = _scene(turn)
        found = [offer(scene, item) for item in await places_to_share(turn, text.strip())]
        return Offers(found, scene.words, has_position=turn.session.position is not None)

    async def expire(self) -> None:
        now = self.tools.clock()
        await self.users.write(people.expire, self.kept_since(now), now - SPOKEN_KEPT_S)
