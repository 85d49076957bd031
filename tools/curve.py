"""How a car takes charge: a flat stretch, then a straight fall in power as the battery fills."""

from math import exp, inf, log
from typing import NamedTuple, Self


class Shape(NamedTuple):
    knee: float  # the charge, 0 to 1, up to which a car takes its peak
    end: float  # the share of its peak that it takes when full
    delay_minutes: float


class Curve(NamedTuple):
    battery: float
    soc: float  # 0 to 1
    flat_kw: float
    corner: float  # where the power starts to fall
    fall: float  # kW lost over the whole of the battery
    delay_minutes: float

    @classmethod
    def tapering(cls, battery: float, soc: float, offered_kw: float, peak_kw: float, shape: Shape) -> Self:
        """A car that could take its peak, where less may be offered."""
        fall, flat = peak_kw * (1 - shape.end) / (1 - shape.knee), min(offered_kw, peak_kw)
        return cls(battery, soc, flat, shape.knee + (peak_kw - flat) / fall, fall, shape.delay_minutes)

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

    def minutes_for(self, kwh: float) -> float:
        """Infinite where the battery has no room for that much."""
        if kwh > self.room + 1e-9:
            return inf
        flat_kwh = max(0.0, self.corner - self.soc) * self.battery
        hours = min(kwh, flat_kwh) / self.flat_kw
        if kwh > flat_kwh:
            hours -= log(1 - (kwh - flat_kwh) / self._tail_kwh()) * self.battery / self.fall
        return hours * 60 + self.delay_minutes if kwh else 0.0

    def _tail_kwh(self) -> float:
        """What the falling stretch would add if it ran down to no power at all."""
        return (self.flat_kw / self.fall - max(0.0, self.soc - self.corner)) * self.battery
