"""Opening hours: read into OpenStreetMap's syntax, and judged in the place's time zone."""

import re
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from opening_hours import OpeningHours, ParserError, State  # type: ignore[attr-defined]

from data.text import fold

_DAYS = ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"]
_CHINESE_DAYS = dict(zip("一二三四五六日天", [*_DAYS, "Su"], strict=True))
_WEEK = "(?:周|星期|礼拜)"
_TO = r"\s*(?:[-–—~〜]+|至|到|to)\s*"
_PART_OF_DAY = "次日凌晨|次日|翌日|隔天|凌晨|早上|上午|中午|下午|傍晚|晚上|早|晚"
_TIME = rf"({_PART_OF_DAY})?\s*(\d\d?)(?:[:.点时](\d\d|半)?分?(?::00)?)?\s*([ap]m)?"
_SPAN = re.compile(rf"(?<![\d:]){_TIME}{_TO}{_TIME}(?:\s*\(?(?:次日|\+1)\)?)?")
_REWRITES = [
    (r"全天\s*(?:24\s*小时)?|7\s*[x×*]\s*24\s*(?:小时|h)?|24\s*(?:小时|hours?|hrs?|h\b|/7)", " 00:00~24:00 "),
    (r"工作日|weekdays?", " Mo-Fr "),
    (r"周末|双休日|weekends?", " Sa,Su "),
    (r"每天|每日|全周|daily|every day", " "),
    (r"全年无休|营业时间|营业|开放|午市|晚市|早市|\bopen\b", " "),
    (r"休息|店休|公休|闭店|歇业|closed", " off "),
    (r"\bm-f\b", " Mo-Fr "),
]
_PIECE = re.compile(r"(?P<days>[A-Z][a-z](?:-[A-Z][a-z])?)|(?P<times>\d\d:\d\d~\d\d:\d\d|off)")
# A rule with a comment and no times, as in `Sa "by appointment"`, which the library would take for open.
_ONLY_A_COMMENT = re.compile(r'(^|;|\|\|)((?:(?!open|off|closed|unknown)[^;|"\d])*)"')
_DAY = timedelta(days=1)
_NIGHT_ENDS = timedelta(hours=7)  # hours up to this long after midnight count with the evening before


class Span(NamedTuple):
    opens: datetime
    closes: datetime


def _clock(part: str | None, hour: str, minute: str | None, half: str | None) -> str:
    hours = int(hour)
    if half:
        hours = hours % 12 + (12 if half == "pm" else 0)
    elif (part in ("下午", "傍晚", "晚上", "晚") and hours < 12) or (part == "中午" and hours < 4):
        hours += 12
    elif part in ("晚上", "晚", "凌晨") and hours == 12:
        hours = 0
    return f"{hours:02}:{'30' if minute == '半' else minute or '00'}"


def _span(match: re.Match[str]) -> str:
    opens, closes = _clock(*match.groups()[:4]), _clock(*match.groups()[4:])
    return f" {opens}~{'24:00' if closes == '00:00' else closes} "


def _as_written(text: str) -> str | None:
    """Hours as sheets word them. Any word left over makes the whole unreadable."""
    text = _SPAN.sub(_span, fold(text))
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = re.sub(
        rf"{_WEEK}[一二三四五六日天](?:(?:{_TO}|、)?{_WEEK}?[一二三四五六日天])*",
        lambda days: re.sub(
            "[一二三四五六日天]", lambda day: f" {_CHINESE_DAYS[day[0]]} ", re.sub(_WEEK, "", days[0])
        ),
        text,
    )
    text = re.sub(
        r"\b(mo|tu|we|th|fr|sa|su)(?:n|e|es|d|u|ur|urs|i|t|dnes|tur)?(?:day)?\b", lambda d: d[1].title(), text
    )
    text = re.sub(rf"(?<=[A-Z][a-z]){_TO}(?=[A-Z])", "-", text)
    if re.search(r"[^\s,;:、/&。和及()]", _PIECE.sub("", text)):
        return None
    pieces = [(piece.lastgroup, piece[0].replace("~", "-")) for piece in _PIECE.finditer(text)]
    if pieces and pieces[0][0] == "times" and pieces[-1][0] == "days":
        pieces.reverse()  # "8am-7pm Mo-Fr": each rule ends with its days
    rule, last = "", None
    for sort, piece in pieces:
        rule += ("" if last is None else "," if sort == last else " " if sort == "times" else "; ") + piece
        last = sort
    return "24/7" if rule == "00:00-24:00" else rule if last == "times" else None


@lru_cache(maxsize=4096)
def _parsed(hours: str) -> OpeningHours | None:
    try:
        return OpeningHours(_ONLY_A_COMMENT.sub(r'\1 \2 unknown "', hours), max_interval_days=8)
    except ParserError:
        return None


@lru_cache(maxsize=4096)
def read_hours(text: str) -> str | None:
    """The hours in OpenStreetMap's syntax, or None where they cannot be read."""
    if _parsed(text):
        return text
    rewritten = _as_written(text)
    return rewritten if rewritten and _parsed(rewritten) else None


def local_time(zone: str, now: float) -> datetime:
    return datetime.fromtimestamp(now, ZoneInfo(zone)).replace(tzinfo=None)


def is_open_at(hours: str | None, local: datetime) -> bool | None:
    rules = _parsed(hours) if hours else None
    if rules is None:
        return None
    state = rules.state(local)[0]
    return None if state == State.UNKNOWN else state == State.OPEN


def is_open(hours: str | None, zone: str, now: float) -> bool | None:
    return is_open_at(hours, local_time(zone, now)) if hours else None


def next_change(hours: str | None, local: datetime) -> datetime | None:
    """When it next opens or closes; None where that is not known, or not within a week."""
    rules = _parsed(hours) if hours else None
    change = rules.next_change(local) if rules else None
    return change if change and is_open_at(hours, change) is not None else None


def is_always_open(hours: str | None, zone: str, now: float) -> bool | None:
    """Judged by the week to come."""
    rules = _parsed(hours) if hours else None
    if rules is None:
        return None
    local = local_time(zone, now)
    states = {state for _, _, state, _ in rules.intervals(local, local + timedelta(days=7))}
    if State.CLOSED in states:
        return False
    return None if State.UNKNOWN in states else True


def spans_on(hours: str | None, day: date) -> list[Span] | None:
    """The stretches that start on a day; the last may end in the night after. None where they are unknown."""
    rules = _parsed(hours) if hours else None
    if rules is None:
        return None
    midnight = datetime.combine(day, time())
    next_midnight = midnight + _DAY
    spans = []
    for start, end, state, _ in rules.intervals(midnight - _DAY, next_midnight + _DAY):
        is_last_nights = start < midnight and end <= midnight + _NIGHT_ENDS
        if state == State.CLOSED or start >= next_midnight or is_last_nights:
            continue
        if state == State.UNKNOWN:
            return None
        spans.append(Span(max(start, midnight), end if end <= next_midnight + _NIGHT_ENDS else next_midnight))
    return spans
