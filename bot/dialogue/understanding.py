"""A typed message into an act: its reading, taken in the light of the conversation so far."""

from dataclasses import replace

from bot.dialogue import acts
from bot.dialogue.acts import Act, Nothing, Refine, Simple
from bot.dialogue.amending import amended
from bot.dialogue.buttons import going_to
from bot.dialogue.changes import features_declined
from bot.dialogue.commands import slash_command, spoken_command
from bot.dialogue.naming import is_a_real_name, landmarks_in, with_real_names
from bot.dialogue.notes import Remark
from bot.dialogue.outcomes import Told
from bot.dialogue.referring import about_places
from bot.dialogue.refinement import ESTIMATES, as_refinement
from bot.dialogue.refining import refined
from bot.dialogue.reporting import report, report_without_searching
from bot.dialogue.state import (
    AwaitsChoice,
    AwaitsDestination,
    AwaitsFact,
    AwaitsLocation,
    AwaitsPlaceToSave,
    Fact,
    Spot,
)
from bot.dialogue.turn import Turn
from bot.language.lexicon import lexicon
from bot.language.meanings import Command, Mark, Sets
from bot.language.parser import MAX_LENGTH, Context, figure_alone, parse
from bot.language.quantities import METRES
from bot.language.reading import Reading
from bot.language.script import language_of
from bot.language.tokens import Form, Quantity, Tag
from bot.query.kinds import PAGE_SIZE
from bot.query.slots import CAR_FACTS, CHARGE_SLOTS, Slots
from data.regions import region_at
from tools.cars import car_named
from tools.links import position_in
from tools.travel import METRES_IN_A_MILE

_UNITS_OF_FACT: dict[Fact, tuple[str, ...]] = {
    "need_kwh": ("KWH", "DEGREES"),
    "battery_kwh": ("KWH", "DEGREES"),
    "soc_now": ("PERCENT",),
    "soc_target": ("PERCENT",),
    "range_km": ("METRES",),
}


def _kilometres(turn: Turn, figure: Quantity) -> float:
    if figure.unit:
        return figure.value / 1000
    return figure.value * METRES_IN_A_MILE / 1000 if turn.miles else figure.value


def _as_fact(turn: Turn, fact: Fact, figure: Quantity) -> Slots | None:
    if figure.unit in (None, *_UNITS_OF_FACT[fact]):
        return Slots.model_validate({fact: _kilometres(turn, figure) if fact == "range_km" else figure.value})
    if fact == "need_kwh" and figure.unit == METRES:
        return Slots(need_km=_kilometres(turn, figure))
    return None


def _as_invited(turn: Turn, figure: Quantity) -> Slots | None:
    fact = turn.session.invited
    if fact == "car_max_ac_kw":
        return Slots(car_max_kw=figure.value) if figure.unit in (None, "KW") else None
    return _as_fact(turn, fact, figure) if fact else None


def _short_answer(turn: Turn, text: str) -> Reading | None:
    """A bare figure answers the question just asked, or picks from the list just shown."""
    awaiting = turn.session.awaiting
    is_asked = isinstance(awaiting, AwaitsFact) or turn.session.invited
    figure = figure_alone(text) if is_asked or text.isdecimal() else None
    if figure is None:
        return None
    if isinstance(awaiting, AwaitsFact) and (awaited := _as_fact(turn, awaiting.fact, figure)):
        return Reading(awaited)
    has_numbers = turn.session.shown or isinstance(awaiting, AwaitsChoice)
    if has_numbers and text.isdecimal() and 1 <= figure.value <= PAGE_SIZE:
        return Reading(picks=(int(figure.value),))
    invited = _as_invited(turn, figure)
    return Reading(invited) if invited else None


def _in_context(turn: Turn, text: str) -> tuple[Reading, Context]:
    """Among chargers, a figure that has no role by itself may be of the charge."""
    usual = Context(follows_a_list=bool(turn.session.shown))
    alone = _short_answer(turn, text) or parse(text, usual)
    is_of_something_else = alone.stated.kind or alone.unsupported or alone.asks
    if turn.query.kind != "charger" or not alone.unparsed or is_of_something_else:
        return alone, usual
    context = usual._replace(is_of_charging=True)
    reading = parse(text, context)
    new_slots = reading.stated.given().keys() - alone.stated.given().keys()
    return (reading, context) if new_slots & CHARGE_SLOTS else (alone, usual)


def _with_the_unknown_car(turn: Turn, reading: Reading) -> Reading:
    """The answer to "how large is its battery?" completes the car that was named."""
    awaiting, stated = turn.session.awaiting, reading.stated
    if not isinstance(awaiting, AwaitsFact) or not awaiting.car or stated.car:
        return reading
    battery = stated.battery_kwh or (None if stated.kind else stated.need_kwh)
    if battery is None:
        return reading
    return replace(reading, stated=stated.without("need_kwh").adding(car=awaiting.car, battery_kwh=battery))


