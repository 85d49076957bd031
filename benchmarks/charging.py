"""Fit the charging curve to metered sessions, and score it by cross-validation.

python -m benchmarks.charging SESSIONS.csv [--write]
"""

import argparse
import csv
import random
from collections.abc import Callable
from dataclasses import asdict, replace
from math import log
from pathlib import Path
from statistics import median

from tools.curve import Fit, curve
from tools.estimate import estimate
from tools.schemas import Charge

POST_KW = 172.5
FOLDS = 5
WIDEST = 1.2
Session = dict[str, float | None]
FACTS = {
    "neither": {},
    "soc": {"soc_now": "soc_now"},
    "battery": {"battery_kwh": "battery_kwh"},
    "both": {"soc_now": "soc_now", "battery_kwh": "battery_kwh"},
}
WITH_CAR = FACTS["both"] | {"car_max_kw": "car_asked_kw"}
LEVELS = {
    "power unknown (60 kW assumed)": (None, FACTS["neither"]),
    "post": (POST_KW, FACTS["neither"]),
    "post, battery": (POST_KW, FACTS["battery"]),
    "post, starting charge": (POST_KW, FACTS["soc"]),
    "post, battery, starting charge": (POST_KW, FACTS["both"]),
    "the same, and the car's limit": (POST_KW, WITH_CAR),
    "post, charge, battery as the car reported it": (
        POST_KW,
        {"soc_now": "soc_now", "battery_kwh": "reported_battery_kwh"},
    ),
}
# Needs are spread around what was delivered, so that half of them were not met.
NEED_SHARES = (0.6, 0.8, 0.95, 1.05, 1.25, 1.6)


def load(path: Path) -> list[Session]:
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    names = ("minutes", "kwh", "soc_now", "battery_kwh", "reported_battery_kwh", "car_asked_kw")
    return [{name: float(row[name]) if row[name] else None for name in names} for row in rows]


def cases(sessions: list[Session], facts: dict[str, str]) -> list[tuple[Charge, float]]:
    usable = [s for s in sessions if all(s[column] is not None for column in facts.values())]
    return [(Charge(minutes=s["minutes"], **{k: s[c] for k, c in facts.items()}), s["kwh"]) for s in usable]


def delivered(charge: Charge, fit: Fit) -> float:
    return curve(charge, POST_KW, True, False, 1, fit).kwh_after(charge.minutes)


def descend(fit: Fit, steps: dict[str, float], known: list[tuple[Charge, float]]) -> Fit:
    """Coordinate descent on the mean absolute log error."""

    def loss(trial: Fit) -> float:
        return sum(abs(log(max(delivered(charge, trial), 0.01) / kwh)) for charge, kwh in known)

    best = loss(fit)
    for scale in (1, 0.5, 0.25, 0.1, 0.05):
        improved = True
        while improved:
            improved = False
            for name, step in steps.items():
                for move in (step * scale, -step * scale):
                    trial = replace(fit, **{name: round(getattr(fit, name) + move, 4)})
                    if trial.end > 0.02 and (error := loss(trial)) < best:
                        fit, best, improved = trial, error, True
    return fit


def share_below(spread: float, fit: Fit, level: str, known: list[tuple[Charge, float]]) -> float:
    trial = replace(fit, spreads={level: [spread] * 3})
    return sum(kwh <= delivered(charge, trial) for charge, kwh in known) / len(known)


def spread_for(share: float, fit: Fit, level: str, known: list[tuple[Charge, float]]) -> float:
    low, high = -WIDEST, WIDEST
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (middle, high) if share_below(middle, fit, level, known) < share else (low, middle)
    return round(middle, 3)


def spreads_for(fit: Fit, level: str, known: list[tuple[Charge, float]]) -> list[float]:
    """The narrowest range that holds 80% of the sessions.

    It is not always the middle 80%: a session that fills the battery is metered above the battery's
    room, where no estimate may go, and so counts as a miss at any spread.
    """

    def width(ends: tuple[float, float]) -> float:
        low, high = (replace(fit, spreads={level: [spread] * 3}) for spread in ends)
        return sum((delivered(charge, high) - delivered(charge, low)) / kwh for charge, kwh in known)

    reachable = share_below(WIDEST, fit, level, known)
    shares = [below for below in (0.02, 0.03, 0.04, 0.05, 0.07, 0.1) if below + 0.8 <= reachable]
    ranges = [(spread_for(s, fit, level, known), spread_for(s + 0.8, fit, level, known)) for s in shares]
    low, high = min(ranges, key=width)
    return [low, spread_for(0.5, fit, level, known), high]


def fit_to(sessions: list[Session]) -> Fit:
    fit = Fit(100, 0.5, 0, 0.4, 0.2, 1, {level: [0.0] * 3 for level in FACTS})
    steps = {"peak_kw": 10, "battery_exponent": 0.1, "knee": 0.1, "end": 0.05, "delay_minutes": 0.5}
    fit = descend(fit, steps, cases(sessions, FACTS["both"]))
    fit = descend(fit, {"car_exponent": 0.1}, cases(sessions, WITH_CAR))
    spreads = {level: spreads_for(fit, level, cases(sessions, facts)) for level, facts in FACTS.items()}
    return replace(fit, spreads=spreads)


def row(name: str, results: list[tuple[float, float, float, float]], ranged: bool) -> str:
    """Results are (low, likely, high, metered). 够 is said where the need is at most `low`."""
    error = median(abs(likely / kwh - 1) for _, likely, _, kwh in results)
    held = sum(low <= kwh <= high for low, _, high, kwh in results) / len(results)
    said = [share > 1 for low, _, _, kwh in results for share in NEED_SHARES if kwh * share <= low]
    coverage = f"{held:.0%}" if ranged else "–"
    return f"| {name} | {len(results)} | {error:.1%} | {coverage} | {sum(said) / len(said):.1%} |"


def report(sessions: list[Session]) -> None:
    shuffled = random.Random(1).sample(sessions, len(sessions))
    folds = [shuffled[i::FOLDS] for i in range(FOLDS)]
    fits = [fit_to([s for other in folds if other is not fold for s in other]) for fold in folds]
    print("| known | sessions | median error | range holds | 够 said wrongly |\n|---|---|---|---|---|")
    rules: dict[str, Callable[[float], float]] = {
        "power × time": lambda m: POST_KW * m / 60,
        "1 kWh a minute": float,
    }
    for name, rule in rules.items():
        print(row(f"baseline: {name}", [(*[rule(s["minutes"])] * 3, s["kwh"]) for s in sessions], False))
    for name, (post, facts) in LEVELS.items():
        estimates = [
            (estimate(charge, post, True, fit), kwh)
            for fold, fit in zip(folds, fits, strict=True)
            for charge, kwh in cases(fold, facts)
        ]
        print(row(name, [(e.low_kwh, e.likely_kwh, e.high_kwh, kwh) for e, kwh in estimates], True))


def write(fit: Fit) -> None:
    values = asdict(fit)
    spreads = values.pop("spreads")
    lines = ["# Written by `python -m benchmarks.charging SESSIONS.csv --write`."]
    lines += (
        [f"{k} = {v}" for k, v in values.items()]
        + ["", "[spreads]"]
        + [f"{k} = {v}" for k, v in spreads.items()]
    )
    (Path(__file__).parent.parent / "tools" / "curve.toml").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sessions", type=Path)
    parser.add_argument("--write", action="store_true", help="fit on every session, and save the result")
    arguments = parser.parse_args()
    if arguments.write:
        write(fit_to(load(arguments.sessions)))
    report(load(arguments.sessions))
