"""The search for the best figures, and the error that it lowers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import differential_evolution

from benchmarks.charging.arrays import Column

Figures = dict[str, float]


class Span(NamedTuple):
    least: float
    most: float


def best_figures(spans: dict[str, Span], loss: Callable[[Figures], float]) -> Figures:
    """By differential evolution, seeded: a median has no gradient, and many dips."""
    best = differential_evolution(
        lambda tried: loss(dict(zip(spans, tried, strict=True))),
        list(spans.values()),
        maxiter=100,
        popsize=8,
        tol=0,
        polish=False,
        rng=1,
    )
    return {name: round(float(figure), 3) for name, figure in zip(spans, best.x, strict=True)}


def middle_error(likely: Column, kwh: Column) -> float:
    """The mean of the middle fifth of the relative errors: a median that is steady enough to lower."""
    errors = np.sort(abs(likely / kwh - 1))
    return float(errors[int(0.4 * len(errors)) : int(0.6 * len(errors))].mean())
