"""The fast-charging curve over many sessions at once, since a fit tries thousands of curves.

A test holds it equal to the product's, from which every published score comes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.charging.sessions import Level, Session
from tools.outlooks import (
    HIGHEST_LASTING_KW,
    TYPICAL_BATTERY_KWH,
    TYPICAL_CAR_KW,
    UNRATED_FAST_KW,
    Outlook,
    Scenario,
)

Column = NDArray[np.float64]


class Columns(NamedTuple):
    """The sessions of one post. An unknown figure is not a number."""

    post_kw: Column
    minutes: Column
    kwh: Column
    soc_now: Column
    battery_kwh: Column
    car_max_kw: Column


def by_post(sessions: Sequence[Session], level: Level) -> list[Columns]:
    posts: dict[str, list[list[float | None]]] = {}
    for session in filter(level.suits, sessions):
        told = session._replace(battery_kwh=level.battery_of(session))
        posts.setdefault(told.post, []).append([getattr(told, name) for name in Columns._fields])
    return [Columns(*np.array(rows, dtype=float).T.copy()) for rows in posts.values()]


def delivered(post: Columns, level: Level, scenario: Scenario, outlook: Outlook) -> Column:
    knee, end, delay_minutes = scenario.shape
    battery = post.battery_kwh if level.battery else scenario.battery_kwh
    soc = (post.soc_now if level.soc else scenario.soc_now) / 100
    offered = post.post_kw if level.rated else UNRATED_FAST_KW[outlook]
    peak = scenario.peak_kw * (
        (battery / TYPICAL_BATTERY_KWH) ** scenario.battery_exponent if level.battery else 1
    )
    if level.limit:
        offered = np.minimum(offered, post.car_max_kw)
        lasting = np.minimum(post.car_max_kw, HIGHEST_LASTING_KW)
        peak = peak * scenario.car_factor * (lasting / TYPICAL_CAR_KW) ** scenario.car_exponent
    fall, flat = peak * (1 - end) / (1 - knee), np.minimum(offered * scenario.share, peak)
    corner = knee + (peak - flat) / fall
    hours = np.maximum(0, post.minutes - delay_minutes) / 60
    flat_hours = np.minimum(hours, np.maximum(0, corner - soc) * battery / flat)
    tail = (flat / fall - np.maximum(0, soc - corner)) * battery
    energy = flat_hours * flat + tail * (1 - np.exp(-fall * (hours - flat_hours) / battery))
    return np.minimum(energy, battery * (1 - soc))
