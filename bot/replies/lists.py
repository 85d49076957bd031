"""A search's result: the list, its buttons, and what is said where it is empty."""

from bot.dialogue import acts
from bot.dialogue.acts import Simple, setting
from bot.dialogue.centre import is_old
from bot.dialogue.empty import without
from bot.dialogue.outcomes import Drawn, Listed, NearMiss
from bot.dialogue.searching import PAGE_SIZE
from bot.dialogue.state import Query, Spot
from bot.replies import estimates, places
from bot.replies.catalogue import Words
from bot.replies.reading import filter_labels, reading
from bot.replies.reply import Button, Heading, Reply, rows
from bot.replies.scene import Scene
from data.datum import on_mainland
from tools.estimate import need_of
from tools.nearest import FARTHEST_M
from tools.schemas import Charger, Estimate

# A label's key, the slot that the button switches, and its value when on.
_TOGGLES = {
    "charger": (("fast", "charger_type", "fast"), ("vacant", "free_only", True), ("open", "open_now", True)),
    "restaurant": (("open", "open_now", True),),
}


def position_buttons(scene: Scene, spot: Spot) -> list[Button]:
    buttons = []
    if is_old(spot, scene.now):
        buttons.append(Button(scene.words("button_update_position"), act=Simple.UPDATE_POSITION))
    if spot.pin and on_mainland(spot.point):
        buttons.append(Button(scene.words("button_correct_datum"), act=Simple.CORRECT_DATUM))
    return buttons


def _filter_buttons(words: Words, query: Query) -> list[Button]:
    buttons = []
    for label, slot, value in _TOGGLES[query.kind or "restaurant"]:
        box, switched = ("☑", None) if getattr(query, slot) == value else ("☐", value)
        buttons.append(Button(f"{box} {words(label)}", act=setting(**{slot: switched})))
    return buttons


def _radius_button(words: Words, label: str, radius: int) -> Button:
    return Button(words(label, radius=words.distance(radius)), act=setting(radius_m=radius))


def _radius_buttons(words: Words, query: Query) -> list[Button]:
    narrower = [radius for radius in query.traits.radii_m if radius < query.radius]
    wider = [radius for radius in query.traits.radii_m if radius > query.radius]
    buttons = [_radius_button(words, "button_narrow", radius) for radius in narrower[-1:]]
    return buttons + [_radius_button(words, "button_widen", radius) for radius in wider[:1]]


def _sort_buttons(words: Words, listed: Listed) -> list[Button]:
    query, buttons = listed.query, []
    for sort in query.traits.sorts:
        if sort == query.sort:
            buttons.append(Button("✓" + words(f"sort_{sort}"), act=setting(sort=sort)))
        elif sort != "soonest" or need_of(listed.charge) is not None:
            buttons.append(Button(words(f"sort_{sort}"), act=setting(sort=sort)))
    return buttons


def _paging_buttons(words: Words, listed: Listed) -> list[Button]:
    offset, buttons = listed.query.offset, [Button(words("button_map"), act=Simple.SHOW_MAP)]
    if offset:
        buttons.insert(0, Button(words("button_previous"), act=acts.ShowPage(max(0, offset - PAGE_SIZE))))
    if offset + PAGE_SIZE < listed.total:
        buttons.append(Button(words("button_next"), act=acts.ShowPage(offset + PAGE_SIZE)))
    return buttons


def _keyboard(scene: Scene, listed: Listed) -> list[list[Button]]:
    words, numbers, watches = scene.words, [], []
    for index, item in enumerate(listed.items):
        number, key = words.number(index), (item.source, item.id)
        numbers.append(Button(number, act=acts.ShowPlace(key)))
        if places.can_be_watched(item) and scene.options.can_alert:
            watches.append(Button(f"{words('button_watch')} {number}", act=acts.Watch(key)))
    return [
        numbers,
        _sort_buttons(words, listed),
        _filter_buttons(words, listed.query),
        _radius_buttons(words, listed.query),
        _paging_buttons(words, listed),
        *rows(watches, 2),
    ]


def _last_buttons(scene: Scene, listed: Listed) -> list[list[Button]]:
    words, query, buttons = scene.words, listed.query, []
    if listed.unjudged:
        buttons.append(Button(words("button_unknown"), act=acts.ShowUnknown(True)))
    if query.unknown:
        buttons.append(Button(words("button_back"), act=acts.ShowUnknown(False)))
    if query.centre:
        buttons += position_buttons(scene, query.centre)
    if listed.car_plug:
        buttons.append(Button(words("button_any_plug"), act=setting(any_plug=True)))
    if _estimates_in(listed) and need_of(listed.charge) is None:
        buttons.append(Button(words("button_enough"), act=acts.Refine(wants_verdict=True)))
    keyboard = rows(buttons, 2)
    if listed.station:
        keyboard.append([Button(words("button_to_station"), act=acts.ShowPlace(*listed.station))])
    return keyboard


