"""All that is known of one place, line by line."""

from bot.dialogue.journeys import usual_mode
from bot.replies import places, times
from bot.replies.catalogue import Words
from bot.replies.reply import Heading
from data.features import ALWAYS_OPEN, FREE_PARKING, PARKING
from data.hours import local_time
from data.model import OSM_CREDIT
from data.rates import MINUTES_A_DAY
from data.sphere import Point, bearing
from tools import travel
from tools.schemas import Charger, Item, Restaurant
from tools.searching import AMAP_SOURCE

_ACROSS_A_CITY_M = 10_000
_MOST_PLUG_GROUPS = 8


def mode_of(item: Item) -> travel.Mode:
    return item.mode or usual_mode(item.meter or 0, to_a_charger=isinstance(item, Charger))


def travel_time(words: Words, metres: int, mode: travel.Mode) -> str | None:
    """None beyond a city, whose speeds these are."""
    return words(f"by_{mode}", minutes=travel.minutes(metres, mode)) if metres <= _ACROSS_A_CITY_M else None


def road_time(words: Words, mode: travel.Mode, minutes: int, metres: int) -> str:
    return words("road_time", time=words(f"minutes_{mode}", minutes=minutes), distance=words.distance(metres))


def _time_there(words: Words, item: Item) -> str | None:
    if item.minutes is None:
        return travel_time(words, item.meter or 0, mode_of(item))
    return road_time(words, mode_of(item), item.minutes, item.road_meter or 0)


def operator(words: Words, name: str) -> str:
    return words("operator", name=name.replace("_", " "))


def plug_groups(words: Words, station: Charger) -> list[str]:
    groups = []
    for group in station.plugs[:_MOST_PLUG_GROUPS]:
        parts = (
            group.plug and words.plug(group.plug),
            places.power(words, group),
            group.count and f"×{group.count}",
        )
        groups.append(" ".join(part for part in parts if part))
    return groups


def bands(words: Words, station: Charger) -> list[str]:
    """Each price with its hours, cheapest first; none where it is the same all day."""
    ends = [rate.minute for rate in station.rates[1:]] + [MINUTES_A_DAY]
    stretches = [(rate.price, rate.minute, end) for rate, end in zip(station.rates, ends, strict=False)]
    if len(stretches) > 2 and stretches[0][0] == stretches[-1][0]:  # one band runs through midnight
        price, start, _ = stretches.pop()
        stretches[0] = (price, start, stretches[0][2])
    hours: dict[float, list[str]] = {}
    for price, start, end in sorted(stretches):
        hours.setdefault(price, []).append(f"{times.clock(words, start)}–{times.clock(words, end)}")
    lines = [
        f"{places.price(words, station, price)} {words('comma').join(spans)}"
        for price, spans in hours.items()
    ]
    return lines if len(lines) > 1 else []


def other_fees(words: Words, station: Charger) -> str | None:
    return station.other_fees and words("other_fees", text=station.other_fees)


def _money(words: Words, station: Charger) -> list[str | None]:
    fees = {rate.service_fee for rate in station.rates}
    fee = max(filter(None, fees), default=None)
    included = fee and (
        words("fee_included", fee=words.money(fee, station.currency))
        if len(fees) == 1
        else words("fees_included")
    )
    is_only_in_words = station.tariff and not station.rates
    return [
        *(f"💰 {band}" for band in bands(words, station)),
        included or None,
        words("tariff", text=station.tariff) if is_only_in_words else None,
        other_fees(words, station),
    ]


def _of_a_station(words: Words, station: Charger, now: float) -> list[str | None]:
    tells_more = len(station.plugs) > 1 or any(group.plug for group in station.plugs)
    return [
        places.vacancy_with_age(words, station, now),
        words.join([places.power(words, station), places.price(words, station, station.price)]),
        *(f"🔌 {group}" for group in plug_groups(words, station) if tells_more),
        *_money(words, station),
        station.operator and operator(words, station.operator),
    ]


def _features(words: Words, item: Item) -> list[str]:
    told_elsewhere = (ALWAYS_OPEN, PARKING, FREE_PARKING) if item.parking_fee else (ALWAYS_OPEN,)
    known = {name: present for name, present in item.features.items() if name not in told_elsewhere}
    lines = []
    for sign, state in (("✓", True), ("–", False)):
        labels = [words.feature(name, present=state) for name, present in known.items() if present is state]
        if labels:
            lines.append(f"{sign} {words('comma').join(labels)}")
    return lines


def _hours(words: Words, item: Item, now: float) -> list[str]:
    local = local_time(item.time_zone, now)
    lines = list(
        dict.fromkeys(
            filter(None, [times.opening(words, item, local, local), *times.week(words, item, local.date())])
        )
    )
    return [f"🕒 {line}" for line in lines[:1]] + lines[1:]


def detail(words: Words, item: Charger | Restaurant, now: float, centre: Point | None) -> list[str]:
    lines: list[str | None] = [Heading(words.name(item))]
    if centre and item.meter is not None:
        direction = words("directions").split("|")[round(bearing(centre, Point(item.lat, item.lng)) / 45) % 8]
        where = words("bearing", direction=direction, distance=words.distance(item.meter))
        lines.append(words.join([where, _time_there(words, item)]))
    lines.append(item.address and f"📍 {item.address}")
    if isinstance(item, Charger):
        lines += _of_a_station(words, item, now)
    else:
        cuisines = places.cuisines(words, item, places.CUISINES_IN_FULL)
        lines.append(words.join([cuisines, places.rating(item), places.price_or_level(words, item)]))
    lines += [
        item.parking_fee and words("parking_fee", text=item.parking_fee),
        *_features(words, item),
        *_hours(words, item, now),
        item.phone and f"☎ {item.phone}",
        item.website and f"🌐 {item.website}",
    ]
    return [line for line in lines if line]


def provenance(words: Words, item: Item, now: float) -> str:
    names = dict.fromkeys(map(words.clip, (item.source, *(other.source for other in item.merged_from))))
    source = (
        item.attribution if item.source == AMAP_SOURCE else words.join([" + ".join(names), item.attribution])
    )
    age = item.updated_at and words("updated", age=words.age(now - item.updated_at.timestamp()))
    of_roads = item.minutes and OSM_CREDIT not in (source or "") and words("roads_from", credit=OSM_CREDIT)
    return words.join([words("data_from", credit=source), age, of_roads])
