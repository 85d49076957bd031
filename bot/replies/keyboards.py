"""The buttons under a list. Those that do not fit are behind one more."""

from typing import NamedTuple

from bot.dialogue import acts
from bot.dialogue.acts import Simple, setting
from bot.dialogue.centre import is_old
from bot.dialogue.outcomes import Listed
from bot.dialogue.searching import key_of
from bot.dialogue.state import Query, Spot
from bot.query.kinds import PAGE_SIZE
from bot.replies import places
from bot.replies.catalogue import Words
from bot.replies.reply import Button, rows
from bot.replies.scene import Scene
from data.datum import on_mainland
from tools.estimate import need_of
from tools.schemas import Charger

MOST_BUTTONS = 12
_WIDE_IN_A_ROW = 2


class _Toggle(NamedTuple):
    label: str
    slot: str
    value_when_on: object


_FAST = _Toggle("fast", "charger_type", "fast")
_VACANT = _Toggle("vacant", "free_only", True)
_OPEN = _Toggle("open", "open_now", True)


def position_buttons(scene: Scene, spot: Spot) -> list[Button]:
    buttons: list[Button] = []
    if spot.owner:
        return buttons
    if is_old(spot, scene.now):
        buttons.append(Button(scene.words("button_update_position"), act=Simple.UPDATE_POSITION))
    if spot.pin and on_mainland(spot.point):
        buttons.append(Button(scene.words("button_correct_datum"), act=Simple.CORRECT_DATUM))
    return buttons


def _filter_buttons(words: Words, listed: Listed) -> list[Button]:
    """One that is off is offered only where the page shows that the data can tell."""
    stations = [item for item in listed.items if isinstance(item, Charger)]
    can_tell = {
        _FAST: any(station.type for station in stations),
        _VACANT: any(station.vacancy != "unknown" for station in stations),
        _OPEN: any(item.open is not None for item in listed.items),
    }
    buttons = []
    for (label, slot, value), is_known in can_tell.items():
        if getattr(listed.query, slot) == value:
            buttons.append(Button(f"☑ {words(label)}", act=setting(**{slot: None})))
        elif is_known:
            buttons.append(Button(f"☐ {words(label)}", act=setting(**{slot: value})))
    return buttons


def radius_button(words: Words, label: str, radius: int) -> Button:
    return Button(words(label, radius=words.distance(radius)), act=setting(radius_m=radius))


def within(query: Query, minutes: int) -> dict[str, object]:
    """The slots for so many minutes of the query's way of travel."""
    radius = query.changed(travel_minutes=minutes).radius_of_minutes
    return {"travel_mode": query.mode, "travel_minutes": minutes, "radius_m": radius}


def minutes_button(words: Words, label: str, query: Query, minutes: int) -> Button:
    limit = words("n_minutes", minutes=minutes)
    return Button(words(label, radius=limit), act=setting(**within(query, minutes)))


def _minutes_buttons(words: Words, query: Query, now: float) -> list[Button]:
    more = [minutes for minutes in query.minutes_offered if minutes > now]
    fewer = [minutes for minutes in query.minutes_offered if minutes < now]
    buttons = [minutes_button(words, "button_widen", query, minutes) for minutes in more[:1]]
    return buttons + [minutes_button(words, "button_narrow", query, minutes) for minutes in fewer[-1:]]


def _radius_buttons(words: Words, listed: Listed) -> list[Button]:
    query = listed.query
    if listed.by_road and query.max_minutes:
        return _minutes_buttons(words, query, query.max_minutes)
    radii = query.traits.radii_m(miles=words.miles) if query.has_radius else []
    narrower = [radius for radius in radii if radius < query.radius]
    wider = [radius for radius in radii if radius > query.radius]
    buttons = [radius_button(words, "button_widen", radius) for radius in wider[:1]]
    return buttons + [radius_button(words, "button_narrow", radius) for radius in narrower[-1:]]


def _sort_buttons(words: Words, listed: Listed) -> list[Button]:
    ticks = {listed.query.sort: "✓"}
    return [
        Button(ticks.get(sort, "") + words(f"sort_{sort}"), act=setting(sort=sort)) for sort in listed.sorts
    ]


def _paging_buttons(words: Words, listed: Listed) -> list[Button]:
    offset, buttons = listed.query.offset, []
    if offset:
        buttons.append(Button(words("button_previous"), act=acts.ShowPage(max(0, offset - PAGE_SIZE))))
    if offset + PAGE_SIZE < listed.total:
        buttons.append(Button(words("button_next"), act=acts.ShowPage(offset + PAGE_SIZE)))
    return buttons


def _watch_buttons(scene: Scene, listed: Listed) -> list[Button]:
    words = scene.words
    return [
        Button(f"{words('button_watch')} {words.number(index)}", act=acts.Watch(key_of(item)))
        for index, item in enumerate(listed.items)
        if places.can_be_watched(item) and scene.options.can_alert
    ]


def _called_for(scene: Scene, listed: Listed) -> list[Button]:
    """Those that this list in particular calls for, the most pressing first."""
    words, query, buttons = scene.words, listed.query, []
    if query.unknown:
        buttons.append(Button(words("button_back"), act=acts.ShowUnknown(False)))
    if listed.station:
        buttons.append(Button(words("button_to_station"), act=acts.ShowPlace(*listed.station)))
    if not scene.private and len(listed.items) > 1:
        buttons.append(Button(words("button_poll"), act=Simple.START_POLL))
    if query.centre:
        buttons += position_buttons(scene, query.centre)
    if listed.unjudged:
        buttons.append(Button(words("button_unknown"), act=acts.ShowUnknown(True)))
    if listed.for_the_car:
        buttons.append(Button(words("button_any_plug"), act=setting(any_plug=True)))
    buttons += _watch_buttons(scene, listed)
    if query.charge_minutes and listed.items and need_of(listed.charge) is None:
        buttons.append(Button(words("button_enough"), act=acts.Refine(wants_verdict=True)))
    if query.rejected:
        buttons.append(Button(words("button_undo_rejections"), act=Simple.UNDO_REJECTIONS))
    return buttons


def under_an_empty_list(scene: Scene, listed: Listed) -> list[list[Button]]:
    return [_filter_buttons(scene.words, listed), *rows(_called_for(scene, listed), _WIDE_IN_A_ROW)]


def under_a_list(scene: Scene, listed: Listed) -> list[list[Button]]:
    """The numbers and the orders are always there."""
    words = scene.words
    numbers = [
        Button(words.number(index), act=acts.ShowPlace(key_of(item)))
        for index, item in enumerate(listed.items)
    ]
    sorts, paging = _sort_buttons(words, listed), _paging_buttons(words, listed)
    room = MOST_BUTTONS - len(numbers) - len(sorts)
    others = [
        *paging,
        *_called_for(scene, listed),
        *_filter_buttons(words, listed),
        Button(words("button_map"), act=Simple.SHOW_MAP),
        *_radius_buttons(words, listed),
    ]
    if len(others) <= room:
        return [numbers, sorts, *rows(others, _WIDE_IN_A_ROW)]
    if len(paging) >= room:  # the way on matters more than the way back
        others[:2] = paging[::-1]
    if listed.shows_options:
        back = Button(words("button_back"), act=acts.ShowPage(listed.query.offset))
        return rows([*others[room - 1 :][: MOST_BUTTONS - 1], back], _WIDE_IN_A_ROW)
    more = Button(words("button_options"), act=Simple.SHOW_OPTIONS)
    return [numbers, sorts, *rows([*others[: room - 1], more], _WIDE_IN_A_ROW)]
