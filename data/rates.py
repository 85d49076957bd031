"""A charger's price for a kWh through the day, in the place's local time."""

import json
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

MINUTES_A_DAY = 24 * 60


class Band(NamedTuple):
    """It holds until the next one starts. The first starts at midnight."""

    minute: int  # of the day
    energy: float
    service_fee: float | None = None

    @property
    def price(self) -> float:
        return round(self.energy + (self.service_fee or 0), 4)


def pack_rates(bands: Sequence[Band]) -> str:
    return json.dumps(bands, separators=(",", ":"))


@lru_cache(maxsize=4096)
def unpack_rates(packed: str | None) -> tuple[Band, ...]:
    return tuple(Band(*band) for band in json.loads(packed or "[]"))


def minute_of(local: datetime) -> int:
    return local.hour * 60 + local.minute


def band_at(bands: Sequence[Band], minute: float) -> Band:
    """`minute` may run on into the next days."""
    return [band for band in bands if band.minute <= minute % MINUTES_A_DAY][-1]


def price_at(packed: str | None, local: datetime) -> float | None:
    return band_at(unpack_rates(packed), minute_of(local)).price if packed else None
