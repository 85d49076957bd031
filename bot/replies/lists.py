"""A search's result: the list, and what is said where it is empty."""

from typing import NamedTuple

from bot.dialogue import acts
from bot.dialogue.acts import setting
from bot.dialogue.empty import without
from bot.dialogue.outcomes import Drawn, Found, Listed, NearMiss, Polled, Unjudged
from bot.dialogue.searching import key_of
from bot.dialogue.state import Query
from bot.query.kinds import PAGE_SIZE
from bot.replies import estimates, keyboards, places
from bot.replies.catalogue import Words
from bot.replies.layout import COLUMNS, cut_to, height
from bot.replies.reading import filter_labels, limit_label, on_the_way, reading
from bot.replies.reply import Button, Heading, Reply
from bot.replies.scene import Scene
from tools.nearest import FARTHEST_M
from tools.schemas import Charger, Estimate

MOST_ROWS = 18
MOST_ROWS_WITH_ESTIMATES = 26
MOST_ROWS_WITH_ESTIMATES_IN_ENGLISH = 29
_LONGEST_POLL_OPTION = 100


class _Room(NamedTuple):
    rows: int  # for a place's name, and again for its facts
    unjudged: int  # places named


_FROM_ROOMY_TO_TIGHT = (_Room(2, 3), _Room(2, 1), _Room(2, 0), _Room(1, 1), _Room(1, 0))


def _estimates_in(listed: Listed) -> list[Estimate]:
    return [item.estimate for item in listed.items if isinstance(item, Charger) and item.estimate]


def _count_line(scene: Scene, listed: Listed) -> str:
    """Vacancy's age is said once, and is that of the oldest."""
    words, offset = scene.words, listed.query.offset
    key = "count_all" if listed.total <= PAGE_SIZE else "count_page"
    count = words(key, total=listed.total, first=offset + 1, last=offset + len(listed.items))
    stations = [item for item in listed.items if isinstance(item, Charger) and item.vacancy != "unknown"]
    oldest = min((station.status_at.timestamp() for station in stations if station.status_at), default=None)
    return words.join([count, oldest is not None and words("vacancy_age", age=words.age(scene.now - oldest))])


def _footnotes(words: Words, listed: Listed) -> list[str]:
    query, estimated = listed.query, _estimates_in(listed)
    lines = estimates.rough_notes(words, estimated)
    if any(map(estimates.has_no_figure, estimated)):
        lines.append(words("need_unknown"))
    only = estimated[0] if estimated and len(listed.items) == 1 else None
    if only and only.kwh is not None and not only.verdict:
        lines.append(estimates.rough_range_note(words, only) if only.rough else words("bound_is"))
    worth_a_question = [only] if only else list(filter(estimates.is_in_doubt, estimated))
    lines += estimates.narrowing_question(words, worth_a_question)
    if listed.by_road:
        lines += [words("no_traffic")] if any(item.mode == "drive" for item in listed.items) else []
    elif query.to:
        lines.append(words("detour_estimated"))
    elif query.sort == "soonest" or query.eat_within:
        lines.append(words("travel_estimated"))
    return lines


def _result_lines(scene: Scene, listed: Listed, room: _Room) -> list[str]:
    words, query = scene.words, listed.query
    lines = [estimates.heading(words, listed.charge)] if _estimates_in(listed) else []
    lines.append(_count_line(scene, listed))
    for index, item in enumerate(listed.items):
        lines += places.list_entry(
            words, item, index, scene.now, query, rows=room.rows, alone=len(listed.items) == 1
        )
        if food := listed.food_beside.get(key_of(item)):
            beside = words("food_beside", name=words.name(food), distance=words.distance(food.meter or 0))
            lines.append(cut_to(beside, COLUMNS))
    return lines + _footnotes(words, listed)


def _unjudged_lines(words: Words, listed: Listed, unjudged: Unjudged, most: int) -> list[str]:
    named = [
        places.unknown_line(words, item, listed.query, by_road=listed.by_road)
        for item in unjudged.nearest[:most]
    ]
    return [words("unknown_heading" if named else "unknown_count", count=unjudged.total), *named]


def _most_rows(words: Words, listed: Listed) -> int:
    if not (_estimates_in(listed) or listed.query.budget or listed.query.eat_within):
        return MOST_ROWS
    return MOST_ROWS_WITH_ESTIMATES_IN_ENGLISH if words.language == "en" else MOST_ROWS_WITH_ESTIMATES


def _fitted(scene: Scene, listed: Listed, rows_taken: int) -> list[str]:
    """The roomiest layout that fits a phone's screen."""
    most_rows, lines = _most_rows(scene.words, listed), []
    for room in _FROM_ROOMY_TO_TIGHT:
        lines = _result_lines(scene, listed, room)
        if listed.unjudged:
            lines += _unjudged_lines(scene.words, listed, listed.unjudged, room.unjudged)
        if rows_taken + height(lines) <= most_rows:
            break
    return lines


def _dropped_filters(scene: Scene, listed: Listed, miss: NearMiss) -> str:
    words = scene.words
    labels = filter_labels(scene, listed.query) | {"to": on_the_way(words, listed.query)}
    labels["any_plug"] = words("fits_your_car")
    return words.join(labels.get(slot) for slot in miss.dropped)


