"""A typed message into an act: its reading, taken in the light of the conversation so far."""

from dataclasses import replace

from bot.dialogue import acts
from bot.dialogue.acts import Act, Nothing, Refine, Simple
from bot.dialogue.buttons import going_to
from bot.dialogue.commands import slash_command, spoken_command
from bot.dialogue.naming import is_a_real_name, on_the_page, with_real_names
from bot.dialogue.notes import Remark
from bot.dialogue.outcomes import Told
from bot.dialogue.refining import refined
from bot.dialogue.reporting import report, report_without_searching
from bot.dialogue.searching import PAGE_SIZE
from bot.dialogue.state import AwaitsChoice, AwaitsFact, AwaitsLocation, AwaitsPlaceToSave, Fact, Spot
from bot.dialogue.turn import Turn
from bot.language.meanings import Command, Mark, Needs, Sets, Step
from bot.language.parser import MAX_LENGTH, figure_alone, parse
from bot.language.reading import Reading
from bot.language.script import language_of
from bot.query.slots import CAR_FACTS, Slots
from tools.links import position_in

_UNITS_OF_FACT: dict[Fact, tuple[str, ...]] = {
    "need_kwh": ("KWH", "DEGREES"),
    "battery_kwh": ("KWH", "DEGREES"),
    "soc_now": ("PERCENT",),
    "soc_target": ("PERCENT",),
}
_ESTIMATES = (Command.ENOUGH, Command.DURATION)


def _short_answer(turn: Turn, text: str) -> Reading | None:
    """A bare figure answers the question just asked, or picks from the list just shown."""
    awaiting = turn.session.awaiting
    if not (isinstance(awaiting, AwaitsFact) or text.isdecimal()):
        return None
    figure = figure_alone(text)
    if figure is None:
        return None
    if isinstance(awaiting, AwaitsFact) and figure.unit in (None, *_UNITS_OF_FACT[awaiting.fact]):
        return Reading(Slots.model_validate({awaiting.fact: figure.value}))
    has_numbers = turn.session.shown or isinstance(awaiting, AwaitsChoice)
    if has_numbers and text.isdecimal() and 1 <= figure.value <= PAGE_SIZE:
        return Reading(pick=int(figure.value))
    return None


async def _read(turn: Turn, text: str) -> Reading:
    reading = _short_answer(turn, text) or parse(text)
    if any([await is_a_real_name(turn, typed) for typed, _ in reading.respelt]):
        reading = parse(text, forgive_typos=False)  # what is really there comes before any guess
    if Mark.ANY_PLACE in reading.marks and turn.query.kind:
        reading = replace(reading, stated=reading.stated.without("kind"), fresh=False)
    return reading


def _refine(turn: Turn, reading: Reading) -> Refine:
    stated, wants_verdict = reading.stated, reading.command in _ESTIMATES
    is_about_charging = wants_verdict or (reading.step is Step.FASTER and turn.query.kind is None)
    if is_about_charging and stated.kind is None:
        stated = stated.adding(kind="charger")
    is_first_position = stated.given().keys() == {"near"} and turn.session.position is None
    return Refine(
        stated,
        reading.when,
        reading.step,
        reading.circumstance,
        reading.declined,
        fresh=reading.fresh or reading.command is Command.START_OVER,
        is_here=Mark.IS_HERE in reading.marks or is_first_position,
        also=Mark.ALSO in reading.marks,
        own_car=reading.is_of_own_car,
        wants_verdict=wants_verdict,
        wants_choice=reading.command is Command.CHOOSE_CUISINE,
    )


def _answer_about_where(turn: Turn, reading: Reading) -> Act | None:
    """A number picks among the places just offered, and a bare name says where the person is."""
    match turn.session.awaiting:
        case AwaitsChoice(among=spots) if reading.pick and reading.pick <= len(spots):
            report(turn, reading)
            if reading.stated.kind or reading.changes_the_search:
                turn.query = refined(turn, turn.query, replace(_refine(turn, reading), fresh=False))
            return going_to(spots[reading.pick - 1 if reading.pick > 0 else -1])
        case AwaitsLocation() | AwaitsPlaceToSave() if reading.bare_name:
            return Refine(Slots(near=reading.bare_name.name), is_here=True)
        case AwaitsPlaceToSave() if reading.declined:
            return Simple.NEVER_MIND
    return None


def _at_a_station(turn: Turn, reading: Reading) -> Act | None:
    """These commands take the rest of the sentence with them, to find the meal or the station."""
    if reading.command is Command.EAT_WHILE:
        report(turn, reading)
        return acts.EatWhileCharging(reading.pick, _refine(turn, reading))
    if reading.command not in (Command.WATCH, Command.WAIT):
        return None
    search = None
    if reading.pick or turn.session.chosen or not reading.stated.given():
        report_without_searching(turn, reading)
    else:
        report(turn, reading)
        search = _refine(turn, reading)
    if reading.command is Command.WATCH:
        return acts.Watch(reading.pick, search)
    return acts.AskWait(reading.pick, search)


