"""A place's facts in words, and its entry in a list."""

from collections.abc import Sequence
from datetime import datetime

from bot.dialogue.place import EATING_MINUTES
from bot.dialogue.state import Query
from bot.replies import estimates, times
from bot.replies.catalogue import Words
from bot.replies.layout import COLUMNS, cut_to, packed
from bot.replies.reply import Heading
from data.cuisines import split_category
from data.features import ALWAYS_OPEN, RESTRICTIONS
from data.hours import is_open_at, local_time
from data.model import OSM_CREDIT, level_signs
from tools import travel
from tools.schemas import Charger, Item, Plugs, Restaurant

CUISINES_IN_FULL = 6  # on a card, and in an answer
_TYPES = {"快充": "fast", "慢充": "slow"}
_CUISINES_IN_A_LIST = 2
_CUISINE_COLUMNS = 20
_ROUNDABOUT_TIMES, _ROUNDABOUT_PLUS_M = 1.3, 300


def vacancy(words: Words, station: Charger) -> str | None:
    """None where no status was ever known."""
    if station.vacancy == "unknown":
        return words("status_unknown") if station.status_at else None
    if station.vacancy == "full" and station.offline:
        return words("status_none_known", offline=station.offline)
    count = f"{station.free}/{station.stalls}" if station.stalls else station.free
    return words(f"status_{station.vacancy}", count=count)


def vacancy_with_age(words: Words, station: Charger, now: float) -> str | None:
    if station.status_at is None:
        return vacancy(words, station)
    age = words.age(now - station.status_at.timestamp())
    return words(
        "status_stale" if station.vacancy == "unknown" else "status_aged",
        status=vacancy(words, station),
        age=age,
    )


def can_be_watched(item: Item) -> bool:
    """Only a live source can tell when a full station frees."""
    return isinstance(item, Charger) and item.live and item.vacancy == "full"


def price(words: Words, item: Item, amount: float | None) -> str | None:
    if amount is None:
        return None
    per = "each_kwh" if isinstance(item, Charger) else "each_person"
    return words(per, price=words.money(amount, item.currency)) if amount else words("no_charge")


def price_or_level(words: Words, item: Item) -> str | None:
    if item.price is None and isinstance(item, Restaurant) and item.price_level:
        return level_signs(item.price_level)
    return price(words, item, item.price)


def power(words: Words, plugs: Charger | Plugs) -> str:
    figure = f"{words.figure(plugs.power_kw)} kW" if plugs.power_kw else ""
    return f"{words(_TYPES[plugs.type])} {figure}".strip() if plugs.type else figure


def rating(item: Restaurant) -> str | None:
    return None if item.rating is None else f"★{item.rating:.1f}"


def cuisines(words: Words, item: Restaurant, most: int) -> str:
    named = dict.fromkeys(words.cuisine(word) for word in split_category(item.cuisine))
    return words.clip("/".join(list(named)[:most]))


def _reasons(words: Words, item: Item, query: Query) -> str:
    """The features that were asked for, which are why it matched."""
    asked = [name for name, wanted in (query.features or {}).items() if wanted and item.features.get(name)]
    return " ".join(f"✓{words.feature(name)}" for name in asked if name not in RESTRICTIONS)


def road_minutes(words: Words, item: Item) -> str | None:
    """With the length of the way, where that is not what the straight line leads one to expect."""
    if item.minutes is None:
        return None
    said = words(f"minutes_{item.mode}", minutes=item.minutes)
    line, way = item.meter or 0, item.road_meter or 0
    is_roundabout = way > _ROUNDABOUT_TIMES * line and way > line + _ROUNDABOUT_PLUS_M
    return words("roundabout", time=said, distance=words.distance(way)) if is_roundabout else said


def detour(words: Words, item: Item) -> str | None:
    if item.detour_minutes == 0:
        return words("no_detour")
    if item.detour_minutes is not None:
        return words("detour_minutes", minutes=item.detour_minutes)
    return None if item.detour_meter is None else words("detour", distance=words.distance(item.detour_meter))


def _plug_names(words: Words, station: Charger) -> str:
    return "/".join(dict.fromkeys(words.plug(group.plug) for group in station.plugs if group.plug))


