"""The fit. Every post counts the same, however many sessions it has."""

from collections.abc import Collection, Sequence
from math import exp

import numpy as np

from benchmarks.charging.arrays import Column, Columns, by_post, delivered
from benchmarks.charging.search import Figures, Span, best_figures, middle_error
from benchmarks.charging.sessions import BOULDER, BOULDER_KW, RATED, Level, Session
from tools.outlooks import FastFit, Fit, Known, Outlook, Scenario, SlowFit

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
_ENDS = {
    "poor peak_kw": Span(35, 150),
    "poor share": Span(0.7, 1),
    "poor battery_kwh": Span(30, 70),
    "poor soc_now": Span(35, 75),
    "good peak_kw": Span(100, 250),
    "good share": Span(0.9, 1),
    "good battery_kwh": Span(75, 110),
    "good soc_now": Span(0, 25),
}
_CAR = {"poor car_factor": Span(0.7, 2), "poor car_exponent": Span(0, 1), "good car_factor": Span(0.7, 1.3)}


def _swiss_middle(spread: float) -> FastFit:
    car = Scenario(
        peak_kw=round(118 * exp(spread), 3),
        share=0.93,
        battery_kwh=round(70 * exp(0.8 * spread), 3),
        soc_now=31 - 50 * spread,
        car_exponent=0.015,
    )
    return FastFit(poor=car, middling=car, good=car, unrated=car)


# The middles of least absolute log error at the Swiss site alone, which a fit to all must match.
_SPREADS: dict[Known, float] = {"neither": -0.069, "soc": 0.017, "battery": -0.039, "both": 0.023}
SWISS_FIT = Fit(
    fast={known: _swiss_middle(spread) for known, spread in _SPREADS.items()},
    slow=SlowFit(shares=_SLOW_SHARES, weakest_onboard_kw=6.6),
)
# At these levels, cross-validation finds a middle fitted to all sites worse than that at some post.
KEPT_FROM_SWISS_FIT = ("post, charge", "post, battery, charge", "粗算", "粗算, battery")


def _that_matter(spans: dict[str, Span], level: Level) -> dict[str, Span]:
    idle = ["battery_kwh" if level.battery else "battery_exponent", *["soc_now"] * level.soc]
    return {name: span for name, span in spans.items() if not name.endswith(tuple(idle))}


def _fit_middle(sessions: Sequence[Session], level: Level, kept: Collection[str]) -> Scenario:
    """The one that gains most on the Swiss fit at the post where it gains least."""
    swiss, posts = SWISS_FIT.fast[level.known].middling, by_post(sessions, level)
    if level.name in kept:
        return swiss
    if level.battery:
        posts += by_post(sessions, level._replace(as_reported=True))

    def errors(car: Scenario) -> Column:
        return np.array([middle_error(delivered(post, level, car, "middling"), post.kwh) for post in posts])

    def loss(figures: Figures) -> float:
        ratios = errors(Scenario(**figures)) / to_beat
        return ratios.max() + ratios.mean() / 2

    to_beat = errors(swiss)
    return Scenario(**best_figures(_that_matter(_MIDDLE, level), loss))


def _range_loss(post: Columns, level: Level, fit: FastFit, likely: Column) -> float:
    low = np.minimum(delivered(post, level, fit.poor, "poor"), likely)
    high = np.maximum(delivered(post, level, fit.good, "good"), likely)
    missed_by = np.maximum(low - post.kwh, 0) + np.maximum(post.kwh - high, 0)
    interval_score = (high - low + _MISS_WEIGHT * missed_by).sum() / post.kwh.sum()
    held = ((low.round(1) <= post.kwh.round(1)) & (post.kwh.round(1) <= high.round(1))).mean()
    return float(interval_score + _OFF_TARGET_WEIGHT * (held - np.clip(held, *HELD)) ** 2)


def _fit_ends(sessions: Sequence[Session], level: Level, fit: FastFit, spans: dict[str, Span]) -> FastFit:
    posts = [(post, delivered(post, level, fit.middling, "middling")) for post in by_post(sessions, level)]

    def with_ends(figures: Figures) -> FastFit:
        def moved(end: str, car: Scenario) -> Scenario:
            own = {name.split()[1]: figure for name, figure in figures.items() if name.startswith(end)}
            return car.model_copy(update=own)

        return fit.model_copy(update={"poor": moved("poor", fit.poor), "good": moved("good", fit.good)})

    def loss(figures: Figures) -> float:
        tried = with_ends(figures)
        return sum(_range_loss(post, level, tried, likely) for post, likely in posts) / len(posts)

    return with_ends(best_figures(spans, loss)) if posts else fit


def _fit_fast(sessions: Sequence[Session], level: Level, kept: Collection[str]) -> FastFit:
    unfitted = Scenario(peak_kw=100, share=1)
    middles = FastFit(
        poor=unfitted,
        middling=_fit_middle(sessions, level, kept),
        good=unfitted,
        unrated=_fit_middle(sessions, level.unrated(), kept),
    )
    ranged = _fit_ends(sessions, level, middles, _that_matter(_ENDS, level))
    return _fit_ends(sessions, level._replace(limit=True), ranged, _CAR)


def _fit_slow(sessions: Sequence[Session]) -> SlowFit:
    """The poor end, so that the range holds 8 in 10. A fitted middle is no better than the usual losses."""
    kw = np.array([60 * one.kwh / one.minutes for one in sessions])
    below_good = (kw <= _SLOW_SHARES["good"] * BOULDER_KW).mean()
    weakest = np.quantile(kw, below_good - 0.8) / _SLOW_SHARES["poor"]
    return SlowFit(shares=_SLOW_SHARES, weakest_onboard_kw=round(weakest, 2))


def fit_to(sessions: Sequence[Session], kept: Collection[str] = KEPT_FROM_SWISS_FIT) -> Fit:
    fast, slow = ([one for one in sessions if (one.post == BOULDER) == is_slow] for is_slow in (False, True))
    return Fit(
        fast={level.known: _fit_fast(fast, level, kept) for level in RATED},
        slow=_fit_slow(slow) if slow else SWISS_FIT.slow,
    )
