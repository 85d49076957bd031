"""A typed message into an act: its reading, taken in the light of the conversation so far."""

from dataclasses import replace

from bot.dialogue import acts
from bot.dialogue.acts import Act, Nothing, Reference, Refine, Simple
from bot.dialogue.buttons import going_to
from bot.dialogue.charging import learn_car
from bot.dialogue.naming import kinds_named, on_the_page, with_real_names
from bot.dialogue.notes import NotApplied, NotSupported, Remark, Respelt, Unparsed
from bot.dialogue.outcomes import Told
from bot.dialogue.searching import PAGE_SIZE
from bot.dialogue.state import AwaitsChoice, AwaitsFact, AwaitsLocation, AwaitsPlaceToSave, Spot
from bot.dialogue.turn import Turn
from bot.language.meanings import Command, Mark, Needs, Sets, Step
from bot.language.parser import MAX_LENGTH, figure_alone, parse, parse_as_own_car
from bot.language.reading import Candidate, Reading
from bot.language.script import language_of
from bot.query.slots import CAR_FACTS, Slots
from tools.links import position_in

COMMANDS = ("start", "help", "car", "watches", "home", "work", "privacy", "forget")  # those in the menu
_BY_NAME: dict[str, Act] = {
    "start": acts.Greet("start"),
    "help": acts.Greet("help"),
    "map": Simple.SHOW_MAP,
    "watches": Simple.LIST_WATCHES,
    "home": acts.SavePlace("home"),
    "work": acts.SavePlace("work"),
    "privacy": Simple.SHOW_PRIVACY,
    "forget": Simple.FORGET,
}
_UNITS_OF_FACT = {
    "need_kwh": ("KWH", "DEGREES"),
    "battery_kwh": ("KWH", "DEGREES"),
    "soc_now": ("PERCENT",),
    "soc_target": ("PERCENT",),
}


def is_command(name: str) -> bool:
    return name in _BY_NAME or name in COMMANDS


def _report(turn: Turn, reading: Reading) -> None:
    """Every word that was taken for another, or not taken at all."""
    turn.notes += [Respelt(*respelling) for respelling in reading.respelt]
    turn.unparsed += reading.unparsed
    if reading.unparsed:
        turn.notes.append(Unparsed(reading.unparsed))
    if Mark.FREE_AS_VACANT in reading.marks:
        turn.notes.append(Remark.FREE_AS_VACANT)
    if Mark.SHARED_BILL in reading.marks:
        turn.notes.append(Remark.SHARED_BILL)


def _slash_command(turn: Turn, text: str) -> Act:
    name, *rest = text[1:].split(maxsplit=1) or [""]
    if name.lower() != "car":
        return _BY_NAME.get(name.lower(), Nothing(Told.UNKNOWN_COMMAND))
    reading = parse_as_own_car("".join(rest))
    if rest and not (reading.stated.plug or CAR_FACTS & reading.stated.model_fields_set):
        turn.unparsed += rest
        return Nothing(Told.CAR_NOT_UNDERSTOOD)
    _report(turn, reading)
    return acts.DescribeCar(reading.stated)


def _short_answer(turn: Turn, text: str) -> Reading | None:
    """A bare figure answers the question just asked, or picks from the list just shown."""
    figure, awaiting = figure_alone(text), turn.session.awaiting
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
    for respelling in reading.respelt:  # what is really there comes before any guess
        if await kinds_named(turn, Candidate(respelling.typed, is_ordinary=False)):
            reading = parse(text, forgive_typos=False)
            break
    if Mark.ANY_PLACE in reading.marks and turn.query.kind:
        reading = replace(reading, stated=reading.stated.without("kind"), fresh=False)
    return reading


def _refine(turn: Turn, reading: Reading) -> Refine:
    wants_verdict = reading.command in (Command.ENOUGH, Command.DURATION)
    stated = reading.stated
    is_about_charging = wants_verdict or (reading.step is Step.FASTER and turn.query.kind is None)
    if is_about_charging and stated.kind is None:
        stated = Slots.model_validate(stated.given() | {"kind": "charger"})
    is_first_position = stated.given().keys() == {"near"} and turn.session.position is None
    return Refine(
        stated,
        reading.when,
        reading.step,
        reading.circumstance,
        reading.declined,
        fresh=reading.fresh,
        is_here=Mark.IS_HERE in reading.marks or is_first_position,
        own_car=_is_of_own_car(reading),
        wants_verdict=wants_verdict,
        wants_choice=reading.command is Command.CHOOSE_CUISINE,
    )


