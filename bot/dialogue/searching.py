"""A query as a tool's arguments, and places as that query shows them."""

from collections.abc import Sequence
from typing import Any

from bot.dialogue.journeys import with_journeys
from bot.dialogue.outcomes import Found
from bot.dialogue.reach import search_limit
from bot.dialogue.state import Query, Spot
from bot.dialogue.turn import Turn
from bot.query.kinds import PAGE_SIZE
from bot.query.slots import CHARGE_SLOTS, SLOTS, fits
from data.features import TESLA_ONLY
from data.model import Key
from data.sphere import Point, metres
from tools.cars import PLUGS_TAKEN
from tools.nearest import item_of, search_for
from tools.schemas import ChargerArgs, Chargers, PlaceId, Position, RestaurantArgs, Restaurants
from tools.searching import look_up
from tools.table import TOOLS

FOOD_WITHIN_M = 400


def not_applied(query: Query) -> dict[str, Any]:
    """The slots in force that have nothing to work through: a way of travel with no time for it."""
    idle = [
        name for name, slot in SLOTS.items() if slot.applied_as and getattr(query, slot.applied_as) is None
    ]
    return {name: getattr(query, name) for name in idle if getattr(query, name) is not None}


def _charger_arguments(turn: Turn, query: Query) -> dict[str, Any]:
    asks_of_a_charge = any(getattr(query, name) is not None for name in CHARGE_SLOTS)
    given: dict[str, Any] = {
        "fits": PLUGS_TAKEN.get(turn.car_plug(query) or "", []),
        "food_within": FOOD_WITHIN_M if query.near_food else None,
        "charge": turn.charge(query) if asks_of_a_charge or query.sort == "soonest" else None,
        "price_at": query.open_at,
        "by_site": True,
    }
    if turn.avoids_tesla_sites(query):
        given["features"] = (query.features or {}) | {TESLA_ONLY: False}
    return given


def _whereabouts(turn: Turn, query: Query) -> dict[str, Any]:
    if query.centre is None:
        return {"sort": "distance"}
    given: dict[str, Any] = {**query.centre.point._asdict(), "max_meter": search_limit(turn, query)}
    given |= {"mode": query.mode, "max_minutes": query.max_minutes}
    if query.destination:
        given["to"] = Position(**query.destination.point._asdict())
    if query.sort == "distance" or (query.sort == "detour" and not query.destination):
        given["sort"] = "time"  # the nearest is the nearest by road, where that is known
    if query.has_circle:
        given["radius"] = query.radius
    return given


def arguments(turn: Turn, query: Query) -> ChargerArgs | RestaurantArgs:
    given: dict[str, Any] = {
        "unknown": query.unknown,
        "limit": PAGE_SIZE,
        "offset": query.offset,
        "unusable": "closed_left_out" if query.eat_within else "last",
        "skip": [PlaceId(source=source, id=id_) for source, id_ in query.rejected],
    }
    for name, slot in SLOTS.items():
        if slot.argument and fits(name, query.kind) and getattr(query, name) is not None:
            given[slot.argument] = getattr(query, name)
    given |= _whereabouts(turn, query)
    if query.kind == "charger":
        given |= _charger_arguments(turn, query)
    return query.traits.arguments(**given)


async def search(turn: Turn, query: Query, **overrides: Any) -> Chargers | Restaurants:
    """One page of the query's matches."""
    page = await TOOLS[query.traits.tool].run(turn.tools, arguments(turn, query).model_copy(update=overrides))
    assert isinstance(page, Chargers | Restaurants)
    return page


def key_of(item: Found) -> Key:
    return item.source, item.id


async def items_for(turn: Turn, query: Query, keys: Sequence[Key]) -> list[Found]:
    """Those of the places that are still there, read afresh."""
    centre, items = query.centre or turn.session.position, []
    for hit in await look_up(turn.tools, keys):
        if hit.place.kind == "landmark":
            continue
        here = Point(hit.place.lat, hit.place.lng)
        if centre:
            hit = hit._replace(meter=round(metres(centre.point, here)))
        of_its_kind = query if query.kind == hit.place.kind else Query(kind=hit.place.kind)
        args = arguments(turn, of_its_kind.changed(centre=centre or Spot(**here._asdict())))
        items.append(item_of(hit, search_for(turn.tools, args), args))
    return await with_journeys(turn, query, centre.point, items) if centre else items


async def item_for(turn: Turn, query: Query, key: Key) -> Found | None:
    return next(iter(await items_for(turn, query, [key])), None)
