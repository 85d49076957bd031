"""The fit. Every post counts the same, however many sessions it has."""

from collections.abc import Collection, Sequence
from math import exp

import numpy as np

from benchmarks.charging.arrays import Column, Columns, by_post, delivered
from benchmarks.charging.search import Figures, Span, best_figures, middle_error
from benchmarks.charging.sessions import BOULDER_KW, RATED, Level, Session
from tools.outlooks import Fit, Known, Outlook, Scenario, SlowFit

HELD = Span(0.77, 0.84)  # of each post's sessions; within it, the better interval score wins
_OFF_TARGET_WEIGHT = 300
_MISS_WEIGHT = 10  # that of the interval score of an 80% range
_SLOW_SHARES: dict[Outlook, float] = {"poor": 0.82, "middling": 0.9, "good": 0.96}

_MIDDLE = {
    "peak_kw": Span(50, 200),
    "share": Span(0.7, 1),
    "battery_kwh": Span(65, 75),
    "soc_now": Span(25, 35),
    "knee": Span(0, 0.8),
    "end": Span(0.03, 0.9),
    "delay_minutes": Span(0, 3),
    "battery_exponent": Span(0, 1),
}
_POOR = {
    "peak_kw": Span(35, 150),
    "share": Span(0.7, 1),
    "battery_kwh": Span(30, 70),
    "soc_now": Span(35, 75),
}
_GOOD = {
    "peak_kw": Span(100, 250),
    "share": Span(0.9, 1),
    "battery_kwh": Span(75, 110),
    "soc_now": Span(0, 25),
}
_POOR_CAR = {"car_factor": Span(0.7, 2), "car_exponent": Span(0, 1)}
_GOOD_CAR = {"car_factor": Span(0.7, 1.3)}

Spans = dict[str, Span]
Scenarios = dict[Outlook, Scenario]


def _swiss_middle(spread: float, level: Level) -> Scenarios:
    unknowns = {"battery_kwh": round(70 * exp(0.8 * spread), 3), "soc_now": 31 - 50 * spread}
    car = Scenario(
        peak_kw=round(118 * exp(spread), 3),
        share=0.93,
        car_exponent=0.015,
        **{name: figure for name, figure in unknowns.items() if name not in level.told},
    )
    return {"poor": car, "middling": car, "good": car}


# The middles of least absolute log error at the Swiss site alone, which a fit to all must match.
_SPREADS: dict[Known, float] = {"neither": -0.069, "soc": 0.017, "battery": -0.039, "both": 0.023}
SWISS_FIT = Fit(
    fast={level.known: _swiss_middle(_SPREADS[level.known], level) for level in RATED},
    slow=SlowFit(shares=_SLOW_SHARES, weakest_onboard_kw=6.6),
)
# With less known, a middle fitted to all sites is better at some posts and worse at others: see --refit-all.
REFITTED: tuple[Known, ...] = ("both",)
EVERY_LEVEL = tuple(_SPREADS)


def _that_matter(spans: Spans, level: Level) -> Spans:
    idle = level.told if level.battery else {*level.told, "battery_exponent"}
    return {name: span for name, span in spans.items() if name not in idle}


def _fit_middle(sessions: Sequence[Session], level: Level) -> Scenario:
    """The one that gains most on the Swiss fit where it gains least, with the post's power and without."""
    levels = [level, level.unrated()]
    if level.battery:
        levels.append(level._replace(as_reported=True))
    cells = [(post, told) for told in levels for post in by_post(sessions, told)]

    def errors(car: Scenario) -> Column:
        return np.array(
            [middle_error(delivered(post, told, car, "middling"), post.kwh) for post, told in cells]
        )

    def loss(figures: Figures) -> float:
        ratios = errors(Scenario(**figures)) / to_beat
        return ratios.max() + ratios.mean() / 2

    to_beat = errors(SWISS_FIT.fast[level.known]["middling"])
    return Scenario(**best_figures(_that_matter(_MIDDLE, level), loss))


def _range_loss(post: Columns, level: Level, cars: Scenarios, likely: Column) -> float:
    low = np.minimum(delivered(post, level, cars["poor"], "poor"), likely)
    high = np.maximum(delivered(post, level, cars["good"], "good"), likely)
    missed_by = np.maximum(low - post.kwh, 0) + np.maximum(post.kwh - high, 0)
    interval_score = (high - low + _MISS_WEIGHT * missed_by).sum() / post.kwh.sum()
    held = ((low.round(1) <= post.kwh.round(1)) & (post.kwh.round(1) <= high.round(1))).mean()
    return float(interval_score + _OFF_TARGET_WEIGHT * (held - np.clip(held, *HELD)) ** 2)


def _fit_ends(
    sessions: Sequence[Session], level: Level, cars: Scenarios, poor: Spans, good: Spans
) -> Scenarios:
    posts = [
        (post, delivered(post, level, cars["middling"], "middling")) for post in by_post(sessions, level)
    ]
    ends = {"poor": _that_matter(poor, level), "good": _that_matter(good, level)}

    def with_ends(figures: Figures) -> Scenarios:
        return cars | {
            end: cars[end].model_copy(update={name: figures[f"{end} {name}"] for name in spans})
            for end, spans in ends.items()
        }

    def loss(figures: Figures) -> float:
        tried = with_ends(figures)
        return sum(_range_loss(post, level, tried, likely) for post, likely in posts) / len(posts)

    both = {f"{end} {name}": span for end, spans in ends.items() for name, span in spans.items()}
    return with_ends(best_figures(both, loss)) if posts else cars


def _fit_fast(sessions: Sequence[Session], level: Level, *, with_middle: bool) -> Scenarios:
    middling = _fit_middle(sessions, level) if with_middle else SWISS_FIT.fast[level.known]["middling"]
    unfitted = Scenario(peak_kw=100, share=1)
    cars = _fit_ends(
        sessions, level, {"poor": unfitted, "middling": middling, "good": unfitted}, _POOR, _GOOD
    )
    return _fit_ends(sessions, level._replace(limit=True), cars, _POOR_CAR, _GOOD_CAR)


def _fit_slow(sessions: Sequence[Session]) -> SlowFit:
    """The poor end, so that the range holds 8 in 10. A fitted middle is no better than the usual losses."""
    kw = np.array([60 * one.kwh / one.minutes for one in sessions])
    below_good = (kw <= _SLOW_SHARES["good"] * BOULDER_KW).mean()
    weakest = np.quantile(kw, below_good - 0.8) / _SLOW_SHARES["poor"]
    return SlowFit(shares=_SLOW_SHARES, weakest_onboard_kw=round(weakest, 2))


def fit_to(sessions: Sequence[Session], refitted: Collection[Known] = REFITTED) -> Fit:
    fast, slow = [one for one in sessions if one.dc], [one for one in sessions if not one.dc]
    return Fit(
        fast={level.known: _fit_fast(fast, level, with_middle=level.known in refitted) for level in RATED},
        slow=_fit_slow(slow) if slow else SWISS_FIT.slow,
    )
