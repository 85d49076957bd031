"""Words that may have been misheard: they can be corrected, and they erase nothing without a yes."""

from collections.abc import Awaitable, Callable

from bot.dialogue.hearing import as_written, text_of
from bot.dialogue.notes import Corrected, Heard, Unparsed
from bot.dialogue.outcomes import ConfirmFirst, Outcome, Told
from bot.dialogue.searching import PAGE_SIZE
from bot.dialogue.state import AwaitsChoice, Before, Car, Spoken
from bot.dialogue.turn import NeedsConsent, Turn
from bot.language.corrections import WhichPart, corrected
from bot.language.speech import is_no, is_yes
from tools.links import position_in

Answer = Callable[[Turn, str], Awaitable[Outcome]]
_MAY_TRY_AGAIN = (Told.NOT_UNDERSTOOD, Told.WHICH_PART_MISHEARD)  # to correct the note


def _as_it_stands(turn: Turn) -> Before:
    session = turn.session
    return Before(
        query=turn.query.without_a_position(),
        shown=session.shown,
        chosen=session.chosen,
        asked=session.asked,
        awaiting=None if isinstance(session.awaiting, AwaitsChoice) else session.awaiting,
        soc=session.soc,
        range=session.range,
        car=None if turn.car == Car() else turn.car,
    )


def _go_back(turn: Turn, before: Before) -> None:
    """What the mishearing added must not outlive it, and "further" must not count twice."""
    session, centre = turn.session, turn.query.centre
    is_borrowed = centre is not None and centre.owner is not None and not before.query.near
    turn.query = before.query.changed(centre=centre) if is_borrowed else before.query
    session.query = turn.query if turn.query.kind else None
    session.shown, session.chosen, session.asked = before.shown, before.chosen, before.asked
    session.awaiting, session.soc, session.range = before.awaiting, before.soc, before.range
    turn.car = before.car


async def _on_trust(turn: Turn, text: str, answer: Answer) -> Outcome:
    spoken = Spoken(text=text, at=turn.now, before=_as_it_stands(turn))
    session, query, notes = turn.session.model_copy(deep=True), turn.query, list(turn.notes)
    turn.may_be_misheard = True
    try:
        outcome = await answer(turn, text)
    except NeedsConsent as need:
        turn.session, turn.card_query, turn.notes, turn.unparsed = session, query.storable(), notes, []
        outcome, spoken.awaits_yes = ConfirmFirst(need.loss, text), True
    turn.session.spoken = spoken
    return outcome


def _may_be_an_answer(turn: Turn, text: str) -> bool:
    """To the question just asked, or as the number of a place."""
    is_a_place = text.isdecimal() and len(text) == 1 and int(text) <= PAGE_SIZE and bool(turn.session.shown)
    return is_a_place or turn.session.awaiting is not None


async def _reaction(turn: Turn, last: Spoken, text: str, answer: Answer) -> Outcome | None:
    """None where the words are not about the last note."""
    if text.startswith("/") or position_in(text):
        return None
    if last.awaits_yes and is_yes(text):
        return await answer(turn, last.text)
    if last.awaits_yes and is_no(text):
        return Told.DATA_KEPT
    try:
        meant = corrected(last.text, text, must_be_announced=_may_be_an_answer(turn, text))
    except WhichPart:
        return Told.WHICH_PART_MISHEARD
    if meant is None:
        return None
    _go_back(turn, last.before)
    meant = as_written(turn, meant)
    turn.notes.append(Corrected(meant))
    return await _on_trust(turn, meant, answer)


async def respond(turn: Turn, answer: Answer) -> Outcome:
    """To a message, typed or spoken. `answer` is the way of a typed sentence."""
    wordings, text = turn.event.spoken, (turn.event.text or "").strip()
    if wordings:
        caption, text = text, await text_of(turn, wordings)
        turn.notes += [Heard(text), *([Unparsed([caption])] if caption else [])]
    last = turn.session.spoken
    outcome = await _reaction(turn, last, text, answer) if last else None
    if outcome is None:
        outcome = await (_on_trust(turn, text, answer) if wordings else answer(turn, text))
    has_moved_on = outcome not in _MAY_TRY_AGAIN and not turn.leave_no_trace
    if has_moved_on and turn.session.spoken is last:
        turn.session.spoken = None
    return outcome
