"""A time as people say it, and the moment that it stands for."""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from typing import NamedTuple

from bot.language.meanings import DayPart


class _Hours(NamedTuple):
    first: float
    usual: float
    last: float


_PARTS = {
    DayPart.SMALL_HOURS: _Hours(0, 2, 5),
    DayPart.MORNING: _Hours(5, 8, 11),
    DayPart.NOON: _Hours(11, 12, 14),
    DayPart.AFTERNOON: _Hours(13, 15, 17),
    DayPart.EVENING: _Hours(17, 18.5, 24),
    DayPart.LATE: _Hours(22, 23, 28),
}
_NIGHT = (DayPart.EVENING, DayPart.LATE)
NOON = 12
_FIRST_MORNING_HOUR = 7  # with only a day to go by, "at 6" is in the evening and "at 7" in the morning


def _minutes_after(now: datetime, minutes: float) -> datetime:
    """On the wall clock, which may be put forward or back meanwhile."""
    if now.tzinfo is None:
        return now + timedelta(minutes=minutes)
    return datetime.fromtimestamp(now.timestamp() + 60 * minutes, now.tzinfo).replace(tzinfo=None)


@dataclass(frozen=True)
class When:
    days: int | None = None  # from today
    weekday: int | None = None  # Monday is 0
    weeks: int | None = None  # from this one
    part: DayPart | None = None
    hour: float | None = None
    hour_is_exact: bool = False  # 7 pm and 19:00 are; 七点 is not
    in_minutes: float | None = None  # from now

    @property
    def has_hour(self) -> bool:
        return self.hour is not None or self.in_minutes is not None

    def _days_from(self, now: datetime) -> int | None:
        if self.weekday is None:
            return self.days
        ahead = self.weekday - now.weekday()
        return ahead % 7 if self.weeks is None else ahead + 7 * self.weeks

    def _possible_hours(self, *, day_named: bool, usual: float) -> list[float]:
        """Counted from the midnight that starts the day, so that one at night is 25."""
        hour, part = self.hour, self.part
        if hour is None:
            return [_PARTS[part].usual if part else usual]
        if part in _NIGHT and hour < _PARTS[DayPart.SMALL_HOURS].last:
            return [hour + 24]
        if self.hour_is_exact or hour >= NOON + 1 or hour < 1:
            return [hour]
        if part:
            readings = (hour % NOON, hour % NOON + NOON, hour % NOON + 24)
            return [min(readings, key=lambda reading: abs(reading - _PARTS[part].usual))]
        if day_named:
            return [hour if hour >= _FIRST_MORNING_HOUR else hour + NOON]
        return [hour % NOON, hour % NOON + NOON]

    def following(self, earlier: "When | None") -> "When":
        """After 周六几点开门, 晚上九点呢 is still of that Saturday."""
        if earlier is None or self.days is not None or self.weekday is not None:
            return self
        return replace(self, days=earlier.days, weekday=earlier.weekday, weeks=earlier.weeks)

    def _day_kept(self, now: datetime, in_force: str | None) -> int | None:
        """With no day of its own it is on that of the time in force, if that is a later one."""
        if in_force is None or self._days_from(now) is not None:
            return None
        night_ends = timedelta(hours=_PARTS[DayPart.SMALL_HOURS].last - 1)
        return max(0, ((datetime.fromisoformat(in_force) - night_ends).date() - now.date()).days) or None

    def _is_tonight(self, now: datetime) -> bool:
        """Said after midnight, of the night that has not yet ended."""
        return self.days == 0 and self.part is DayPart.EVENING and now.hour < _PARTS[DayPart.SMALL_HOURS].last

    def is_now(self, now: datetime, in_force: str | None = None) -> bool:
        """Whether it names only today, or the part of the day that it now is."""
        if self.has_hour or self._days_from(now) or self._day_kept(now, in_force):
            return False
        if self.part is None:
            return True
        first, _, last = _PARTS[DayPart.LATE if self._is_tonight(now) else self.part]
        return first <= now.hour < last or now.hour + 24 < last

    def next_after(self, now: datetime, in_force: str | None = None) -> str:
        """The next such time, local, as `YYYY-MM-DDTHH:MM`. `in_force` supplies the hour or the day."""
        if self.in_minutes is not None:
            return _minutes_after(now, self.in_minutes).isoformat(timespec="minutes")
        earlier = datetime.fromisoformat(in_force) if in_force else None
        usual = earlier.hour + earlier.minute / 60 if earlier else NOON
        kept = self._day_kept(now, in_force)
        days = kept or self._days_from(now)
        midnight = datetime.combine(now.date(), time()) + timedelta(days=days or 0)
        if not days and self.weekday is None:
            midnight -= timedelta(days=1)  # in the small hours, tonight began yesterday
        hours = self._possible_hours(day_named=bool(days), usual=usual)
        is_loose = self.part is None and not self.hour_is_exact
        if kept and is_loose and self.hour is not None and self.hour <= NOON:
            hours = [min(self.hour % NOON, self.hour % NOON + NOON, key=lambda hour: abs(hour - usual))]
        elif kept and self.part is DayPart.SMALL_HOURS and usual >= _PARTS[DayPart.EVENING].first:
            hours = [hour + 24 for hour in hours]
        period = timedelta(days=1 if self.weekday is None else 7)
        moments = []
        for hour in hours:
            moment = midnight + timedelta(minutes=round(hour * 60))
            while moment < now.replace(second=0, microsecond=0, tzinfo=None):
                moment += period
            moments.append(moment)
        return min(moments).isoformat(timespec="minutes")
