"""Whether a sentence turns places down: 第一个满了, not that one, 第二家太贵了."""

from dataclasses import replace

from bot.dialogue import acts
from bot.dialogue.acts import Act
from bot.dialogue.in_hand import key_meant
from bot.dialogue.intent import Places
from bot.dialogue.pointing import group_meant, references
from bot.dialogue.refinement import as_refinement
from bot.dialogue.reporting import report
from bot.dialogue.turn import Turn
from bot.language.lexicon import lexicon
from bot.language.meanings import Command, Step
from bot.language.reading import Reading
from bot.language.tokens import Form, Tag, tag_set
from bot.query.kinds import PAGE_SIZE

_COMPLAINTS = (Step.CHEAPER, Step.NEARER, Step.FASTER)
_SAYING_NO = tag_set(Tag.DENY, Tag.DENY_AFTER, Tag.REMOVE, Tag.COMPLAINT)


def _has_a_bare_no(reading: Reading) -> bool:
    """One that bears on nothing in its own clause: 第一家太吵，不要."""
    return any(not _SAYING_NO.isdisjoint(lexicon().tags(stretch)) for stretch in reading.unparsed)


def _is_in_place_of_one(turn: Turn, reading: Reading) -> bool:
    """A bare 换一家 is the next page, unless one was chosen or there is no next page."""
    has_no_next_page = len(turn.session.shown) < PAGE_SIZE
    return not reading.changes_the_search and (has_no_next_page or turn.session.chosen is not None)


def _rejects_those_named(turn: Turn, reading: Reading, places: Places) -> bool:
    points = bool(places) or reading.has(Form.REFERENT, Form.SEVERAL)
    match reading.command:
        case Command.REJECT:
            return not (reading.asks and reading.has(Form.QUESTION, Form.YES_OR_NO))
        case Command.ANOTHER:
            return points or _is_in_place_of_one(turn, reading)
        case Command.MORE:
            return points and not (reading.has(Form.SEVERAL) or reading.asks)
    if not places or reading.has(Form.WHICH, Form.QUESTION, Form.YES_OR_NO):
        return False
    return reading.step in _COMPLAINTS or (_has_a_bare_no(reading) and not (reading.asks or reading.command))


async def rejection(turn: Turn, reading: Reading, places: Places) -> Act | None:
    if not turn.session.shown:
        return None
    rejected = await references(turn, reading.declined_picks) or ()
    others = {key_meant(turn, one) for one in places} - {key_meant(turn, one) for one in rejected}
    if rejected and others and not reading.command:
        return None  # 不是第一个，是第二个
    if not rejected and _rejects_those_named(turn, reading, places):
        rejected = places or (group_meant(turn, reading) if reading.has(Form.SEVERAL) else (None,))
    if not rejected or reading.command is Command.GO:
        return None
    report(turn, reading)
    return acts.Reject(rejected, as_refinement(turn, replace(reading, fresh=False, circumstance=None)))
