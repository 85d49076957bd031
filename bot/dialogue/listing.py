"""Runs a query, and gathers all that its list will show."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bot.dialogue.centre import centred, note_if_old
from bot.dialogue.charging import ask_missing_fact, rough_answer
from bot.dialogue.empty import near_misses
from bot.dialogue.naming import with_matching_words
from bot.dialogue.notes import AssumedNeed, CarPlugOnly, NotApplied, Remark
from bot.dialogue.outcomes import AskCuisine, Found, Listed, Outcome, Told, Unjudged
from bot.dialogue.searching import FOOD_WITHIN_M, PAGE_SIZE, arguments, diet_as_cuisine, not_applied, search
from bot.dialogue.state import AwaitsLocation, Query
from bot.dialogue.turn import Turn
from bot.language.meanings import Circumstance
from bot.query.slots import SLOTS
from data.datum import zone_at
from data.model import Key
from tools.chargers import USUAL_NEED_KWH
from tools.estimate import need_of
from tools.nearest import nearest
from tools.restaurants import cuisines_nearby, price_thirds
from tools.schemas import Chargers, RestaurantArgs, Restaurants

_UNJUDGED_SHOWN = 3
_CUISINES_OFFERED = 6


def _with_local_time(turn: Turn, query: Query) -> Query:
    if query.when is None or query.centre is None:
        return query
    now = datetime.fromtimestamp(turn.now, ZoneInfo(zone_at(query.centre.lat, query.centre.lng)))
    if query.when.is_now(now):
        return query.changed(when=None, open_now=True, open_at=None)
    return query.changed(when=None, open_now=None, open_at=query.when.next_after(now, query.open_at))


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
    if page.total and not page.items:
        turn.notes.append(Remark.NO_MORE)
        query = query.changed(offset=(page.total - 1) // PAGE_SIZE * PAGE_SIZE)
        page = await search(turn, query)
    return query, page


async def _unjudged(turn: Turn, query: Query, total: int) -> Unjudged | None:
    """Places that a filter cannot judge are listed apart: never among the matches, never dropped unsaid."""
    if query.unknown or query.offset:
        return None
    often_unknown = query.free_only or query.open_now
    may_be_unknown = any(
        slot.may_be_unknown and getattr(query, name) is not None for name, slot in SLOTS.items()
    )
    if not often_unknown and not (may_be_unknown and total < PAGE_SIZE):
        return None
    page = await search(turn, query, unknown=True, limit=_UNJUDGED_SHOWN, sort="distance", charge=None)
    return Unjudged(page.total, list(page.items)) if page.total else None


async def _food_beside(turn: Turn, items: list[Found]) -> dict[Key, Found]:
    beside = {}
    for item in items:
        if food := await nearest(turn.tools, RestaurantArgs(lat=item.lat, lng=item.lng), FOOD_WITHIN_M):
            beside[item.source, item.id] = food
    return beside


def _note_how_it_was_taken(turn: Turn, query: Query, page: Chargers | Restaurants) -> None:
    turn.notes += map(Remark, page.notices)
    if query.context:
        turn.notes.append(Remark(query.context))
    if query.centre:
        note_if_old(turn, query.centre)
    if plug := turn.car_plug(query):
        turn.notes.append(CarPlugOnly(plug))
    if diet_as_cuisine(query):
        turn.notes.append(Remark.DIET_BY_CUISINE)
    if slots := not_applied(query):
        turn.notes.append(NotApplied(slots))


async def _listed(turn: Turn, query: Query, page: Chargers | Restaurants) -> Listed:
    items: list[Found] = list(page.items)
    total = page.total or 0
    turn.remember(query)
    turn.session.shown, turn.session.chosen = [(item.source, item.id) for item in items], None
    _note_how_it_was_taken(turn, query, page)
    return Listed(
        query,
        items,
        total,
        turn.charge(query),
        turn.car_plug(query),
        await _unjudged(turn, query, total),
        food_beside=await _food_beside(turn, items) if query.near_food else {},
        near_misses=[] if items else await near_misses(turn, query),
        rough_answer=None if items else rough_answer(turn, query),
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
    query, page = await _first_page(turn, await _with_prices(turn, _with_local_time(turn, located)))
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
