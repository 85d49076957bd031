"""An empty answer names the nearest match and the filter that excluded it. Nothing widens by itself."""

from bot.dialogue.outcomes import NearMiss
from bot.dialogue.searching import arguments, diet_as_cuisine
from bot.dialogue.state import Query
from bot.dialogue.turn import Turn
from bot.query.slots import FILTERS
from tools.nearest import FARTHEST_M, nearest

_MOST_NEAR_MISSES = 2


def without(slots: tuple[str, ...]) -> dict[str, bool | None]:
    """The changes that take these filters away. The car's plug is taken away by allowing any."""
    return {slot: True if slot == "any_plug" else None for slot in slots}


def _filters_in_force(turn: Turn, query: Query) -> list[str]:
    filters = [slot for slot in FILTERS if getattr(query, slot) is not None]
    if diet_as_cuisine(query):
        filters.append("features")
    if turn.car_plug(query):
        filters.append("any_plug")
    return filters


async def _near_miss(turn: Turn, query: Query, dropped: tuple[str, ...], reach: int) -> NearMiss | None:
    item = await nearest(turn.tools, arguments(turn, query.changed(**without(dropped))), reach)
    if item is None:
        return None
    distance = item.meter or 0
    if distance <= query.radius:
        return NearMiss(item, dropped, query.radius)
    return NearMiss(item, dropped, next((r for r in query.traits.radii_m if r >= distance), None))


async def near_misses(turn: Turn, query: Query) -> list[NearMiss]:
    """First past the radius, then without each filter, and at last without them all."""
    filters = _filters_in_force(turn, query)
    trials = [((), query.traits.max_radius_m if filters else FARTHEST_M)]
    misses: list[NearMiss] = []
    for dropped, reach in [*trials, *(((slot,), query.radius) for slot in filters)]:
        if len(misses) < _MOST_NEAR_MISSES and (miss := await _near_miss(turn, query, dropped, reach)):
            misses.append(miss)
    if filters and not misses and (miss := await _near_miss(turn, query, tuple(filters), FARTHEST_M)):
        misses.append(miss)
    return misses
