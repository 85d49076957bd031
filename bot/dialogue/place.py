"""One place from a list: its detail view, a meal while it charges, and the map of the list."""

from math import ceil

from bot.dialogue.centre import centred
from bot.dialogue.changes import apply
from bot.dialogue.events import Button, Heading, Reply
from bot.dialogue.listing import search, show_list
from bot.dialogue.state import Query, Spot
from bot.dialogue.turn import Turn, rows
from bot.language.patch import CHARGER_SLOTS, Patch
from bot.replies import estimates, places
from bot.replies.reading import reading
from data.model import Key
from data.sphere import Point, metres
from tools.chargers import charger_item, charger_search
from tools.links import navigation_links
from tools.restaurants import restaurant_item
from tools.schemas import MAX_RADIUS_M, MIN_RADIUS_M, Charger, ChargerArgs, Restaurant
from tools.searching import AMAP_SOURCE, look_up
from tools.travel import METRES_PER_MINUTE

EATING_MINUTES = 20
USUAL_CHARGE_MINUTES = 40
_LONGEST_WALK_M = 1500


async def item_for(turn: Turn, query: Query, key: Key) -> Charger | Restaurant | None:
    """A place as the query would show it, read afresh."""
    hit = await look_up(turn.tools, key)
    if hit is None:
        return None
    if centre := query.centre or turn.session.position:
        hit = hit._replace(meter=round(metres(centre.point, Point(hit.place.lat, hit.place.lng))))
    if hit.place.kind != "charger":
        return restaurant_item(hit, turn.now)
    args = turn.arguments(query if query.kind == "charger" else Query(kind="charger"))
    assert isinstance(args, ChargerArgs)
    return charger_item(hit, charger_search(turn.tools, args), args.charge)


def gone(turn: Turn, query: Query, key: Key) -> Reply:
    turn.remember(query)
    back = turn.button(turn.words("button_back"), "page", query.offset)
    return turn.say("amap_no_detail" if key[0] == AMAP_SOURCE else "gone", back)


def link_buttons(turn: Turn, item: Charger | Restaurant, *, walking: bool) -> list[list[Button]]:
    links = navigation_links(Point(item.lat, item.lng), turn.words.name(item), walking=walking)
    buttons = [Button(turn.words(f"map_{maker}"), url=url) for maker, url in links.items()]
    return [buttons[:-3], buttons[-3:]] if len(buttons) > 3 else [buttons]


async def show_detail(turn: Turn, query: Query, key: Key) -> Reply:
    item = await item_for(turn, query, key)
    if item is None:
        return gone(turn, query, key)
    turn.remember(query)
    turn.session.chosen, words = key, turn.words
    walking = isinstance(item, Restaurant) and (item.meter or 0) <= _LONGEST_WALK_M
    centre = query.centre or turn.session.position
    lines = places.detail(words, item, turn.now, centre.point if centre else None, walking=walking)
    actions = []
    if isinstance(item, Charger):
        if item.estimate:
            lines += ["", *estimates.working(words, item, turn.charge(query))]
        actions.append(turn.button(words("button_eat"), "eat", key))
        if item.live and item.vacancy == "full":
            actions.append(turn.button(words("button_wait"), "wait", key))
            actions += [turn.button(words("button_watch"), "watch", key)] * turn.options.can_alert
    last = [turn.button(words("button_back"), "page", query.offset)]
    if item.name and item.source != AMAP_SOURCE:
        last.append(Button(words("button_share"), share=item.name[:60]))
    keyboard = [*link_buttons(turn, item, walking=walking), *rows(actions, 2), last]
    return turn.reply(
        [*lines, "", places.provenance(words, item, turn.now)], keyboard, total=1, items=[item], in_place=True
    )


async def eat_while_charging(turn: Turn, query: Query, key: Key | None, patch: Patch) -> Reply:
    """Restaurants whose walk there and back leaves time to eat within the charge."""
    if key is None:
        located = await centred(turn, query if query.kind == "charger" else Query(kind="charger"))
        if isinstance(located, Reply):
            return located
        page = await search(turn, turn.arguments(located))
        if not page.items:
            return await show_list(turn, located)
        query, key = located, (page.items[0].source, page.items[0].id)
    station = await item_for(turn, query, key)
    if not isinstance(station, Charger):
        return gone(turn, query, key)
    estimate = station.estimate
    minutes = patch.slots.get("charge_minutes") or query.charge_minutes or query.eat_within
    if not minutes and estimate and estimate.minutes_low:
        minutes = estimate.minutes_low  # the short end, so as to be back in time
        turn.note("eat_by_estimate_rough" if estimate.rough else "eat_by_estimate", minutes=minutes)
    elif not minutes:
        minutes = USUAL_CHARGE_MINUTES
        turn.note("eat_assumed", minutes=minutes)
    reach = int((minutes - EATING_MINUTES) / 2 * METRES_PER_MINUTE["walk"])
    if reach < MIN_RADIUS_M:
        return turn.say("eat_no_time", minutes=turn.words.figure(minutes), eating=EATING_MINUTES)
    name = turn.words.name(station)
    meal = Query(
        kind="restaurant",
        near=name,
        centre=Spot(lat=station.lat, lng=station.lng, name=name, transient=key[0] == AMAP_SOURCE),
        radius_m=min(reach, MAX_RADIUS_M["restaurant"]),
        eat_within=ceil(minutes),
    )
    turn.note("eat_plan", minutes=ceil(minutes), eating=EATING_MINUTES)
    patch.slots = {slot: value for slot, value in patch.slots.items() if slot not in CHARGER_SLOTS}
    patch.fresh = False
    reply = await show_list(turn, apply(meal, patch, turn.notes))
    turn.session.chosen = key
    reply.buttons.append(
        [turn.button(turn.words("button_to_station"), "station", (key, query.storable().model_dump()))]
    )
    return reply


async def show_map(turn: Turn, query: Query) -> Reply:
    from tools.picture import Pin, draw_map  # Pillow is loaded only when a picture is wanted

    located = await centred(turn, query)
    if isinstance(located, Reply):
        return located
    assert located.centre
    turn.remember(located)
    items, words = (await search(turn, turn.arguments(located))).items, turn.words
    pins = [
        Pin(Point(item.lat, item.lng), item.vacancy if isinstance(item, Charger) else "place")
        for item in items
    ]
    picture = await draw_map(turn.tools, located.centre.point, located.radius, pins)
    lines: list[str] = [Heading(words.clip(reading(words, located), 150))]
    lines += [
        f"{words.number(n)} {words.distance(item.meter or 0)} · {words.clip(words.name(item), 30)}"
        for n, item in enumerate(items)
    ]
    lines.append(words(f"map_legend_{located.kind}"))
    lines += [words("tiles_missing")] * picture.tiles_missing
    return turn.reply([*lines, *places.credits(words, items)], picture=picture.png)
