"""A query as a tool's arguments."""

from typing import Any

from bot.dialogue.state import Query
from bot.dialogue.turn import Turn
from bot.query.slots import SLOTS, Use, fits
from data.features import diets_in, features
from tools.cars import PLUGS_TAKEN
from tools.schemas import ChargerArgs, Chargers, RestaurantArgs, Restaurants
from tools.table import TOOLS

PAGE_SIZE = 5
FOOD_WITHIN_M = 400


def diet_as_cuisine(query: Query) -> str | None:
    """The diet that is looked for as a cuisine. A search has one list of words, so that must be free."""
    if query.kind != "restaurant" or query.wants:
        return None
    return next(iter(diets_in(query.features)), None)


def not_applied(query: Query) -> dict[str, Any]:
    """The slots in force that no search uses yet, with their values."""
    slots = {}
    for name, slot in SLOTS.items():
        works_through_another = slot.applied_as is not None and getattr(query, slot.applied_as) is not None
        if slot.use is Use.NOT_YET and getattr(query, name) is not None and not works_through_another:
            slots[name] = getattr(query, name)
    if diet := diet_as_cuisine(query):
        slots["features"] = {name: wanted for name, wanted in slots["features"].items() if name != diet}
    return {name: value for name, value in slots.items() if value != {}}


def _charger_arguments(turn: Turn, query: Query) -> dict[str, Any]:
    asks_of_a_charge = any(getattr(query, name) is not None for name, slot in SLOTS.items() if slot.charge)
    return {
        "fits": PLUGS_TAKEN.get(turn.car_plug(query) or "", []),
        "food_within": FOOD_WITHIN_M if query.near_food else None,
        "charge": turn.charge(query) if asks_of_a_charge or query.sort == "soonest" else None,
    }


def arguments(turn: Turn, query: Query) -> ChargerArgs | RestaurantArgs:
    given: dict[str, Any] = {"unknown": query.unknown, "limit": PAGE_SIZE, "offset": query.offset}
    for name, slot in SLOTS.items():
        if slot.argument and fits(name, query.kind) and getattr(query, name) is not None:
            given[slot.argument] = getattr(query, name)
    if query.centre:
        given |= {"lat": query.centre.lat, "lng": query.centre.lng, "radius": query.radius}
    else:
        given["sort"] = "distance"
    if diet := diet_as_cuisine(query):
        given["keyword"] = features()[diet].cuisine
    if query.kind == "charger":
        given |= _charger_arguments(turn, query)
    return query.traits.arguments(**given)


async def search(turn: Turn, query: Query, **overrides: Any) -> Chargers | Restaurants:
    """One page of the query's matches."""
    page = await TOOLS[query.traits.tool].run(turn.tools, arguments(turn, query).model_copy(update=overrides))
    assert isinstance(page, Chargers | Restaurants)
    return page
