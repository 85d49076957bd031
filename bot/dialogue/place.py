"""One place from a list: its card, a meal while it charges, and the map of the list."""

from dataclasses import replace
from math import ceil

from bot.dialogue.acts import Reference, Refine
from bot.dialogue.centre import centred
from bot.dialogue.changes import in_range
from bot.dialogue.listing import show_list
from bot.dialogue.notes import AssumedStay, EstimatedStay, MealPlan
from bot.dialogue.outcomes import Detail, Drawn, Found, Gone, Listed, NoSuchNumber, NoTimeToEat, Outcome, Told
from bot.dialogue.refining import refined
from bot.dialogue.searching import arguments, search
from bot.dialogue.state import Query, Spot
from bot.dialogue.turn import Turn
from bot.query.kinds import KINDS
from bot.query.slots import Slots
from data.model import Key
from data.sphere import Point, metres
from tools.chargers import charger_item, charger_search
from tools.restaurants import restaurant_item
from tools.schemas import MIN_RADIUS_M, Charger, ChargerArgs
from tools.searching import AMAP_SOURCE, look_up
from tools.travel import METRES_PER_MINUTE

EATING_MINUTES = 20
USUAL_CHARGE_MINUTES = 40


def key_of(turn: Turn, place: Reference) -> Key | NoSuchNumber | None:
    """None where no place is named, and none was chosen before."""
    shown = turn.session.shown
    if not isinstance(place, int):
        return place or turn.session.chosen
    if not shown or place > len(shown):
        return NoSuchNumber(len(shown))
    return shown[place - 1] if place > 0 else shown[-1]


def as_charger_search(query: Query) -> Query:
    return query if query.kind == "charger" else Query(kind="charger")


async def item_for(turn: Turn, query: Query, key: Key) -> Found | None:
    """A place as the query would show it, read afresh."""
    hit = await look_up(turn.tools, key)
    if hit is None:
        return None
    if centre := query.centre or turn.session.position:
        hit = hit._replace(meter=round(metres(centre.point, Point(hit.place.lat, hit.place.lng))))
    if hit.place.kind != "charger":
        return restaurant_item(hit, turn.now)
    args = arguments(turn, as_charger_search(query))
    assert isinstance(args, ChargerArgs)
    return charger_item(hit, charger_search(turn.tools, args), args.charge)


async def show_place(turn: Turn, query: Query, place: Reference) -> Outcome:
    key = key_of(turn, place) or next(iter(turn.session.shown), None)
    if key is None:
        return Told.NO_LIST_YET
    if isinstance(key, NoSuchNumber):
        return key
    turn.remember(query)
    item = await item_for(turn, query, key)
    if item is None:
        return Gone(query, key)
    turn.session.chosen = key
    return Detail(query, item, query.centre or turn.session.position, turn.charge(query))


def _station_in_hand(turn: Turn, key: Key | None, *, was_named: bool) -> Key | None:
    """In a list of meals, the chosen place is a station only while that list is for its charge."""
    query, session = turn.query, turn.session
    if query.kind == "charger":
        return key or next(iter(session.shown), None)
    is_pressed = was_named and turn.event.button is not None
    return key if is_pressed or (query.eat_within and key == session.chosen) else None


def _stay_minutes(turn: Turn, query: Query, station: Charger, meal: Refine) -> float:
    stated = in_range(Slots(charge_minutes=meal.changes.charge_minutes), turn.notes)
    if minutes := stated.charge_minutes or query.charge_minutes or query.eat_within:
        return minutes
    estimate = station.estimate
    if estimate and estimate.minutes_low:  # the short end, so as to be back in time
        turn.notes.append(EstimatedStay(estimate.minutes_low, estimate.rough))
        return estimate.minutes_low
    turn.notes.append(AssumedStay(USUAL_CHARGE_MINUTES))
    return USUAL_CHARGE_MINUTES


async def _meals_around(turn: Turn, query: Query, key: Key, meal: Refine) -> Outcome:
    station = await item_for(turn, query, key)
    if not isinstance(station, Charger):
        turn.remember(query)
        return Gone(query, key)
    minutes = _stay_minutes(turn, query, station, meal)
    reach = int((minutes - EATING_MINUTES) / 2 * METRES_PER_MINUTE["walk"])
    if reach < MIN_RADIUS_M:
        return NoTimeToEat(minutes, EATING_MINUTES)
    turn.notes.append(MealPlan(ceil(minutes), EATING_MINUTES))
    around_station = Query(
        kind="restaurant",
        near=station.name,
        centre=Spot(lat=station.lat, lng=station.lng, name=station.name, transient=key[0] == AMAP_SOURCE),
        radius_m=min(reach, KINDS["restaurant"].max_radius_m),
        eat_within=ceil(minutes),
    )
    wishes = replace(meal, changes=meal.changes.without("charge_minutes"), fresh=False)
    outcome = await show_list(turn, refined(turn, around_station, wishes))
    turn.session.chosen = key
    return replace(outcome, station=(key, query)) if isinstance(outcome, Listed) else outcome


async def eat_while_charging(turn: Turn, place: Reference, meal: Refine) -> Outcome:
    """Restaurants whose walk there and back leaves time to eat within the charge."""
    named = key_of(turn, place)
    if isinstance(named, NoSuchNumber):
        return named
    if key := _station_in_hand(turn, named, was_named=place is not None):
        return await _meals_around(turn, turn.query, key, meal)
    located = await centred(turn, as_charger_search(turn.query))
    if not isinstance(located, Query):
        return located
    stations = (await search(turn, located)).items
    if not stations:
        return await show_list(turn, located)
    return await _meals_around(turn, located, (stations[0].source, stations[0].id), meal)


async def show_map(turn: Turn) -> Outcome:
    from tools.picture import Pin, draw_map  # Pillow is loaded only when a picture is wanted

    if turn.query.kind is None:
        return Told.NO_LIST_YET
    located = await centred(turn, turn.query)
    if not isinstance(located, Query):
        return located
    assert located.centre
    turn.remember(located)
    items: list[Found] = list((await search(turn, located)).items)
    pins = [
        Pin(Point(item.lat, item.lng), item.vacancy if isinstance(item, Charger) else "place")
        for item in items
    ]
    return Drawn(located, items, await draw_map(turn.tools, located.centre.point, located.radius, pins))