def facts(words: Words, item: Charger | Restaurant, now: float, query: Query) -> list[str]:
    """What is known. Those that matter most come first, since a narrow list leaves out the last."""
    local = local_time(item.time_zone, now)
    at = datetime.fromisoformat(query.open_at) if query.open_at else local
    is_closed = is_open_at(item.hours, at, item.position) is False
    hours = None if ALWAYS_OPEN in (query.features or ()) else times.opening(words, item, at, local)
    asked = [is_closed and hours, _reasons(words, item, query), detour(words, item)]
    cost = price_or_level(words, item)
    if isinstance(item, Charger):
        restrictions = [words.feature(name) for name in RESTRICTIONS if item.features.get(name)]
        figures = [cost, power(words, item)] if query.sort == "price" else [power(words, item), cost]
        has_closing_time = not is_closed and not item.features.get(ALWAYS_OPEN)
        known = [
            *restrictions,
            *asked[:1],
            vacancy(words, item),
            *asked[1:],
            *figures,
            item.power_kw is None and _plug_names(words, item),
            has_closing_time and hours,
        ]
    else:
        cuisine = cut_to(cuisines(words, item, _CUISINES_IN_A_LIST), _CUISINE_COLUMNS)
        figures = [rating(item), cost, None if is_closed else hours]
        known = [*asked, *figures, cuisine] if any(asked) else [cuisine, *figures]
    minutes = None if query.eat_within else road_minutes(words, item)  # a meal's own line has them
    return [part for part in (minutes, *known) if isinstance(part, str) and part]


def lead(words: Words, item: Item) -> str:
    return words.join([item.meter is not None and words.distance(item.meter), words.name(item)])


def _time_to_eat(words: Words, item: Item, stay: int) -> str:
    walk = item.minutes or travel.minutes(item.meter or 0, "walk")
    left = stay - 2 * walk
    if left <= 0:
        return words("no_time_to_eat", walk=walk)
    return words("time_to_eat" if left >= EATING_MINUTES else "little_time_to_eat", walk=walk, left=left)


def list_entry(
    words: Words, item: Charger | Restaurant, number: int, now: float, query: Query, *, rows: int, alone: bool
) -> list[str]:
    """The name may take `rows`, and so may the facts. A list of one has room for the bound on a charge."""
    name = cut_to(f"{words.number(number)} {lead(words, item)}", COLUMNS * rows - 8 * (rows - 1))
    lines = [Heading(name), *packed(facts(words, item, now, query), rows)]
    if query.eat_within:
        lines.append(_time_to_eat(words, item, query.eat_within))
    if isinstance(item, Charger):
        lines += estimates.in_a_list(words, item, query, with_bound=alone)
    return lines


def brief(words: Words, item: Charger | Restaurant, now: float) -> str:
    return "\n".join([lead(words, item), *packed(facts(words, item, now, Query()), 2)])


def unknown_line(words: Words, item: Charger | Restaurant, query: Query, *, by_road: bool) -> str:
    """Says which fact is missing."""
    gaps = [
        words("feature_unknown", feature=words.feature(name))
        for name, wanted in (query.features or {}).items()
        if wanted and name not in item.features
    ]
    if (query.open_now or query.open_at) and item.open is None:
        gaps.append(words("hours_unknown"))
    if item.price is None and (query.price_max is not None or query.price_min):
        gaps.append(words("price_unknown"))
    if isinstance(item, Charger) and query.free_only and item.vacancy == "unknown":
        gaps.append(words("status_unknown"))
    if isinstance(item, Restaurant) and query.min_rating and item.rating is None:
        gaps.append(words("rating_unknown"))
    if by_road and item.minutes is None and query.is_limited_by_road:
        gaps.append(words("road_unknown"))
    return f"• {cut_to(lead(words, item), COLUMNS - 2)} · {words.join(gaps) or words('plugs_unknown')}"


def credits(words: Words, items: Sequence[Item]) -> list[str]:
    each = (credit for item in items if item.attribution for credit in item.attribution.split("; "))
    of_roads = [OSM_CREDIT] if any(item.minutes for item in items) else []
    named = dict.fromkeys(words.clip(credit, 120) for credit in (*each, *of_roads))
    return [words("data_from", credit="; ".join(named))] if named else []
