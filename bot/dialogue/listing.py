"""Run a query and answer with its list."""

from typing import Any

from bot.dialogue.centre import OLD_POSITION_S, centred
from bot.dialogue.changes import RADII_M, SORTS
from bot.dialogue.charging import ask_missing_fact, estimate_without_station
from bot.dialogue.empty import explain_empty
from bot.dialogue.events import Button, Heading, Reply
from bot.dialogue.state import Query, Spot
from bot.dialogue.turn import FOOD_WITHIN_M, PAGE_SIZE, Turn, rows
from bot.replies import estimates, places
from bot.replies.reading import reading
from data.datum import on_mainland, to_wgs84
from tools.chargers import USUAL_NEED_KWH
from tools.estimate import need_of
from tools.nearest import nearest
from tools.restaurants import cuisines_nearby
from tools.schemas import (
    MAX_RADIUS_M,
    Charger,
    ChargerArgs,
    Chargers,
    Restaurant,
    RestaurantArgs,
    Restaurants,
)
from tools.table import TOOLS

_UNKNOWNS_SHOWN = 3
_CUISINES_OFFERED = 6


async def search(turn: Turn, args: ChargerArgs | RestaurantArgs) -> Chargers | Restaurants:
    tool = TOOLS["charger.find" if isinstance(args, ChargerArgs) else "restaurant.nearby"]
    page = await tool.run(turn.tools, args)
    assert isinstance(page, Chargers | Restaurants)
    return page


def kind_buttons(turn: Turn) -> list[Button]:
    return [turn.setter(turn.words(kind), kind=kind) for kind in ("charger", "restaurant")]


def position_buttons(turn: Turn, spot: Spot) -> list[Button]:
    words, buttons = turn.words, []
    if spot.at is not None and turn.now - spot.at > OLD_POSITION_S:
        turn.note("old_position", seconds=turn.now - spot.at)
        buttons.append(turn.button(words("button_update_position"), "ask_location"))
    if spot.pin and on_mainland(spot.point):
        buttons.append(turn.button(words("button_correct_datum"), "correct_datum"))
    return buttons


def corrected(spot: Spot) -> Spot:
    lat, lng = to_wgs84(spot.point, "gcj02")
    return spot.model_copy(update={"lat": lat, "lng": lng, "pin": False})


def _toggle(turn: Turn, query: Query, label: str, slot: str, value: Any) -> Button:
    on = getattr(query, slot) == value
    return turn.setter(f"{'☑' if on else '☐'} {turn.words(label)}", **{slot: None if on else value})


def _filter_buttons(turn: Turn, query: Query) -> list[Button]:
    chargers = (
        [("fast", "charger_type", "fast"), ("vacant", "free_only", True)] if query.kind == "charger" else []
    )
    return [_toggle(turn, query, *toggle) for toggle in (*chargers, ("open", "open_now", True))]


def _radius_buttons(turn: Turn, query: Query) -> list[Button]:
    radii = [radius for radius in RADII_M if radius <= MAX_RADIUS_M[query.kind or ""]]
    steps = [("button_narrow", r) for r in radii if r < query.radius][-1:] + [
        ("button_widen", r) for r in radii if r > query.radius
    ][:1]
    return [
        turn.setter(turn.words(key, radius=turn.words.distance(radius)), radius_m=radius)
        for key, radius in steps
    ]


def _keyboard(turn: Turn, query: Query, items: list[Charger | Restaurant], total: int) -> list[list[Button]]:
    words, keys = turn.words, [(item.source, item.id) for item in items]
    has_need = query.kind == "charger" and need_of(turn.charge(query)) is not None
    sorts = [sort for sort in SORTS[query.kind or ""] if sort != "soonest" or has_need or query.sort == sort]
    paging = [turn.button(words("button_map"), "map")]
    if query.offset:
        paging.insert(0, turn.button(words("button_previous"), "page", max(0, query.offset - PAGE_SIZE)))
    if query.offset + PAGE_SIZE < total:
        paging.append(turn.button(words("button_next"), "page", query.offset + PAGE_SIZE))
    watchable = [
        n
        for n, item in enumerate(items)
        if isinstance(item, Charger) and item.live and item.vacancy == "full"
    ]
    watches = [turn.button(f"{words('button_watch')} {words.number(n)}", "watch", keys[n]) for n in watchable]
    return [
        [turn.button(words.number(n), "detail", key) for n, key in enumerate(keys)],
        [
            turn.setter(("✓" if sort == query.sort else "") + words(f"sort_{sort}"), sort=sort)
            for sort in sorts
        ],
        _filter_buttons(turn, query),
        _radius_buttons(turn, query),
        paging,
        *rows(watches if turn.options.can_alert else [], 2),
    ]


async def _unknowns(turn: Turn, query: Query, total: int) -> tuple[list[str], list[Button]]:
    """Places that a filter cannot judge are listed apart: never among the matches, never dropped unsaid."""
    always = query.free_only or query.open_now
    judged = (
        query.min_rating,
        query.price_min,
        query.price_max,
        query.min_power_kw,
        query.plug,
        query.charger_type,
    )
    if (
        query.unknown
        or query.offset
        or not (always or (total < PAGE_SIZE and judged != (None,) * len(judged)))
    ):
        return [], []
    update = {"unknown": True, "limit": _UNKNOWNS_SHOWN, "sort": "distance", "charge": None}
    page = await search(turn, turn.arguments(query).model_copy(update=update))
    if not page.total:
        return [], []
    lines = ["", turn.words("unknown_heading", count=page.total)]
    lines += [places.unknown_line(turn.words, item, query, turn.now) for item in page.items]
    return lines, [turn.setter(turn.words("button_unknown"), unknown=True)]