def _is_of_own_car(reading: Reading) -> bool:
    return Mark.OWN_CAR in reading.marks or reading.stated.car is not None


def _changes_the_search(reading: Reading) -> bool:
    """A kind alone does not, beside a command: "more chargers" is the next page."""
    wishes = reading.stated.given().keys() - {"kind"}
    return bool(wishes or reading.when or reading.step or reading.circumstance or reading.fresh)


def _in_passing(turn: Turn, reading: Reading) -> None:
    """An act that is no search still learns of the car, and says which wishes it left."""
    wishes = learn_car(turn, reading.stated, own_car=_is_of_own_car(reading)).without("kind").given()
    left = {name: value for name, value in wishes.items() if value is not None}
    if left:
        turn.notes.append(NotApplied(left))


def _page_at(turn: Turn, offset: int) -> Act:
    return acts.ShowPage(max(0, offset)) if turn.query.kind else Nothing(Told.NO_LIST_YET)


def _command(turn: Turn, command: Command, reading: Reading) -> Act | None:
    """None where the command only goes with a search, as in "take me to a pizzeria"."""
    is_alone, query = not _changes_the_search(reading), turn.query
    finding = _refine(turn, reading) if reading.stated.given() else None
    match command:
        case Command.EAT_WHILE:
            return acts.EatWhileCharging(reading.pick, _refine(turn, reading))
        case Command.WATCH:
            return acts.Watch(reading.pick, finding)
        case Command.WAIT:
            return acts.AskWait(reading.pick, finding)
        case Command.UNWATCH:
            return acts.Unwatch(None)
        case Command.WATCHES:
            return Simple.LIST_WATCHES
        case Command.CORRECT_DATUM:
            return Simple.CORRECT_DATUM
        case Command.SAVE_HOME:
            return acts.SavePlace("home")
        case Command.SAVE_WORK:
            return acts.SavePlace("work")
        case Command.GO if is_alone:
            return acts.ShowPlace(reading.pick)
        case Command.DURATION if is_alone and query.kind == "restaurant" and not reading.stated.kind:
            return acts.ShowPlace(reading.pick)
        case Command.MORE if is_alone and reading.stated.kind in (None, query.kind):
            return _page_at(turn, query.offset + PAGE_SIZE)
        case Command.PREVIOUS if is_alone:
            return _page_at(turn, query.offset - PAGE_SIZE)
        case Command.BACK if is_alone:
            return _page_at(turn, query.offset)
        case Command.MAP if is_alone:
            return Simple.SHOW_MAP
        case Command.HELP if is_alone:
            return acts.Greet("help")
        case Command.NEVER_MIND if is_alone and not (reading.stated.kind or reading.pick or reading.asks):
            return Simple.NEVER_MIND
        case Command.START_OVER if is_alone and not reading.stated.kind:
            return Simple.START_OVER
    return None


async def _place_named(turn: Turn, reading: Reading) -> tuple[Reference, Reading]:
    """The place on the page that a question or "take me to" names, and the reading without that name."""
    names = [*(reading.stated.wants or ()), *(candidate.name for candidate in reading.candidates)]
    if reading.stated.near:
        names.append(reading.stated.near)
    found = await on_the_page(turn, names) if names and reading.pick is None else None
    if found is None:
        return reading.pick, reading
    key, name = found
    unparsed = [stretch for stretch in reading.unparsed if stretch != name]
    slot = "near" if name == reading.stated.near else "wants"
    return key, replace(reading, stated=reading.stated.without(slot), unparsed=unparsed, fresh=False)


async def _about_a_place(turn: Turn, reading: Reading) -> tuple[Act, Reading] | None:
    is_question = bool(reading.asks)
    if not (is_question or reading.pick or reading.command is Command.GO):
        return None
    place, reading = await _place_named(turn, reading)
    if place is None:
        is_search = reading.fresh or reading.stated.given().keys() - {"kind", *CAR_FACTS}
        has_nothing_in_hand = not turn.session.shown and reading.unparsed
        if is_search or has_nothing_in_hand or not is_question:
            return None
    return (acts.AskAbout(place, reading.asks) if is_question else acts.ShowPlace(place)), reading


