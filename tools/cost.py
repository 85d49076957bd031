"""What a charge costs, and what a budget buys, where the price changes during it."""

from collections.abc import Iterator, Sequence
from math import inf

from data.rates import MINUTES_A_DAY, Band, band_at
from tools.curve import Curve

_LONGEST_DAYS = 3


def _portions(session: Curve, bands: Sequence[Band], start: int) -> Iterator[tuple[float, float]]:
    """The kWh that a session takes in each band in turn, with its price. The last portion has no end."""
    changes = (day * MINUTES_A_DAY + band.minute for day in range(_LONGEST_DAYS) for band in bands)
    taken, price = 0.0, band_at(bands, start).price
    for change in (minute for minute in changes if minute > start):
        by_then = session.kwh_after(change - start)
        if by_then >= session.room:
            break
        yield by_then - taken, price
        taken, price = by_then, band_at(bands, change).price
    yield inf, price


def cost_of(kwh: float, session: Curve, bands: Sequence[Band], start: int) -> float:
    """`start` is the minute of the local day."""
    cost = 0.0
    for portion, price in _portions(session, bands, start):
        cost += min(portion, kwh) * price
        kwh = max(0.0, kwh - portion)
    return cost


def kwh_for(budget: float, session: Curve, bands: Sequence[Band], start: int) -> float:
    """Infinite where charging costs nothing."""
    kwh = 0.0
    for portion, price in _portions(session, bands, start):
        if price and portion * price >= budget:
            return kwh + budget / price
        kwh += portion
        budget -= portion * price if price else 0
    return kwh
