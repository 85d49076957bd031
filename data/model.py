"""What a place is. Coordinates are WGS-84 and times are Unix seconds."""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

Clock = Callable[[], float]
Kind = Literal["charger", "restaurant", "landmark"]
Plug = Literal["gbt", "ccs1", "ccs2", "chademo", "type1", "type2", "nacs"]
Vacancy = Literal["vacant", "full", "out_of_order", "unknown"]
Key = tuple[str, str]  # a place's identity: its source, and its id there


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
