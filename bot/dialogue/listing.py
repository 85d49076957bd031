"""Runs a query, and gathers all that its list will show."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bot.dialogue.centre import centred, note_if_old
from bot.dialogue.charging import ask_missing_fact, rough_answer
from bot.dialogue.empty import near_misses
from bot.dialogue.naming import with_matching_words
from bot.dialogue.notes import AssumedNeed, NotApplied, Remark, WithinRange
from bot.dialogue.outcomes import AskCuisine, Found, Listed, NearMiss, Outcome, Told, Unjudged
from bot.dialogue.reach import search_limit, usable_metres
from bot.dialogue.searching import FOOD_WITHIN_M, arguments, key_of, not_applied, search
from bot.dialogue.state import AwaitsLocation, Query
from bot.dialogue.turn import Turn
from bot.language.meanings import Circumstance
from bot.query.kinds import PAGE_SIZE, Sort
from bot.query.slots import SLOTS
from data.datum import zone_at
from data.features import KIDS
from data.model import Key
from data.regions import region_at
from data.sphere import metres
from tools.chargers import USUAL_NEED_KWH
from tools.estimate import need_of
from tools.nearest import can_sort, nearest
from tools.restaurants import cuisines_nearby, price_thirds
from tools.schemas import Charger, Chargers, RestaurantArgs, Restaurants

_UNJUDGED_SHOWN = 3
_CUISINES_OFFERED = 6
_WINDING = 3  # times its straight line, that a way may be


def _with_local_time(turn: Turn, query: Query) -> Query:
    if not (query.when or query.open_at) or query.centre is None:
        return query
    now = datetime.fromtimestamp(turn.now, ZoneInfo(zone_at(query.centre.lat, query.centre.lng)))
    if query.when is None and query.has_passed(now.replace(tzinfo=None)):
        turn.notes.append(Remark.TIME_PASSED)
        return query.changed(open_at=None)
    if query.when is None:
        return query
    if query.when.is_now(now, query.open_at):
        return query.changed(when=None, open_now=True, open_at=None)
    return query.changed(when=None, open_now=None, open_at=query.when.next_after(now, query.open_at))


def _with_local_plug(turn: Turn, query: Query) -> Query:
    if not (query.regional_ccs and query.centre):
        return query
    own = turn.car.plug if turn.car.plug in ("ccs1", "ccs2") else None
    return query.changed(plug=own or region_at(query.centre.point).ccs, regional_ccs=False)


async def _with_prices(turn: Turn, query: Query) -> Query:
    """Mid-priced is the middle third of the prices around, and dear the top third."""
    if query.price_level is None:
        return query
    thirds = await price_thirds(turn.tools, _restaurant_arguments(turn, query.changed(wants=None)))
    if thirds is None:
        turn.notes.append(Remark.NO_PRICES)
        return query.changed(price_level=None)
    turn.notes.append(Remark.BY_PRICES_NEARBY)
    lower, upper = thirds
    lowest, highest = (lower, upper) if query.price_level == "middle" else (upper, None)
    return query.changed(price_level=None, price_min=lowest, price_max=highest)


def _restaurant_arguments(turn: Turn, query: Query) -> RestaurantArgs:
    args = arguments(turn, query)
    assert isinstance(args, RestaurantArgs)
    return args


async def _first_page(turn: Turn, query: Query) -> tuple[Query, Chargers | Restaurants]:
    """The page, with the query as it had to be changed to give one. Each change is noted."""
    page = await search(turn, query)
    if not page.total and query.context is Circumstance.LOW_BATTERY:
        turn.notes.append(Remark.NONE_KNOWN_VACANT)  # the filter was ours, and so may not empty the list
        query = query.changed(free_only=None, context=None)
        page = await search(turn, query)
    if not page.total and query.context is Circumstance.CHILDREN:
        others = {name: wanted for name, wanted in (query.features or {}).items() if name != KIDS}
        query = query.changed(features=others or None, context=Circumstance.COMPANY)
        page = await search(turn, query)
    if not page.total and turn.car_plug(query) and turn.car.plug is None:
        any_plug = await search(turn, query.changed(any_plug=True))  # the plug was only assumed
        if any_plug.total:
            turn.notes.append(Remark.NO_PLUG_FITS)
            query, page = query.changed(any_plug=True), any_plug
    if page.total and not page.items:
        turn.notes.append(Remark.NO_MORE)
        query = query.changed(offset=(page.total - 1) // PAGE_SIZE * PAGE_SIZE)
        page = await search(turn, query)
    return query, page


async def _unjudged(turn: Turn, query: Query, matches: Chargers | Restaurants) -> Unjudged | None:
    """Places that a filter cannot judge are listed apart: never among the matches, never dropped unsaid."""
    if query.unknown or query.offset:
        return None
    often_unknown = query.free_only or query.open_now or query.open_at or any((query.features or {}).values())
    may_be_unknown = any(
        slot.may_be_unknown and getattr(query, name) is not None for name, slot in SLOTS.items()
    )
    lacks_roads = "some_off_road" in matches.notices and query.is_limited_by_road
    if not (often_unknown or lacks_roads or (may_be_unknown and (matches.total or 0) < PAGE_SIZE)):
        return None
    page = await search(turn, query, unknown=True, limit=_UNJUDGED_SHOWN, sort="distance", charge=None)
    is_alike = page.by_road == matches.by_road  # the roads may have failed in between
    return Unjudged(page.total, list(page.items)) if page.total and is_alike else None


async def _food_beside(turn: Turn, items: list[Found]) -> dict[Key, Found]:
    beside = {}
    for item in items:
        if food := await nearest(turn.tools, RestaurantArgs(lat=item.lat, lng=item.lng), FOOD_WITHIN_M):
            beside[item.source, item.id] = food
    return beside


def _note_the_range(turn: Turn, query: Query, *, by_road: bool) -> None:
    limit, position, left = search_limit(turn, query), turn.session.position, turn.session.range
    longest_way = query.radius * _WINDING if by_road else query.radius
    if limit is not None and (limit < longest_way or not query.has_radius):
        turn.notes.append(WithinRange(limit, by_road))
    elif (
        left
        and position
        and query.centre
        and metres(position.point, query.centre.point) > usable_metres(left.km)
    ):
        turn.notes.append(Remark.CENTRE_OUT_OF_RANGE)


def _shows_figure(item: Found, sort: Sort) -> bool:
    if sort == "price":
        return item.price is not None
    return (item.power_kw if isinstance(item, Charger) else item.rating) is not None


async def _sorts_known(turn: Turn, query: Query, items: list[Found], total: int) -> list[Sort]:
    """The orders that the data can tell. The page mostly shows that, with no further search."""
    sorts: list[Sort] = []
    for sort in query.traits.sorts:
        if sort in ("distance", query.sort):
            is_known = True
        elif sort == "soonest":
            is_known = need_of(turn.charge(query)) is not None
        elif sort == "detour":
            is_known = query.to is not None
        else:
            is_known = any(_shows_figure(item, sort) for item in items)
            if not is_known and total > len(items):
                is_known = await can_sort(turn.tools, arguments(turn, query), sort)
        if is_known:
            sorts.append(sort)
    return sorts


def _note_how_it_was_taken(turn: Turn, query: Query, page: Chargers | Restaurants) -> None:
    # Where they could pass a limit by road, places with no road are listed apart, which says as much.
    said_apart = ["some_off_road"] if query.is_limited_by_road else []
    turn.notes += [Remark(notice) for notice in page.notices if notice not in said_apart]
    if query.context:
        turn.notes.append(Remark(query.context))
    if query.centre:
        note_if_old(turn, query.centre)
    if query.centre and query.centre.owner:
        turn.notes.append(Remark.GROUP_CENTRE)
    if turn.anothers_car_left and query.kind == "charger":
        turn.notes.append(Remark.OTHERS_CAR)
    _note_the_range(turn, query, by_road=page.by_road)
    if not page.by_road and (slots := not_applied(query)):
        turn.notes.append(NotApplied(slots))


def _first_named(misses: list[NearMiss], unjudged: Unjudged | None) -> Key | None:
    """Under an empty list, the place that a question would be about. One of another name is not it."""
    named = [miss.item for miss in misses if "wants" not in miss.dropped] + (
        unjudged.nearest if unjudged else []
    )
    return key_of(named[0]) if named else None


async def _listed(turn: Turn, query: Query, page: Chargers | Restaurants) -> Listed:
    items: list[Found] = list(page.items)
    total = page.total or 0
    turn.remember(query)
    turn.session.shown = list(map(key_of, items))
    misses = [] if items else await near_misses(turn, query, by_road=page.by_road)
    unjudged = await _unjudged(turn, query, page)
    turn.session.chosen = None if items else _first_named(misses, unjudged)
    turn.session.asked, turn.session.dismissed = None, False
    _note_how_it_was_taken(turn, query, page)
    return Listed(
        query,
        items,
        total,
        turn.charge(query),
        turn.car_plug(query),
        unjudged,
        await _sorts_known(turn, query, items, total),
        range_km=turn.session.range.km if turn.session.range and query.kind == "charger" else None,
        for_the_car=bool(turn.car_plug(query)) or turn.avoids_tesla_sites(query),
        food_beside=await _food_beside(turn, items) if query.near_food else {},
        near_misses=misses,
        rough_answer=None if items else rough_answer(turn, query),
        by_road=page.by_road,
    )


async def show_list(turn: Turn, query: Query, *, words_tried: bool = False) -> Outcome:
    """The query's list, or the question that must be answered first."""
    turn.session.awaiting = None
    if query.kind is None:
        turn.remember(query)
        return Told.WHICH_KIND
    if query.sort == "soonest" and need_of(turn.charge(query)) is None:
        query = query.changed(need_kwh=USUAL_NEED_KWH)
        turn.notes.append(AssumedNeed(USUAL_NEED_KWH))
    located = ask_missing_fact(turn, query) or await centred(turn, query)
    if not isinstance(located, Query):
        return located
    localised = _with_local_plug(turn, _with_local_time(turn, located))
    query, page = await _first_page(turn, await _with_prices(turn, localised))
    # Amap is asked for the words too, so with it on, only an empty list shows that one matches nothing.
    may_hide_a_miss = len(query.wants or ()) > 1 and turn.tools.amap is None
    if query.wants and not words_tried and (may_hide_a_miss or not page.total):
        matching = await with_matching_words(turn, query)
        if matching != query:
            return await show_list(turn, matching, words_tried=True)
    return await _listed(turn, query, page)


async def offer_cuisines(turn: Turn, query: Query) -> Outcome:
    """随便吃点 asks once, and only where there is a choice."""
    if query.kind != "restaurant" or query.wants:
        return await show_list(turn, query)
    located = await centred(turn, query)
    if not isinstance(located, Query):
        if isinstance(turn.session.awaiting, AwaitsLocation):
            turn.session.awaiting = AwaitsLocation(then="cuisines")
        return located
    cuisines = await cuisines_nearby(turn.tools, _restaurant_arguments(turn, located))
    if not cuisines or turn.session.asked_cuisine:
        return await show_list(turn, located)
    turn.remember(located)
    turn.session.asked_cuisine, turn.session.awaiting = True, None
    return AskCuisine(cuisines[:_CUISINES_OFFERED], located.radius)
