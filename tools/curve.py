"""How a car takes charge: a flat stretch, then a straight fall in power as the battery fills.

`benchmarks/charging.py` fits `curve.toml` to metered sessions. The constants here are the part that
those sessions cannot check: they hold no slow post and no weak one.
"""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from math import exp, log
from typing import Literal, NamedTuple

from tools.schemas import Charge

Outlook = Literal[0, 1, 2]  # a poor session, a middling one, a good one: 80% lie between the outer two

TYPICAL_BATTERY_KWH = 70
TYPICAL_SOC = 31
MOST_AC_KW = 22
_AFTER_LOSSES = {True: (0.82, 0.93, 0.99), False: (0.82, 0.9, 0.96)}
_ONBOARD_KW = (6.6, 11.0, 44.0)
_ASSUMED_POST_SHARE = (0.55, 1.0, 1.0)  # an unrated post may be weaker than assumed
_AC_KNEE, _AC_END = 0.92, 0.35


@dataclass(frozen=True)
class Fit:
    peak_kw: float
    battery_exponent: float
    car_exponent: float
    knee: float
    end: float
    delay_minutes: float
    # By what is known of the car: how far each outlook lies from the typical one.
    spreads: dict[str, list[float]]


FITTED = Fit(**tomllib.loads(files("tools").joinpath("curve.toml").read_text("utf-8")))


def known_of(charge: Charge) -> str:
    battery, soc = charge.battery_kwh is not None, charge.soc_now is not None
    return "both" if battery and soc else "battery" if battery else "soc" if soc else "neither"


class Curve(NamedTuple):
    battery: float
    soc: float  # 0 to 1
    flat_kw: float
    corner: float  # where the power starts to fall
    fall: float  # kW lost over the whole of the battery
    delay_minutes: float

    @property
    def room(self) -> float:
        return self.battery * (1 - self.soc)

    def kwh_after(self, minutes: float) -> float:
        hours = max(0.0, minutes - self.delay_minutes) / 60
        flat_hours = max(0.0, self.corner - self.soc) * self.battery / self.flat_kw
        energy = min(hours, flat_hours) * self.flat_kw
        if hours > flat_hours:
            energy += self._tail_kwh() * (1 - exp(-self.fall * (hours - flat_hours) / self.battery))
        return min(energy, self.room)

    def minutes_for(self, kwh: float) -> float | None:
        """None where the battery has no room for that much."""
        if kwh > self.room + 1e-9:
            return None
        flat_kwh = max(0.0, self.corner - self.soc) * self.battery
        hours = min(kwh, flat_kwh) / self.flat_kw
        if kwh > flat_kwh:
            hours -= log(1 - (kwh - flat_kwh) / self._tail_kwh()) * self.battery / self.fall
        return hours * 60 + self.delay_minutes if kwh else 0.0

    def _tail_kwh(self) -> float:
        """What the falling stretch would add if it ran down to no power at all."""
        return (self.flat_kw / self.fall - max(0.0, self.soc - self.corner)) * self.battery


def car_limit(charge: Charge, dc: bool) -> float | None:
    return charge.car_max_kw if dc else charge.car_max_ac_kw or charge.car_max_kw


def curve(
    charge: Charge, post_kw: float, dc: bool, rough: bool, outlook: Outlook, fit: Fit = FITTED
) -> Curve:
    spread = fit.spreads[known_of(charge)][outlook]
    battery = charge.battery_kwh or TYPICAL_BATTERY_KWH * exp(0.8 * spread)
    soc = (max(0.0, TYPICAL_SOC - 50 * spread) if charge.soc_now is None else charge.soc_now) / 100
    limit = car_limit(charge, dc)
    if not dc and (limit is None or limit > 2 * MOST_AC_KW):
        limit = _ONBOARD_KW[outlook]
    offered = post_kw * (_ASSUMED_POST_SHARE[outlook] if rough else 1)
    cap = min(offered, limit or offered) * _AFTER_LOSSES[dc][outlook]
    if not dc:
        return Curve(battery, soc, cap, _AC_KNEE, cap * (1 - _AC_END) / (1 - _AC_KNEE), 0)
    size = (charge.battery_kwh or TYPICAL_BATTERY_KWH) / TYPICAL_BATTERY_KWH
    peak = fit.peak_kw * size**fit.battery_exponent * exp(spread)
    if limit:
        peak *= (min(limit, 200) / 170) ** fit.car_exponent  # cars that claim more take no more for long
    fall, flat = peak * (1 - fit.end) / (1 - fit.knee), min(cap, peak)
    return Curve(battery, soc, flat, fit.knee + (peak - flat) / fall, fall, fit.delay_minutes)
