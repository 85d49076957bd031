"""How far the car can still go. A reserve is kept, since a stated range is hopeful and a line is no road."""

from typing import Literal

from bot.dialogue.outcomes import Range
from bot.dialogue.state import Query
from bot.dialogue.turn import Turn
from tools.outlooks import TYPICAL_BATTERY_KWH
from tools.schemas import Charge

RESERVE = 0.3


def usable_metres(range_km: float) -> int:
    return round(range_km * 1000 * (1 - RESERVE))


def verdict(metres: int, range_km: float) -> Literal["yes", "barely", "no"]:
    if metres <= usable_metres(range_km):
        return "yes"
    return "barely" if metres <= range_km * 1000 else "no"


def range_left(turn: Turn) -> Range | None:
    """As it was stated, or else from the charge."""
    stated, soc, battery = turn.session.range, turn.session.soc, turn.car.battery_kwh
    if stated:
        return Range(stated.km)
    if soc is None:
        return None
    km = (battery or TYPICAL_BATTERY_KWH) * soc.percent / Charge().kwh_per_100km
    return Range(km, soc.percent, None if battery else TYPICAL_BATTERY_KWH)


def search_limit(turn: Turn, query: Query) -> int | None:
    """The metres that the stated range allows, in a search for chargers around the person."""
    if turn.session.range is None or query.kind != "charger" or query.near:
        return None
    return usable_metres(turn.session.range.km)
