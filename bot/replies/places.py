"""Places in words: a list's entry, a line, and the detail view."""

from collections.abc import Sequence

from bot.dialogue.state import Query
from bot.replies import estimates
from bot.replies.catalogue import Words
from bot.replies.reply import Heading
from data.cuisines import split_category
from data.hours import minutes_to_closing
from data.sphere import Point, bearing
from tools import travel
from tools.schemas import Charger, Item, Plugs, Restaurant
from tools.searching import AMAP_SOURCE

CLOSING_SOON_MINUTES = 60
_MOST_PLUG_GROUPS = 8
_TYPES = {"快充": "fast", "慢充": "slow"}


def vacancy(words: Words, station: Charger, now: float) -> str:
    age = station.status_at and words.age(now - station.status_at.timestamp())
    if station.vacancy == "unknown":
        return words("status_stale", age=age) if age else words("status_unknown")
    count = f"{station.free}/{station.stalls}" if station.stalls else station.free
    return words(f"status_{station.vacancy}", count=count, age=age)


def can_be_watched(item: Item) -> bool:
    """Only a live source can tell when a full station frees."""
    return isinstance(item, Charger) and item.live and item.vacancy == "full"


def _opening(words: Words, item: Item, now: float) -> str | None:
    if item.open is None:
        return None
    left = None if item.hours == "24/7" else minutes_to_closing(item.hours, item.time_zone, now)
    if left is not None and left <= CLOSING_SOON_MINUTES:
        return words("closing_soon", minutes=left)
    return words("open" if item.open else "closed")


def _price(words: Words, item: Item) -> str | None:
    if item.price is None:
        return None
    per = "each_kwh" if isinstance(item, Charger) else "each_person"
    return words(per, price=words.money(item.price, item.currency)) if item.price else words("no_charge")


def _power(words: Words, plugs: Charger | Plugs) -> str:
    power = f"{words.figure(plugs.power_kw)} kW" if plugs.power_kw else words("power_unknown")
    return f"{words(_TYPES[plugs.type])} {power}" if plugs.type else power


def _facts(words: Words, item: Charger | Restaurant, now: float, most_cuisines: int) -> list[str]:
    if isinstance(item, Charger):
        closed = item.open is False and words("closed")
        return [vacancy(words, item, now), words.join([_power(words, item), _price(words, item), closed])]
    cuisines = list(dict.fromkeys(words.cuisine(word) for word in split_category(item.cuisine)))[
        :most_cuisines
    ]
    rating = item.rating is not None and f"★{item.rating:.1f}"
    line = words.join(
        [words.clip("/".join(cuisines)), rating, _price(words, item), _opening(words, item, now)]
    )
    return [line] if line else []


def _lead(words: Words, item: Item) -> str:
    return words.join([item.meter is not None and words.distance(item.meter), words.name(item)])


def list_entry(words: Words, item: Charger | Restaurant, number: int, now: float, query: Query) -> list[str]:
    lines = [Heading(f"{words.number(number)} {_lead(words, item)}"), *_facts(words, item, now, 2)]
    if query.eat_within:
        walk = travel.minutes(item.meter or 0, "walk")
        left = query.eat_within - 2 * walk
        lines.append(
            words("time_to_eat", walk=walk, left=left) if left > 0 else words("no_time_to_eat", walk=walk)
        )
    if isinstance(item, Charger) and item.estimate:
        lines.append(words.join([estimates.line(words, item.estimate), estimates.cost(words, item)]))
        if query.sort == "soonest" and item.estimate.minutes_needed is not None:
            drive = travel.minutes(item.meter or 0, "drive")
            lines.append(words("done_in", drive=drive, total=drive + item.estimate.minutes_needed))
    return lines


def brief(words: Words, item: Charger | Restaurant, now: float) -> str:
    return "\n".join([_lead(words, item), *_facts(words, item, now, 2)])


def unknown_line(words: Words, item: Charger | Restaurant, query: Query, now: float) -> str:
    """Says which fact is missing."""
    gaps = []
    if query.open_now and item.open is None:
        gaps.append(words("hours_unknown"))
    if item.price is None and (query.price_max is not None or query.price_min):
        gaps.append(words("price_unknown"))
    if isinstance(item, Charger) and query.free_only and item.vacancy == "unknown":
        gaps.append(vacancy(words, item, now))
    if isinstance(item, Restaurant) and query.min_rating and item.rating is None:
        gaps.append(words("rating_unknown"))
    return f"• {_lead(words, item)} · {words.join(gaps) or words('plugs_unknown')}"


def credits(words: Words, items: Sequence[Item]) -> list[str]:
    named = dict.fromkeys(words.clip(item.attribution, 120) for item in items if item.attribution)
    return ["", words("data_from", credit="; ".join(named))] if named else []


def detail(
    words: Words, item: Charger | Restaurant, now: float, centre: Point | None, *, walking: bool
) -> list[str]:
    lines: list[str | None] = [Heading(words.name(item))]
    if centre and item.meter is not None:
        mode: travel.Mode = "walk" if walking else "drive"
        direction = words("directions").split("|")[round(bearing(centre, Point(item.lat, item.lng)) / 45) % 8]
        where = words("bearing", direction=direction, distance=words.distance(item.meter))
        lines.append(words.join([where, words(f"by_{mode}", minutes=travel.minutes(item.meter, mode))]))
    lines += [item.address and f"📍 {item.address}", *_facts(words, item, now, 6)]
    if isinstance(item, Charger):
        for group in item.plugs[:_MOST_PLUG_GROUPS]:
            if group.plug or len(item.plugs) > 1:
                parts = (
                    group.plug and words.plug(group.plug),
                    _power(words, group),
                    group.count and f"×{group.count}",
                )
                lines.append(f"🔌 {words.join(parts)}")
        lines += [
            item.operator and words("operator", name=item.operator),
            item.tariff and words("tariff", text=item.tariff),
        ]
    hours = words("all_day") if item.hours == "24/7" else words.clip(item.hours, 300)
    lines.append(f"🕒 {words.join([hours, item.open is None and words('hours_unknown')])}")
    return [line for line in (*lines, item.phone and f"☎ {item.phone}") if line]


def provenance(words: Words, item: Item, now: float) -> str:
    source = (
        item.attribution
        if item.source == AMAP_SOURCE
        else words.join([words.clip(item.source), item.attribution])
    )
    age = item.updated_at and words("updated", age=words.age(now - item.updated_at.timestamp()))
    return words.join([words("data_from", credit=source), age])