def _estimates_in(listed: Listed) -> list[Estimate]:
    return [item.estimate for item in listed.items if isinstance(item, Charger) and item.estimate]


def _result_lines(scene: Scene, listed: Listed) -> list[str]:
    words, query, estimated = scene.words, listed.query, _estimates_in(listed)
    lines = [estimates.heading(words, listed.charge)] if estimated else []
    count = "count_all" if listed.total <= PAGE_SIZE else "count_page"
    lines.append(
        words(count, total=listed.total, first=query.offset + 1, last=query.offset + len(listed.items))
    )
    for index, item in enumerate(listed.items):
        lines += ["", *places.list_entry(words, item, index, scene.now, query)]
        if food := listed.food_beside.get((item.source, item.id)):
            lines.append(
                words("food_beside", name=words.name(food), distance=words.distance(food.meter or 0))
            )
    footnotes = estimates.footnotes(words, estimated, listed.charge) if estimated else []
    if query.sort == "soonest" or query.eat_within:
        footnotes.append(words("travel_estimated"))
    return [*lines, "", *footnotes] if footnotes else lines


def _dropped_filters(words: Words, listed: Listed, miss: NearMiss) -> str:
    labels = filter_labels(words, listed.query)
    if listed.car_plug:
        labels["any_plug"] = words.plug(listed.car_plug)
    return words.join(labels.get(slot) for slot in miss.dropped)


def _near_miss(scene: Scene, listed: Listed, miss: NearMiss) -> tuple[list[str], Button]:
    """What excluded the place, and the button that would let it in."""
    words, radius = scene.words, listed.query.radius
    filters, is_too_far = _dropped_filters(words, listed, miss), (miss.item.meter or 0) > radius
    causes = [words("within", radius=words.distance(radius)), filters] if is_too_far else [filters]
    lines = [
        "",
        words("nearest_is", place=places.brief(words, miss.item, scene.now)),
        words("excluded_by", filter=words.join(causes)),
    ]
    if miss.radius_m is None:
        return lines, Button(words("button_see_it"), act=acts.ShowPlace((miss.item.source, miss.item.id)))
    if not miss.dropped:
        return lines, _radius_button(words, "button_widen", miss.radius_m)
    label = words("button_drop", filter=words.clip(filters, 24))
    if is_too_far:
        label = words.join([label, words.distance(miss.radius_m)])
    return lines, Button(label, act=setting(**without(miss.dropped), radius_m=miss.radius_m))


def _empty(scene: Scene, listed: Listed) -> tuple[list[str], list[list[Button]]]:
    words = scene.words
    lines, keyboard = [words(f"none_{listed.query.kind}")], []
    for miss in listed.near_misses:
        more_lines, button = _near_miss(scene, listed, miss)
        lines += more_lines
        keyboard.append([button])
    if not listed.near_misses:
        lines.append(words("no_data_here", radius=words.distance(FARTHEST_M)))
        if scene.options.demo:
            lines.append(words("demo_hint"))
    lines += places.credits(words, [miss.item for miss in listed.near_misses])
    if listed.rough_answer:
        lines += ["", *estimates.rough_answer(words, listed.rough_answer)]
    return lines, [*keyboard, _filter_buttons(words, listed.query)]


def list_reply(scene: Scene, listed: Listed) -> Reply:
    words, query = scene.words, listed.query
    if listed.items:
        lines, keyboard = _result_lines(scene, listed), _keyboard(scene, listed)
    else:
        lines, keyboard = _empty(scene, listed)
    if listed.unjudged:
        lines += ["", words("unknown_heading", count=listed.unjudged.total)]
        lines += [places.unknown_line(words, item, query, scene.now) for item in listed.unjudged.nearest]
    return Reply(
        [Heading(reading(words, query)), *lines, *places.credits(words, listed.items)],
        keyboard + _last_buttons(scene, listed),
        act="list",
        total=listed.total,
        items=listed.items,
        in_place=True,
    )


def map_reply(words: Words, drawn: Drawn) -> Reply:
    lines: list[str] = [Heading(words.clip(reading(words, drawn.query), 150))]
    for index, item in enumerate(drawn.items):
        name = words.clip(words.name(item), 30)
        lines.append(f"{words.number(index)} {words.distance(item.meter or 0)} · {name}")
    lines.append(words(f"map_legend_{drawn.query.kind}"))
    if drawn.picture.tiles_missing:
        lines.append(words("tiles_missing"))
    return Reply([*lines, *places.credits(words, drawn.items)], picture=drawn.picture.png)