async def _read(turn: Turn, text: str) -> tuple[Reading, Context]:
    reading, context = _in_context(turn, text)
    if landmarks := await landmarks_in(turn, text, reading):
        context = context._replace(landmarks=landmarks)
        reading = parse(text, context)
    if any([await is_a_real_name(turn, typed) for typed, _ in reading.respelt]):
        reading = parse(text, context, forgive_typos=False)  # what is really there comes before any guess
    reading, position = _with_the_unknown_car(turn, reading), turn.session.position
    if Mark.REGIONAL_CCS in reading.marks and reading.is_of_own_car and position and reading.stated.plug:
        reading = replace(reading, stated=reading.stated.adding(plug=region_at(position.point).ccs))
    if Mark.ANY_PLACE in reading.marks and turn.query.kind:
        reading = replace(reading, stated=reading.stated.without("kind"), fresh=False)
    return amended(turn, reading), context


def _answer_about_where(turn: Turn, reading: Reading) -> Act | None:
    """A number picks among the places just offered, and a bare name says where the person is."""
    number = next((pick for pick in reading.picks if isinstance(pick, int)), 0)
    match turn.session.awaiting:
        case AwaitsChoice(among=spots) if 1 <= abs(number) <= len(spots):
            report(turn, reading)
            if reading.stated.kind or reading.changes_the_search:
                turn.query = refined(turn, turn.query, replace(as_refinement(turn, reading), fresh=False))
            return going_to(spots[number - 1 if number > 0 else number])
        case AwaitsLocation() | AwaitsPlaceToSave() if reading.bare_name:
            return Refine(Slots(near=reading.bare_name.name), is_here=True)
        case AwaitsDestination() if reading.bare_name and not reading.is_a_question:
            return Refine(Slots(to=reading.bare_name.name))
        case AwaitsDestination() if reading.stated.given().keys() == {"near"}:
            return Refine(Slots(to=reading.stated.near))
        case AwaitsPlaceToSave() if reading.declined:
            return Simple.NEVER_MIND
    return None


def _undoes_something(turn: Turn, reading: Reading) -> bool:
    """Whether what is declined is in force: "not the cheapest", of a list that is by price."""
    has_declined_feature = not set(features_declined(reading.declined)).isdisjoint(turn.query.features or ())
    return has_declined_feature or Sets("sort", turn.query.sort) in reading.declined


def _only_describes_the_car(turn: Turn, reading: Reading) -> bool:
    stated = reading.stated.given().keys() - {"kind", "soc_now", "range_km"}
    is_all_of_the_car = reading.is_of_own_car and bool(stated) and stated <= {"plug", *CAR_FACTS}
    asks_more = reading.fresh or reading.command or reading.circumstance or reading.has(Form.WANT, Form.FIND)
    is_unknown = reading.stated.car and not (reading.stated.battery_kwh or car_named(reading.stated.car))
    return is_all_of_the_car and not asks_more and (turn.query.kind != "charger" or bool(is_unknown))


def _no_request(turn: Turn, reading: Reading, text: str) -> Act:
    if reading.declined:
        report(turn, reading)
        return Nothing(Told.DECLINED)
    is_thanks = (
        reading.has(Form.THANKS) and not reading.is_a_question and not reading.has(Form.FIND, Form.WANT)
    )
    if reading.is_courtesy or is_thanks:
        report(turn, reading)
        return Nothing(Told.COURTESY)
    turn.unparsed.append(text)
    return Nothing(Told.NOT_UNDERSTOOD)


async def _search(turn: Turn, reading: Reading, text: str) -> Act:
    if not reading.declined:
        reading = await with_real_names(turn, reading)
    is_request = reading.stated.kind or reading.changes_the_search or reading.command in ESTIMATES
    is_request = is_request or (reading.has(Form.ON_THE_WAY) and not reading.unparsed)
    if not is_request and not _undoes_something(turn, reading):
        return _no_request(turn, reading, text)
    report(turn, reading)
    if _only_describes_the_car(turn, reading):
        return acts.DescribeCar(reading.stated)
    if reading.asks or reading.command in (Command.GO, Command.MAP):
        turn.notes.append(Remark.SEARCHED_FIRST)
    return as_refinement(turn, reading)


async def _act_of(turn: Turn, reading: Reading, text: str, context: Context) -> Act:
    if act := _answer_about_where(turn, reading) or await about_places(turn, text, reading, context):
        return act
    if reading.unsupported and not reading.fresh:
        turn.unparsed += reading.unparsed
        return acts.AskUnsupported(reading.unsupported, reading.stated if reading.stated.wants else None)
    if act := spoken_command(turn, reading):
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
    reading, context = await _read(turn, words)
    # A bare "steakhouse" tells the language only where nothing else does.
    is_unknown = not (turn.profile.language or turn.event.language_code)
    is_english = reading.english or (is_unknown and words.isascii() and Tag.FOOD in lexicon().tags(words))
    spoken = language_of(
        words, turn.language, has_english_words=is_english, is_settled=turn.profile.language is not None
    )
    turn.profile.language = spoken or turn.profile.language
    if given and given.point:
        if given.is_turned_round:
            turn.notes.append(Remark.LONGITUDE_FIRST)
        spot = Spot(lat=given.point.lat, lng=given.point.lng, at=turn.now)
        if given.is_link and not reading.fresh:  # the words are those of the app that shared it
            return acts.Move(spot)
        if reading.stated.kind is None:
            report_without_searching(turn, reading)
            return acts.Move(spot)
        turn.session.position = spot
    return await _act_of(turn, reading, words, context)
