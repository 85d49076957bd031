"""The baseline: one steady rate until the battery is full, fitted to the same sessions as the curve."""

from collections.abc import Sequence

import numpy as np

from benchmarks.charging.arrays import Column, Columns, by_post
from benchmarks.charging.search import Figures, Span, best_figures, middle_error
from benchmarks.charging.sessions import Level, Session
from tools.outlooks import TYPICAL_BATTERY_KWH

_SPANS = {
    "share": Span(0.7, 1),
    "battery_exponent": Span(0, 1),
    "battery_kwh": Span(40, 100),
    "soc_now": Span(0, 60),
}


def _delivered(post: Columns, level: Level, rule: Figures) -> Column:
    battery = post.battery_kwh if level.battery else rule["battery_kwh"]
    room = battery * (1 - (post.soc_now if level.soc else rule["soc_now"]) / 100)
    kw = rule["most_kw"] * (battery / TYPICAL_BATTERY_KWH) ** rule["battery_exponent"]
    if level.rated:
        kw = np.minimum(kw, post.post_kw * rule["share"])
    if level.limit:
        kw = np.minimum(kw, post.car_max_kw * rule["share"])
    return np.minimum(kw * post.minutes / 60, room)


def simple_errors(taught: Sequence[Session], tried: Sequence[Session], level: Level) -> list[float]:
    """The relative errors on the sessions of one post."""
    posts = by_post(taught, level._replace(as_reported=False))
    # The rule must be able to find a slow post's few kW too.
    spans = _SPANS | {"most_kw": Span(3, max(post.post_kw.max() for post in posts))}
    rule = best_figures(
        spans, lambda rule: sum(middle_error(_delivered(post, level, rule), post.kwh) for post in posts)
    )
    (post,) = by_post(tried, level)
    return list(abs(_delivered(post, level, rule) / post.kwh - 1))
