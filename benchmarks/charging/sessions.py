"""The metered sessions of three sites, and how an estimate is scored against them."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple, Self

from tools import Charge, Estimate
from tools.estimate import estimate
from tools.outlooks import Fit, Known, known_of

SWISS, MOUGINS_50, MOUGINS_150 = FAST_POSTS = ("Swiss 172.5 kW", "Mougins 50 kW", "Mougins 150 kW")
BOULDER = "Boulder AC"
BOULDER_KW = 7  # the data does not state it; its sessions top out there

# Needs are spread around what was delivered, so that half of them were not met.
NEED_SHARES = (0.6, 0.8, 0.95, 1.05, 1.25, 1.6)


class Session(NamedTuple):
    post: str
    post_kw: float
    minutes: float
    kwh: float
    soc_now: float | None = None
    battery_kwh: float | None = None
    reported_battery_kwh: float | None = None
    car_max_kw: float | None = None

    @property
    def dc(self) -> bool:
        return self.post != BOULDER


class Level(NamedTuple):
    """What an estimate is told of a session."""

    name: str
    rated: bool = True
    soc: bool = False
    battery: bool = False
    limit: bool = False
    as_reported: bool = False

    @property
    def known(self) -> Known:
        return known_of(Charge(soc_now=0 if self.soc else None, battery_kwh=1 if self.battery else None))

    @property
    def told(self) -> set[str]:
        """The figures of a scenario that these facts replace."""
        return {name for name, is_told in (("battery_kwh", self.battery), ("soc_now", self.soc)) if is_told}

    def unrated(self) -> Self:
        return self._replace(name=self.name.replace("post", "粗算"), rated=False)

    def battery_of(self, session: Session) -> float | None:
        return session.reported_battery_kwh if self.as_reported else session.battery_kwh

    def suits(self, session: Session) -> bool:
        facts = [
            (self.soc, session.soc_now),
            (self.battery, self.battery_of(session)),
            (self.limit, session.car_max_kw),
        ]
        return all(fact is not None for is_told, fact in facts if is_told)

    def estimate(self, session: Session, fit: Fit) -> Estimate:
        charge = Charge(
            minutes=session.minutes,
            soc_now=session.soc_now if self.soc else None,
            battery_kwh=self.battery_of(session) if self.battery else None,
            car_max_kw=session.car_max_kw if self.limit else None,
        )
        return estimate(charge, session.post_kw if self.rated else None, session.dc, fit)


RATED = (
    Level("post"),
    Level("post, battery", battery=True),
    Level("post, charge", soc=True),
    Level("post, battery, charge", soc=True, battery=True),
)
LEVELS = (
    *RATED,
    Level("post, battery, car's limit", battery=True, limit=True),
    Level("post, battery, charge, car's limit", soc=True, battery=True, limit=True),
    Level("post, charge, battery as the car reported it", soc=True, battery=True, as_reported=True),
    *(level.unrated() for level in RATED),
)


class Scored(NamedTuple):
    estimate: Estimate
    kwh: float


def _rows(path: Path, *columns: str) -> Iterator[list[float | None]]:
    with path.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            yield [float(row[column]) if row[column] else None for column in columns]


def load(folder: Path) -> list[Session]:
    swiss = ("minutes", "kwh", "soc_now", "battery_kwh", "reported_battery_kwh", "car_asked_kw")
    sessions = [Session(SWISS, 172.5, *row) for row in _rows(folder / "sessions.csv", *swiss)]
    mougins = ("post_kw", "minutes", "kwh", "soc_start", "soc_end")
    for kw, minutes, kwh, start, end in _rows(folder / "mougins-fast.csv", *mougins):
        post = MOUGINS_50 if kw == 50 else MOUGINS_150
        sessions.append(Session(post, kw, minutes, kwh, start, battery_kwh=100 * kwh / (end - start)))
    boulder = _rows(folder / "boulder-slow.csv", "minutes", "kwh")
    return sessions + [Session(BOULDER, BOULDER_KW, *row) for row in boulder]


def scored(sessions: Sequence[Session], level: Level, fit: Fit) -> list[Scored]:
    return [Scored(level.estimate(one, fit), one.kwh) for one in sessions if level.suits(one)]


def median_error(results: Sequence[Scored]) -> float:
    return median(abs(estimated.likely_kwh / kwh - 1) for estimated, kwh in results)


def share_held(results: Sequence[Scored]) -> float:
    """To a tenth of a kWh, as estimates are given."""
    return sum(one.low_kwh <= round(kwh, 1) <= one.high_kwh for one, kwh in results) / len(results)


def wrongly_enough(results: Sequence[Scored]) -> float:
    """The share of 够 verdicts that were not met."""
    unmet = [share > 1 for one, kwh in results for share in NEED_SHARES if kwh * share <= one.low_kwh]
    return sum(unmet) / len(unmet)