def _undoes_something(turn: Turn, reading: Reading) -> bool:
    """Whether what is declined is in force: "not the cheapest", of a list that is by price."""
    features = turn.query.features or {}
    return any(
        declined.feature in features
        if isinstance(declined, Needs)
        else declined == Sets("sort", turn.query.sort)
        for declined in reading.declined
    )


def _only_describes_the_car(turn: Turn, reading: Reading) -> bool:
    stated = reading.stated.given().keys()
    is_of_the_car = (
        _is_of_own_car(reading) and stated - {"kind", "soc_now"} and stated <= {"kind", "plug", *CAR_FACTS}
    )
    asks_more = reading.fresh or reading.command or reading.circumstance or turn.query.kind == "charger"
    return bool(is_of_the_car) and not asks_more


def _no_request(turn: Turn, reading: Reading, text: str) -> Act:
    if reading.declined:
        _report(turn, reading)
        return Nothing(Told.DECLINED)
    if reading.is_courtesy:
        return Nothing(Told.COURTESY)
    turn.unparsed.append(text)
    return Nothing(Told.NOT_UNDERSTOOD)


def _answer_about_where(turn: Turn, reading: Reading) -> Act | None:
    """A number picks among the places just offered, and a bare name says where the person is."""
    awaiting = turn.session.awaiting
    if isinstance(awaiting, AwaitsChoice) and reading.pick and reading.pick <= len(awaiting.among):
        return going_to(awaiting.among[reading.pick - 1 if reading.pick > 0 else -1])
    is_bare_name = [one.name for one in reading.candidates] == reading.unparsed and len(reading.unparsed) == 1
    if (
        isinstance(awaiting, AwaitsLocation | AwaitsPlaceToSave)
        and is_bare_name
        and not reading.stated.given()
    ):
        return Refine(Slots(near=reading.unparsed[0]), is_here=True)
    return None


async def _act_of(turn: Turn, reading: Reading, text: str) -> Act:
    if reading.unsupported and not reading.fresh:
        turn.unparsed += reading.unparsed
        return acts.AskUnsupported(reading.unsupported, reading.stated if reading.stated.wants else None)
    if answer := _answer_about_where(turn, reading):
        return answer
    act = _command(turn, reading.command, reading) if reading.command else None
    if act is None or act == acts.ShowPlace(None):
        act, reading = await _about_a_place(turn, reading) or (act, reading)
    if act:
        _report(turn, reading)
        if not isinstance(act, acts.EatWhileCharging | acts.Watch | acts.AskWait):
            _in_passing(turn, reading)
        return act
    if not reading.declined:
        reading = await with_real_names(turn, reading)
    asks_for_an_estimate = reading.command in (Command.ENOUGH, Command.DURATION)
    is_request = reading.stated.kind or _changes_the_search(reading) or asks_for_an_estimate
    if not is_request and not _undoes_something(turn, reading):
        return _no_request(turn, reading, text)
    _report(turn, reading)
    if reading.unsupported:
        turn.notes.append(NotSupported(reading.unsupported))
    if _only_describes_the_car(turn, reading):
        return acts.DescribeCar(reading.stated)
    if reading.command is Command.START_OVER:
        reading = replace(reading, fresh=True)
    return _refine(turn, reading)


async def understand(turn: Turn, text: str) -> Act:
    """Also notes how the words were taken, and follows the language that they are in."""
    if len(text) > MAX_LENGTH:
        return Nothing(Told.TOO_LONG)
    if text.startswith("/"):
        return _slash_command(turn, text)
    given = position_in(text)
    if given and given.point is None:
        return Nothing(Told.LINK_UNREADABLE if given.is_link else Told.BAD_COORDINATES)
    words = given.rest if given else text
    reading = await _read(turn, words)
    spoken = language_of(words, turn.language, has_english_words=reading.english)
    turn.profile.language = spoken or turn.profile.language
    if given and given.point:
        spot = Spot(lat=given.point.lat, lng=given.point.lng, at=turn.now)
        comes_with_an_apps_words = given.is_link and not reading.fresh
        if reading.stated.kind is None or comes_with_an_apps_words:
            return acts.Move(spot)
        turn.session.position = spot
    return await _act_of(turn, reading, text)
