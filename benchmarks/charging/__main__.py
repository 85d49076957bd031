"""Fit the outlooks to metered sessions, and score them on sessions that the fit has not seen.

python -m benchmarks.charging FOLDER [--write] [--refit-all]
"""

import argparse
import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import tomli_w

from benchmarks.charging.fitting import EVERY_LEVEL, REFITTED, SWISS_FIT, fit_to
from benchmarks.charging.sessions import (
    BOULDER,
    FAST_POSTS,
    LEVELS,
    SWISS,
    Level,
    Scored,
    Session,
    load,
    median_error,
    scored,
    share_held,
    wrongly_enough,
)
from benchmarks.charging.simple import simple_errors
from tools.outlooks import Fit, Known

FOLDS = 5


class Trial(NamedTuple):
    taught: list[Session]
    tried: list[Session]
    fit: Fit


def folds(sessions: list[Session], refitted: Sequence[Known]) -> list[Trial]:
    shuffled, trials = random.Random(1).sample(sessions, len(sessions)), []
    for fold in range(FOLDS):
        taught = [one for number, one in enumerate(shuffled) if number % FOLDS != fold]
        trials.append(Trial(taught, shuffled[fold::FOLDS], fit_to(taught, refitted)))
    return trials


def other_sites(sessions: list[Session]) -> list[Trial]:
    swiss = [one for one in sessions if one.post == SWISS]
    mougins = [one for one in sessions if one.post not in (SWISS, BOULDER)]
    return [
        Trial(one, other, fit_to(one, EVERY_LEVEL)) for one, other in ((swiss, mougins), (mougins, swiss))
    ]


def _at(post: str, level: Level, sessions: list[Session]) -> list[Session]:
    return [one for one in sessions if one.post == post and level.suits(one)]


def _results(trials: list[Trial], post: str, level: Level, fit: Fit | None = None) -> list[Scored]:
    return [one for trial in trials for one in scored(_at(post, level, trial.tried), level, fit or trial.fit)]


def _simple_error(trials: list[Trial], post: str, level: Level) -> float:
    errors = []
    for trial in trials:
        if tried := _at(post, level, trial.tried):
            same_current = [one for one in trial.taught if one.dc == tried[0].dc]
            errors += simple_errors(same_current, tried, level)
    return median(errors)


def errors_cell(trials: list[Trial], post: str, level: Level) -> str:
    ours, swiss = (median_error(_results(trials, post, level, fit)) for fit in (None, SWISS_FIT))
    return f"**{100 * ours:.1f}** / {100 * swiss:.1f} / {100 * _simple_error(trials, post, level):.1f}"


def range_cell(trials: list[Trial], post: str, level: Level) -> str:
    results = _results(trials, post, level)
    width = median((one.high_kwh - one.low_kwh) / kwh for one, kwh in results)
    return f"**{100 * share_held(results):.0f}** / {100 * width:.0f} / {100 * wrongly_enough(results):.0f}"


def other_site_cell(trials: list[Trial], post: str, level: Level) -> str:
    results, simple = _results(trials, post, level), _simple_error(trials, post, level)
    return f"**{100 * median_error(results):.1f}** / {100 * simple:.1f} / {100 * share_held(results):.0f}"


def table(
    sessions: list[Session], posts: Sequence[str], levels: Sequence[Level], cell: Callable[[str, Level], str]
) -> None:
    print(f"\n| known | {' | '.join(posts)} |\n|---{'|---' * len(posts)}|")
    for level in levels:
        cells = (cell(post, level) if _at(post, level, sessions) else "–" for post in posts)
        print(f"| {level.name} | {' | '.join(cells)} |", flush=True)


def report(sessions: list[Session], refitted: Sequence[Known]) -> None:
    posts, trials = (*FAST_POSTS, BOULDER), folds(sessions, refitted)
    print("Cross-validated median error, in %: ours / the Swiss fit / the simple rule")
    table(sessions, posts, LEVELS, partial(errors_cell, trials))
    print("\nCross-validated, in %: the range holds / its median width / 够 said wrongly")
    table(sessions, posts, LEVELS, partial(range_cell, trials))
    print("\nFitted at the other fast site, in %: median error / the simple rule's / the range holds")
    at_both = [level for level in LEVELS if not level.limit]
    table(sessions, FAST_POSTS, at_both, partial(other_site_cell, other_sites(sessions)))


def write(fit: Fit) -> None:
    figures = tomli_w.dumps(fit.model_dump(mode="json", exclude_defaults=True))
    heading = "# Written by `python -m benchmarks.charging FOLDER --write`.\n"
    (Path(__file__).parents[2] / "tools" / "outlooks.toml").write_text(heading + figures, "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with sessions.csv, mougins-fast.csv and boulder-slow.csv")
    parser.add_argument("--write", action="store_true", help="fit to every session, and save the result")
    parser.add_argument("--refit-all", action="store_true", help="fit the middle at every level of knowledge")
    arguments = parser.parse_args()
    sessions, levels = load(arguments.folder), EVERY_LEVEL if arguments.refit_all else REFITTED
    if arguments.write:
        write(fit_to(sessions, levels))
    report(sessions, levels)
