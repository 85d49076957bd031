"""What a place is. Coordinates are WGS-84 and times are Unix seconds."""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from math import ceil, floor
from typing import Literal, NamedTuple

from data.sphere import Point

Clock = Callable[[], float]
Kind = Literal["charger", "restaurant", "landmark"]
Plug = Literal["gbt", "ccs1", "ccs2", "chademo", "type1", "type2", "nacs"]
Vacancy = Literal["vacant", "full", "out_of_order", "unknown"]
Key = tuple[str, str]  # a place's identity: its source, and its id there
MOST_AC_KW = 44  # three phases at 63 A
CLOCK_SKEW_S = 300
OSM_CREDIT = "© OpenStreetMap contributors (ODbL)"
STREET = "street"  # a landmark's category


def is_future(at: float, now: float) -> bool:
    """Such a time was taken from a wrong clock, and tells nothing of how old a fact is."""
    return at > now + CLOCK_SKEW_S


class PlugGroup(NamedTuple):
    """Plugs of one sort at a site. Direct current is what drivers call fast."""

    plug: str | None = None
    dc: bool | None = None
    kw: float | None = None
    number: int | None = None


class Status(NamedTuple):
    free: int | None
    free_fast: int | None = None
    broken: bool = False
    at: float | None = None
    offline: int | None = None  # stalls whose state the source does not know; they are not counted as free

    def as_listed(self) -> str:
        """Without a count of offline stalls it reads as in earlier formats, and so compares as unchanged."""
        return json.dumps(self if self.offline else self[:-1])

    @classmethod
    def from_listed(cls, listed: str) -> "Status":
        return cls(*json.loads(listed))

    def holds(self, fresh_since: float) -> bool:
        """A count ages in minutes. A fault lasts until its source says otherwise."""
        return self.broken or (self.at or 0) >= fresh_since


class Place(NamedTuple):
    """One row of the catalogue. None is unknown."""

    kind: Kind
    id: str
    lat: float
    lng: float
    zone: str
    name: str | None = None
    aliases: str | None = None
    address: str | None = None
    phone: str | None = None
    operator: str | None = None
    category: str | None = None  # cuisines, or the sort of landmark
    rating: float | None = None
    price: float | None = None  # per person; or per kWh, where that is the same all day
    currency: str | None = None
    tariff: str | None = None  # a charger's price as its source words it
    hours: str | None = None
    stalls: int | None = None
    plugs: str | None = None  # see pack_plugs
    listed: str | None = None  # the Status that the source listed, as JSON; the current one is kept apart
    credit: str | None = None
    town: str | None = None
    website: str | None = None
    parking_fee: str | None = None  # as the source words it
    features: str | None = None  # see data.features.pack_features
    rates: str | None = None  # see data.rates; where the price has bands, or a service fee within it
    price_level: float | None = None  # 1 to 4, as in $ to $$$$
    other_fees: str | None = None  # beside a charger's price for a kWh, in words

    @property
    def position(self) -> Point:
        return Point(self.lat, self.lng)

    @property
    def label(self) -> str | None:
        return self.name or " · ".join(filter(None, (self.operator, self.address))) or None


@lru_cache(maxsize=4096)
def _pack(groups: tuple[PlugGroup, ...]) -> str:
    numbers: dict[tuple[str | None, bool | None, float | None], int | None] = {}
    for plug, dc, kw, number in groups:
        sort = (plug, dc, kw and float(kw))
        numbers[sort] = (numbers.get(sort) or 0) + (number or 0) or None
    merged = sorted(((*sort, number) for sort, number in numbers.items()), key=str)
    return json.dumps(merged, separators=(",", ":"))


def pack_plugs(groups: Iterable[PlugGroup]) -> str:
    """Equal equipment gives equal text, so a filter is judged once for all the sites that share it."""
    return _pack(tuple(group for group in groups if group != PlugGroup()) or (PlugGroup(),))


@lru_cache(maxsize=4096)
def unpack_plugs(packed: str | None) -> tuple[PlugGroup, ...]:
    return tuple(PlugGroup(*group) for group in json.loads(packed or "[]"))


def level_signs(level: float) -> str:
    """`$$`, or `$$–$$$` between two levels."""
    return "–".join(dict.fromkeys(("$" * floor(level), "$" * ceil(level))))
