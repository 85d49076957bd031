"""A sentence about the places already found, into an act: to ask, compare, choose, reject, go or wait."""

from dataclasses import replace

from bot.dialogue import acts
from bot.dialogue.acts import Act, Nothing, Reference
from bot.dialogue.enquiries import Places, enquiry
from bot.dialogue.outcomes import Told
from bot.dialogue.place import key_meant
from bot.dialogue.pointing import group_meant, mentions, references
from bot.dialogue.refinement import as_refinement
from bot.dialogue.reporting import report, report_without_searching
from bot.dialogue.searching import PAGE_SIZE
from bot.dialogue.turn import Turn
from bot.language.lexicon import lexicon
from bot.language.meanings import Command, Step, Topic, Unsupported
from bot.language.parser import Context, parse
from bot.language.reading import Reading
from bot.language.slips import is_listed
from bot.language.tokens import Form, Tag, tag_set

_COMPLAINTS = (Step.CHEAPER, Step.NEARER, Step.FASTER)
_SAYING_NO = tag_set(Tag.DENY, Tag.DENY_AFTER, Tag.REMOVE, Tag.COMPLAINT)


def _at_a_station(turn: Turn, reading: Reading, place: Reference) -> Act | None:
    """These commands take the rest of the sentence with them, to find the meal or the station."""
    if reading.command is Command.EAT_WHILE:
        report(turn, reading)
        return acts.EatWhileCharging(place, as_refinement(turn, reading))
    if reading.command not in (Command.WATCH, Command.WAIT):
        return None
    search = None
    if place or turn.session.chosen or not reading.stated.given():
        report_without_searching(turn, reading)
    else:
        report(turn, reading)
        search = as_refinement(turn, reading)
    return acts.Watch(place, search) if reading.command is Command.WATCH else acts.AskWait(place, search)


def _has_a_bare_no(reading: Reading) -> bool:
    """One that bears on nothing in its own clause: 第一家太吵，不要."""
    return any(not _SAYING_NO.isdisjoint(lexicon().tags(stretch)) for stretch in reading.unparsed)


def _rejects_those_named(turn: Turn, reading: Reading, places: Places) -> bool:
    points = bool(places) or reading.has(Form.REFERENT, Form.SEVERAL)
    match reading.command:
        case Command.REJECT:
            return not reading.asks
        case Command.ANOTHER:
            has_no_next_page = 0 < len(turn.session.shown) < PAGE_SIZE
            return points or (
                not reading.changes_the_search and (has_no_next_page or bool(turn.session.chosen))
            )
        case Command.MORE:
            return points and not (reading.has(Form.SEVERAL) or reading.asks)
    if not places or reading.has(Form.WHICH, Form.QUESTION, Form.YES_OR_NO):
        return False
    return reading.step in _COMPLAINTS or (_has_a_bare_no(reading) and not (reading.asks or reading.command))


async def _rejection(turn: Turn, reading: Reading, places: Places) -> Act | None:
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


def _beside(turn: Turn, reading: Reading, places: Places) -> Act | None:
    """旁边 is of the place in hand. With none, and no change of kind, it is only "nearby"."""
    stated, session = reading.stated, turn.session
    if stated.kind is None or stated.near or stated.to or reading.asks or not (session.shown or places):
        return None
    is_other_kind = stated.kind != turn.query.kind
    is_by_one_named = places and reading.has(Form.BESIDE, Form.NEW_QUESTION)
    is_by_the_one_in_hand = reading.has(Form.BESIDE) or (
        reading.has(Form.REFERENT) and reading.has(Form.NEW_QUESTION)
    )
    if not (is_by_one_named or (is_by_the_one_in_hand and is_other_kind)):
        return None
    report(turn, reading)
    return acts.SearchBeside(places[0] if places else None, as_refinement(turn, reading))


def _choosing(turn: Turn, reading: Reading, places: Places) -> Act | None:
    if reading.command is not Command.PICK_ONE or reading.asks or not turn.session.shown:
        return None
    is_indifferent = reading.stated.without("kind").given() == {"wants": None}  # 随便挑一个
    if (reading.changes_the_search and not is_indifferent) or reading.stated.kind not in (
        None,
        turn.query.kind,
    ):
        return None
    report_without_searching(turn, reading)
    among = group_meant(turn, reading)
    return acts.PickOne(places if len(places) > 1 else among)


def _opening(turn: Turn, reading: Reading, places: Places) -> Act | None:
    turns_the_page = reading.command in (Command.MORE, Command.PREVIOUS)
    if not places or turns_the_page or (reading.unsupported and not reading.command):
        return None
    report_without_searching(turn, reading)
    return acts.ShowPlace(places[-1])


async def _act_of(turn: Turn, text: str, context: Context, reading: Reading) -> Act | None:
    places = await references(turn, reading.picks)
    if places is None:
        return Nothing(Told.WHICH_OTHER) if turn.session.shown and not reading.stated.kind else None
    if act := _at_a_station(turn, reading, places[0] if places else None):
        return act
    if (
        act := await _rejection(turn, reading, places)
        or _beside(turn, reading, places)
        or _choosing(turn, reading, places)
    ):
        return act
    if reading.command in (Command.MORE, Command.PREVIOUS) and places:
        return None  # the number is on a page that is not yet shown
    if reading.command is Command.GO and not reading.asks:
        return _opening(turn, reading, places)
    if (
        reading.command in (None, Command.COMPARE, Command.PICK_ONE, Command.ENOUGH, Command.DURATION)
        or reading.asks
    ):
        return await enquiry(turn, text, context, reading, places)
    return None


def _is_better_searched(plain: Reading, named: Reading) -> bool:
    """不要肯德基 and 附近有肯德基吗 are of every branch."""
    if named.asks or named.has(Form.REFERENT, Form.BESIDE) or plain.stated.near or named.command:
        return False
    is_sought = plain.has(Form.NEW_QUESTION, Form.FIND, Form.WANT) or len(plain.stated.wants or ()) > 1
    wants = plain.stated.wants if is_sought and not named.has(Form.WHICH) else None
    return any(map(is_listed, [*(plain.stated.exclude or ()), *(wants or ())]))


def _is_other_business(reading: Reading) -> bool:
    """A restroom may be asked of the place in hand. To ring it and ask is a task, and no question."""
    if reading.unsupported is None or reading.fresh:
        return False
    if reading.asks:
        return reading.has(Form.TASK) and {Topic.PHONE, Topic.WEBSITE}.isdisjoint(reading.asks)
    return reading.unsupported is not Unsupported.OTHER_PLACES or reading.has(Form.NEW_QUESTION)


async def about_places(turn: Turn, text: str, plain: Reading, known: Context) -> Act | None:
    """None where the sentence is a search, or a command that needs no place. `known` gave `plain`."""
    context = known._replace(mentions=await mentions(turn, text, plain))
    reading = parse(text, context) if context.mentions else plain
    if context.mentions and _is_better_searched(plain, reading):
        context, reading = known, plain
    if _is_other_business(reading):
        return None
    if act := await _act_of(turn, text, context, reading):
        return act
    # A name with wishes beside it, or one that a chain has, is a word to search for.
    is_only_a_name = not reading.changes_the_search and not any(map(is_listed, plain.stated.wants or ()))
    is_shown = all(mention.place in turn.session.shown for mention in context.mentions)
    if context.mentions and not (
        (is_only_a_name and (is_shown or not plain.stated.given())) or reading.has(Form.REFERENT)
    ):
        return None
    return _opening(turn, reading, await references(turn, reading.picks) or ())
