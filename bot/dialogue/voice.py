"""Words that may have been misheard: they can be corrected, and they erase nothing without a yes."""

from bot.dialogue.acts import Consent
from bot.dialogue.engine import answer, carry_out
from bot.dialogue.hearing import as_written, text_of
from bot.dialogue.notes import Corrected, Heard, Remark, Unparsed
from bot.dialogue.outcomes import ConfirmFirst, Outcome, Told
from bot.dialogue.rewinding import as_it_stands, rewind
from bot.dialogue.state import Loss, Spoken
from bot.dialogue.turn import NeedsConsent, Turn
from bot.language.corrections import WhichPart, corrected
from bot.language.speech import is_no, is_yes
from tools.links import position_in

_MAY_TRY_AGAIN = (Told.NOT_UNDERSTOOD, Told.WHICH_PART_MISHEARD)  # to correct the note
_NEITHER_YES_NOR_NO = (Told.NOT_UNDERSTOOD, Told.COURTESY)


def _ask_first(turn: Turn, spoken: Spoken, loss: Loss) -> ConfirmFirst:
    turn.session.spoken = spoken.model_copy(update={"would_lose": loss})
    turn.card_query = turn.query.storable()
    return ConfirmFirst(loss, spoken.at)


async def _answer_as_heard(turn: Turn, text: str) -> Outcome:
    spoken = Spoken(text=text, at=turn.now, before=await as_it_stands(turn))
    session, query, notes = turn.session.model_copy(deep=True), turn.query, list(turn.notes)
    turn.may_be_misheard = True
    try:
        outcome = await answer(turn, text)
    except NeedsConsent as need:
        turn.session, turn.query, turn.notes, turn.unparsed = session, query, notes, []
        return _ask_first(turn, spoken, need.loss)
    turn.session.spoken = spoken
    return outcome


async def _reaction(turn: Turn, last: Spoken, text: str) -> Outcome | None:
    """None where the words are not about the last note."""
    if text.startswith("/") or position_in(text):
        return None
    if last.would_lose and (is_yes(text) or is_no(text)):
        return await carry_out(turn, Consent(last.at, is_given=is_yes(text)))
    try:
        meant = corrected(last.text, text, must_be_announced=turn.session.awaiting is not None)
    except WhichPart:
        return Told.WHICH_PART_MISHEARD
    if meant is None:
        return None
    await rewind(turn, last.before)
    meant = as_written(turn, meant)
    turn.notes.append(Corrected(meant))
    return await _answer_as_heard(turn, meant)


async def _words_of_the_note(turn: Turn) -> str:
    event = turn.event
    text = await text_of(turn, event.spoken)
    turn.notes.append(Heard(text))
    if event.text:  # a caption
        turn.notes.append(Unparsed([event.text]))
    if event.message and event.message < max(turn.session.heard, default=0):
        turn.notes.append(Remark.NOTE_OVERTAKEN)
    return text


async def respond(turn: Turn) -> Outcome:
    """To a message, typed or spoken."""
    is_spoken, last = bool(turn.event.spoken), turn.session.spoken
    text = await _words_of_the_note(turn) if is_spoken else (turn.event.text or "").strip()
    outcome = await _reaction(turn, last, text) if last else None
    if outcome is None:
        outcome = await (_answer_as_heard(turn, text) if is_spoken else answer(turn, text))
    if last and last.would_lose and outcome in _NEITHER_YES_NOR_NO:
        return _ask_first(turn, last, last.would_lose)
    has_moved_on = outcome not in _MAY_TRY_AGAIN and not turn.leave_no_trace
    if has_moved_on and turn.session.spoken is last:
        turn.session.spoken = None
    return outcome