def _is_too_far(query: Query, item: Found) -> bool:
    is_outside = query.has_radius and (item.meter or 0) > query.radius
    if query.max_minutes and item.minutes:
        return item.minutes > query.max_minutes or (is_outside and query.has_circle)
    return is_outside


def _near_miss(scene: Scene, listed: Listed, miss: NearMiss) -> tuple[list[str], Button]:
    """What excluded the place, and the button that would let it in."""
    words, query, filters = scene.words, listed.query, _dropped_filters(scene, listed, miss)
    causes = [filters]
    if _is_too_far(query, miss.item):
        causes.insert(0, limit_label(words, query, by_road=listed.by_road))
    elif miss.out_of_reach and listed.range_km is not None:
        causes.insert(0, words("range_left", range=words.distance(listed.range_km * 1000)))
    lines = [
        words("nearest_is", place=places.brief(words, miss.item, scene.now)),
        words("unjudged_by" if miss.is_unjudged else "excluded_by", filter=words.join(causes)),
    ]
    if miss.out_of_reach or not (miss.dropped or miss.radius_m or miss.minutes):
        return lines, Button(words("button_see_it"), act=acts.ShowPlace(key_of(miss.item)))
    if miss.radius_m and not miss.dropped:
        return lines, keyboards.radius_button(words, "button_widen", miss.radius_m)
    if miss.minutes and not miss.dropped:
        return lines, keyboards.minutes_button(words, "button_widen", query, miss.minutes)
    label = words("button_drop", filter=words.clip(filters, 24))
    if miss.minutes:
        label = words.join([label, words("n_minutes", minutes=miss.minutes)])
        return lines, Button(
            label, act=setting(**without(miss.dropped), **keyboards.within(query, miss.minutes))
        )
    if miss.radius_m is None:
        return lines, Button(label, act=setting(**without(miss.dropped)))
    label = words.join([label, words.distance(miss.radius_m)])
    return lines, Button(label, act=setting(**without(miss.dropped), radius_m=miss.radius_m))


def _not_yet_named(listed: Listed) -> Unjudged | None:
    """The unjudged places, but for those that are near misses."""
    if listed.unjudged is None:
        return None
    named = {key_of(miss.item) for miss in listed.near_misses}
    others = [item for item in listed.unjudged.nearest if key_of(item) not in named]
    total = listed.unjudged.total - len(listed.unjudged.nearest) + len(others)
    return Unjudged(total, others) if total else None


def _empty(scene: Scene, listed: Listed) -> tuple[list[str], list[list[Button]]]:
    words = scene.words
    lines, keyboard = [words(f"none_{listed.query.kind}")], []
    for miss in listed.near_misses:
        more_lines, button = _near_miss(scene, listed, miss)
        lines += ["", *more_lines]
        keyboard.append([button])
    if not (listed.near_misses or listed.unjudged or listed.query.rejected or listed.query.eat_within):
        lines.append(words("no_data_here", radius=words.distance(FARTHEST_M)))
        if scene.options.demo:
            lines.append(words("demo_hint"))
    if listed.rough_answer:
        lines += ["", *estimates.rough_answer(words, listed.rough_answer)]
    if unjudged := _not_yet_named(listed):
        lines += ["", *_unjudged_lines(words, listed, unjudged, len(unjudged.nearest))]
    return lines, keyboard + keyboards.under_an_empty_list(scene, listed)


def list_reply(scene: Scene, listed: Listed, rows_taken: int) -> Reply:
    """`rows_taken` is by the notes that will stand above it."""
    heading = Heading(reading(scene, listed.query, listed, by_road=listed.by_road))
    credits = places.credits(scene.words, listed.items or [miss.item for miss in listed.near_misses])
    if listed.items:
        lines = _fitted(scene, listed, rows_taken + height([heading, *credits]))
        keyboard = keyboards.under_a_list(scene, listed)
    else:
        lines, keyboard = _empty(scene, listed)
    return Reply(
        [heading, *lines, *credits],
        keyboard,
        act="list",
        total=listed.total,
        items=listed.items,
        in_place=True,
    )


def poll_reply(words: Words, polled: Polled) -> Reply:
    options = [
        words.clip(f"{words.number(index)} {places.lead(words, item)}", _LONGEST_POLL_OPTION)
        for index, item in enumerate(polled.items)
    ]
    return Reply([words("poll_question")], poll=options)


def map_reply(scene: Scene, drawn: Drawn) -> Reply:
    words = scene.words
    lines: list[str] = [Heading(words.clip(reading(scene, drawn.query, by_road=drawn.by_road), 150))]
    for index, item in enumerate(drawn.items):
        name = words.clip(words.name(item), 30)
        lead = f"{words.number(index)} {words.distance(item.meter or 0)}"
        lines.append(words.join([lead, name, places.road_minutes(words, item)]))
    lines.append(words(f"map_legend_{drawn.query.kind}"))
    if drawn.led_to is not None:
        lines.append(
            words("map_route_on" if drawn.query.to else "map_route", number=words.number(drawn.led_to))
        )
    if drawn.picture.tiles_missing:
        lines.append(words("tiles_missing"))
    return Reply([*lines, *places.credits(words, drawn.items)], picture=drawn.picture.png)
