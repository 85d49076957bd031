"""An empty answer names the nearest match and the filter that excluded it. Nothing widens by itself."""

from bot.dialogue.outcomes import Found, NearMiss
from bot.dialogue.reach import search_limit
from bot.dialogue.searching import arguments, key_of
from bot.dialogue.state import Query, Spot
from bot.dialogue.turn import Turn
from bot.query.slots import FILTERS, SLOTS
from tools.nearest import FARTHEST_M, nearest

_MOST_NEAR_MISSES = 2


def without(slots: tuple[str, ...]) -> dict[str, bool | None]:
    """The changes that take these filters away. The car's plug is taken away by allowing any."""
    return {slot: True if slot == "any_plug" else None for slot in slots}


def _filters_in_force(turn: Turn, query: Query) -> list[str]:
    filters = [slot for slot in FILTERS if getattr(query, slot) is not None]
    if turn.car_plug(query) or turn.avoids_tesla_sites(query):
        filters.append("any_plug")
    return filters


async def _is_unjudged(turn: Turn, query: Query, item: Found, dropped: tuple[str, ...]) -> bool:
    """Whether these filters kept it out only because its data is silent."""
    filters = {slot: getattr(query, slot) for slot in dropped}
    if not filters or not all(SLOTS[slot].may_be_unknown for slot in dropped):
        return False
    there = Query(kind=query.kind, centre=Spot(lat=item.lat, lng=item.lng), unknown=True, any_plug=True)
    found = await nearest(turn.tools, arguments(turn, there.changed(**filters)), radius=1)
    return found is not None and key_of(found) == key_of(item)


async def _near_miss(
    turn: Turn, query: Query, dropped: tuple[str, ...], reach: int | None
) -> NearMiss | None:
    looser = query.changed(**without(dropped), destination=None if "to" in dropped else query.destination)
    item = await nearest(turn.tools, arguments(turn, looser), reach)
    if item is None:
        return None
    distance, car_limit = item.meter or 0, search_limit(turn, query)
    if car_limit is not None and distance > car_limit:
        return NearMiss(item, dropped, out_of_reach=True)
    if distance <= looser.radius or not looser.has_radius:
        return NearMiss(item, dropped, is_unjudged=await _is_unjudged(turn, query, item, dropped))
    radius = next((radius for radius in query.traits.radii_m(miles=turn.miles) if radius >= distance), None)
    return NearMiss(item, dropped, radius, out_of_reach=radius is None)


async def near_misses(turn: Turn, query: Query) -> list[NearMiss]:
    """First past the radius or off the way, then without each filter, and at last without them all."""
    filters = _filters_in_force(turn, query)
    off_the_way = ("to",) if query.to else ()
    trials: list[tuple[tuple[str, ...], int | None]] = [((), None)] if query.to else []
    trials.append((off_the_way, query.traits.max_radius_m if filters else FARTHEST_M))
    trials += [((slot,), query.radius if query.has_radius else None) for slot in filters]
    misses: list[NearMiss] = []
    for dropped, reach in trials:
        if len(misses) < _MOST_NEAR_MISSES and (miss := await _near_miss(turn, query, dropped, reach)):
            misses.append(miss)
    if (
        filters
        and not misses
        and (miss := await _near_miss(turn, query, (*off_the_way, *filters), FARTHEST_M))
    ):
        misses.append(miss)
    return sorted(misses, key=lambda miss: "wants" in miss.dropped)  # one of another name is of least use