async def _food_lines(turn: Turn, item: Charger | Restaurant) -> list[str]:
    food = await nearest(turn.tools, RestaurantArgs(lat=item.lat, lng=item.lng), FOOD_WITHIN_M)
    words = turn.words
    return (
        [words("food_beside", name=words.name(food), distance=words.distance(food.meter or 0))]
        if food
        else []
    )


async def _result_lines(turn: Turn, query: Query, items: list[Charger | Restaurant]) -> list[str]:
    words, lines, charge = turn.words, [], turn.charge(query)
    for number, item in enumerate(items):
        lines += ["", *places.list_entry(words, item, number, turn.now, query)]
        lines += await _food_lines(turn, item) if query.near_food else []
    estimated = [item.estimate for item in items if isinstance(item, Charger) and item.estimate]
    notes = estimates.footnotes(words, estimated, charge) if estimated else []
    if query.sort == "soonest" or query.eat_within:
        notes.append(words("travel_estimated"))
    return [*lines, "", *notes] if notes else lines


async def show_list(turn: Turn, query: Query) -> Reply:
    turn.session.awaiting = None
    if query.kind is None:
        turn.remember(query)
        return turn.say("which_kind", *kind_buttons(turn))
    if query.kind == "charger":
        query = query.changed(soc_now=turn.session.soc and turn.session.soc[0])
        if query.sort == "soonest" and need_of(turn.charge(query)) is None:
            query = query.changed(need_kwh=USUAL_NEED_KWH)
            turn.note("assumed_need", kwh=USUAL_NEED_KWH)
    located = ask_missing_fact(turn, query) or await centred(turn, query)
    if isinstance(located, Reply):
        return located
    query, words = located, turn.words
    page = await search(turn, turn.arguments(query))
    if page.total and not page.items:
        turn.note("no_more")
        query = query.changed(offset=(page.total - 1) // PAGE_SIZE * PAGE_SIZE)
        page = await search(turn, turn.arguments(query))
    items: list[Charger | Restaurant] = list(page.items)
    total = page.total or 0
    turn.remember(query)
    turn.session.shown, turn.session.chosen = [(item.source, item.id) for item in items], None
    for key in (*page.notices, *filter(None, [query.context])):
        turn.note(key)
    assert query.centre
    extras = position_buttons(turn, query.centre)
    if plug := turn.car_plug(query):
        turn.note("car_plug_only", plug=words.plug(plug))
        extras.append(turn.setter(words("button_any_plug"), any_plug=True))
    lines: list[str] = [Heading(reading(words, query))]
    if items:
        if any(isinstance(item, Charger) and item.estimate for item in items):
            lines.append(estimates.heading(words, turn.charge(query)))
            if need_of(turn.charge(query)) is None:
                extras.append(turn.setter(words("button_enough"), wants_verdict=True))
        key = "count_all" if total <= PAGE_SIZE else "count_page"
        lines.append(words(key, total=total, first=query.offset + 1, last=query.offset + len(items)))
        lines += await _result_lines(turn, query, items)
        keyboard = _keyboard(turn, query, items, total)
    else:
        explanation, relaxing = await explain_empty(turn, query)
        estimate = estimate_without_station(turn, query)
        lines += [*explanation, *(["", *estimate[:-1]] if estimate else [])]
        keyboard = [*rows(relaxing, 1), _filter_buttons(turn, query)]
    unknown_lines, unknown_buttons = await _unknowns(turn, query, total)
    if query.unknown:
        unknown_buttons.append(turn.setter(words("button_back"), unknown=False))
    lines += [*unknown_lines, *places.credits(words, items)]
    return turn.reply(
        lines, [*keyboard, *rows([*unknown_buttons, *extras], 2)], total=total, items=items, in_place=True
    )


async def offer_cuisines(turn: Turn, query: Query) -> Reply:
    """随便吃点 asks once, and only where there is a choice."""
    located = await centred(turn, query)
    if isinstance(located, Reply):
        if turn.session.awaiting:
            turn.session.awaiting = "location_then_cuisine"
        return located
    args = turn.arguments(located)
    assert isinstance(args, RestaurantArgs)
    cuisines = (await cuisines_nearby(turn.tools, args))[:_CUISINES_OFFERED]
    if not cuisines or turn.session.asked_cuisine:
        return await show_list(turn, located)
    turn.remember(located)
    turn.session.asked_cuisine, turn.session.awaiting, words = True, None, turn.words
    buttons = [turn.setter(words.clip(words.cuisine(cuisine), 16), wants=[cuisine]) for cuisine in cuisines]
    question = words("which_cuisine", radius=words.distance(located.radius))
    return turn.reply([question], [*rows(buttons, 3), [turn.setter(words("button_anything"), wants=None)]])