async def _with_place_named(turn: Turn, reading: Reading) -> Reading:
    """In a question, or after "take me to", a name that is on the page picks that place."""
    if reading.pick or not (reading.asks or reading.command is Command.GO):
        return reading
    stated = reading.stated
    names = [*(stated.wants or ()), *filter(None, [stated.near]), *(one.name for one in reading.candidates)]
    found = await on_the_page(turn, names) if names else None
    if found is None:
        return reading
    number, name = found
    return replace(
        reading.having_used(name),
        stated=stated.without("near" if name == stated.near else "wants"),
        pick=number,
        fresh=False,
    )


def _about_a_place(turn: Turn, reading: Reading) -> Act | None:
    if reading.pick:
        return acts.AskAbout(reading.pick) if reading.asks else acts.ShowPlace(reading.pick)
    is_a_search = reading.fresh or reading.stated.given().keys() - {"kind", *CAR_FACTS}
    is_about_something_else = not turn.session.shown and reading.unparsed
    if reading.asks and not is_a_search and not is_about_something_else:
        return acts.AskAbout(None)
    return None


def _undoes_something(turn: Turn, reading: Reading) -> bool:
    """Whether what is declined is in force: "not the cheapest", of a list that is by price."""
    declined_features = {one.feature for one in reading.declined if isinstance(one, Needs)}
    has_declined_feature = not declined_features.isdisjoint(turn.query.features or ())
    return has_declined_feature or Sets("sort", turn.query.sort) in reading.declined


def _only_describes_the_car(turn: Turn, reading: Reading) -> bool:
    stated = reading.stated.given().keys() - {"kind", "soc_now"}
    is_all_of_the_car = reading.is_of_own_car and bool(stated) and stated <= {"plug", *CAR_FACTS}
    asks_more = reading.fresh or reading.command or reading.circumstance
    return is_all_of_the_car and not asks_more and turn.query.kind != "charger"


def _no_request(turn: Turn, reading: Reading, text: str) -> Act:
    if reading.declined:
        report(turn, reading)
        return Nothing(Told.DECLINED)
    if reading.is_courtesy:
        return Nothing(Told.COURTESY)
    turn.unparsed.append(text)
    names_an_unknown_car = reading.is_of_own_car and reading.candidates
    return Nothing(Told.CAR_NOT_UNDERSTOOD if names_an_unknown_car else Told.NOT_UNDERSTOOD)


async def _search(turn: Turn, reading: Reading, text: str) -> Act:
    if not reading.declined:
        reading = await with_real_names(turn, reading)
    is_request = reading.stated.kind or reading.changes_the_search or reading.command in _ESTIMATES
    if not is_request and not _undoes_something(turn, reading):
        return _no_request(turn, reading, text)
    report(turn, reading)
    if _only_describes_the_car(turn, reading):
        return acts.DescribeCar(reading.stated)
    if reading.asks or reading.command in (Command.GO, Command.MAP):
        turn.notes.append(Remark.SEARCHED_FIRST)
    return _refine(turn, reading)


async def _act_of(turn: Turn, reading: Reading, text: str) -> Act:
    if reading.unsupported and not reading.fresh:
        turn.unparsed += reading.unparsed
        return acts.AskUnsupported(reading.unsupported, reading.stated if reading.stated.wants else None)
    if act := _answer_about_where(turn, reading):
        return act
    if act := _at_a_station(turn, reading):
        report(turn, reading)
        return act
    reading = await _with_place_named(turn, reading)
    if act := spoken_command(turn, reading) or _about_a_place(turn, reading):
        report_without_searching(turn, reading)
        return act
    return await _search(turn, reading, text)


async def understand(turn: Turn, text: str) -> Act:
    """Also notes how the words were taken, and follows the language that they are in."""
    if len(text) > MAX_LENGTH:
        return Nothing(Told.TOO_LONG)
    if text.startswith("/"):
        return slash_command(turn, text)
    given = position_in(text)
    if given and given.point is None:
        return Nothing(Told.LINK_UNREADABLE if given.is_link else Told.BAD_COORDINATES)
    words = given.rest if given else text
    reading = await _read(turn, words)
    spoken = language_of(words, turn.language, has_english_words=reading.english)
    turn.profile.language = spoken or turn.profile.language
    if given and given.point:
        spot = Spot(lat=given.point.lat, lng=given.point.lng, at=turn.now)
        if given.is_link and not reading.fresh:  # the words are those of the app that shared it
            return acts.Move(spot)
        if reading.stated.kind is None:
            report_without_searching(turn, reading)
            return acts.Move(spot)
        turn.session.position = spot
    return await _act_of(turn, reading, text)
