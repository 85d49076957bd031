"""A poor, a middling and a good session, for what is known of a car and a post.

About 8 sessions in 10 lie between the outer two. `benchmarks/charging` fits `outlooks.toml` to metered
sessions. The constants here are not fitted.
"""

import tomllib
from importlib.resources import files
from math import inf
from typing import Literal, NamedTuple

from pydantic import BaseModel

from data.model import MOST_AC_KW
from tools.curve import Curve, Shape
from tools.schemas import Charge

Outlook = Literal["poor", "middling", "good"]
Known = Literal["neither", "soc", "battery", "both"]

TYPICAL_BATTERY_KWH = 70
TYPICAL_SOC = 31
TYPICAL_CAR_KW = 170
HIGHEST_LASTING_KW = 200  # cars that claim more take no more for long
USUAL_AC_KW = 22  # a power above it is taken to be fast

# What a post of unknown power may be.
UNRATED_FAST_KW: dict[Outlook, float] = {"poor": 40, "middling": 60, "good": 150}
UNRATED_SLOW_KW: dict[Outlook, float] = {"poor": 3.7, "middling": 7, "good": 11}

_AC_SHAPE = Shape(knee=0.92, end=0.35, delay_minutes=0)
_ONBOARD_KW: dict[Outlook, float] = {"poor": 6.6, "middling": 11, "good": MOST_AC_KW}
# A battery's size and its charge, for a slow post; the metered slow sessions state neither.
_AC_BATTERY_KWH: dict[Outlook, float] = {"poor": 50, "middling": 66, "good": 84}
_AC_SOC: dict[Outlook, float] = {"poor": 50, "middling": 35, "good": 20}
_SMALL_BATTERY_KWH = 30  # the weakest chargers are in hybrids and city cars


class Scenario(BaseModel, frozen=True):
    """One car at a fast post. What is known of the real car replaces its battery and its charge."""

    peak_kw: float
    share: float  # of the post's power, or the car's limit, that is delivered
    battery_kwh: float = TYPICAL_BATTERY_KWH
    soc_now: float = TYPICAL_SOC
    # Unless a fit says otherwise, the next four are those that suit the Swiss site.
    knee: float = 0.3
    end: float = 0.1475
    delay_minutes: float = 1.625
    # Where the battery is known, the peak is multiplied by (its size ÷ typical) ^ exponent.
    battery_exponent: float = 0.65
    # Where the car's limit is known, by factor × (limit ÷ typical) ^ exponent.
    car_factor: float = 1
    car_exponent: float = 0

    @property
    def shape(self) -> Shape:
        return Shape(self.knee, self.end, self.delay_minutes)


class SlowFit(BaseModel, frozen=True):
    shares: dict[Outlook, float]
    weakest_onboard_kw: float


class Fit(BaseModel, frozen=True):
    fast: dict[Known, dict[Outlook, Scenario]]
    slow: SlowFit


FITTED = Fit(**tomllib.loads(files("tools").joinpath("outlooks.toml").read_text("utf-8")))


class Post(NamedTuple):
    rated_kw: float | None
    dc: bool

    def kw(self, outlook: Outlook) -> float:
        return self.rated_kw or (UNRATED_FAST_KW if self.dc else UNRATED_SLOW_KW)[outlook]


def post_of(kw: float | None, dc: bool | None) -> Post:
    """An unknown current follows from the power, and is fast where that is unknown too."""
    return Post(kw, (kw is None or kw > USUAL_AC_KW) if dc is None else dc)


def known_of(charge: Charge) -> Known:
    battery, soc = charge.battery_kwh is not None, charge.soc_now is not None
    return "both" if battery and soc else "battery" if battery else "soc" if soc else "neither"


def car_limit(charge: Charge, dc: bool) -> float | None:
    return charge.car_max_kw if dc else charge.car_max_ac_kw or charge.car_max_kw


def _peak_kw(charge: Charge, scenario: Scenario) -> float:
    size = (charge.battery_kwh or TYPICAL_BATTERY_KWH) / TYPICAL_BATTERY_KWH
    peak: float = scenario.peak_kw * size**scenario.battery_exponent
    if charge.car_max_kw:
        claim = min(charge.car_max_kw, HIGHEST_LASTING_KW) / TYPICAL_CAR_KW
        peak *= scenario.car_factor * claim**scenario.car_exponent
    return peak


def _slow_kw(charge: Charge, post: Post, outlook: Outlook, fit: SlowFit) -> float:
    onboard = car_limit(charge, dc=False)
    if onboard is None or onboard > MOST_AC_KW:
        may_be_weak = outlook == "poor" and (charge.battery_kwh or 0) <= _SMALL_BATTERY_KWH
        onboard = fit.weakest_onboard_kw if may_be_weak else _ONBOARD_KW[outlook]
    return min(post.kw(outlook), onboard) * fit.shares[outlook]


def _battery_and_soc(charge: Charge, usual_kwh: float, usual_percent: float) -> tuple[float, float]:
    percent = usual_percent if charge.soc_now is None else charge.soc_now
    return charge.battery_kwh or usual_kwh, percent / 100


def session(charge: Charge, post: Post, outlook: Outlook, fit: Fit = FITTED) -> Curve:
    if not post.dc:
        battery, soc = _battery_and_soc(charge, _AC_BATTERY_KWH[outlook], _AC_SOC[outlook])
        kw = _slow_kw(charge, post, outlook, fit.slow)
        return Curve.tapering(battery, soc, kw, kw, _AC_SHAPE)
    scenario = fit.fast[known_of(charge)][outlook]
    battery, soc = _battery_and_soc(charge, scenario.battery_kwh, scenario.soc_now)
    offered = min(post.kw(outlook), charge.car_max_kw or inf) * scenario.share
    return Curve.tapering(battery, soc, offered, _peak_kw(charge, scenario), scenario.shape)
