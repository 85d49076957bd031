"""The one scanner for a number with its unit: 一个半小时, 八十到一百五, 百分之八十, a mile and a half."""

import re
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

from bot.language import numerals
from bot.language.lexicon import lexicon
from bot.language.numerals import number_at

STARTS = numerals.STARTS | set("半¥$€£")
_PREFIX = re.compile(r"(?P<percent>百分之)|(?:hk|nt|us)?[¥$€£] ?")
_RANGE = re.compile(r" ?(?:[-–—~〜]{1,2}|到|至|to |or )[ ¥$€£]{0,2}")
_AND = re.compile(r" and [¥$€£]?")
_HALF = re.compile(r"半(?![个小])| and a half\b")
_JOIN = re.compile(r" ?(?:零|又|and )?")
_ONE = re.compile(r"an?(?= )|半")


class Quantity(NamedTuple):
    value: float  # the upper end of a range
    unit: str | None
    low: float | None = None
    plus: bool = False  # 4+ stars
    unit_word: str = ""


@cache
def _unit() -> re.Pattern[str]:
    units = sorted(lexicon().units, key=len, reverse=True)
    # A unit must not eat into the next word: 5 mins is not 5 m, and 60度电池 holds no 度电.
    guards = dict.fromkeys(ascii_lowercase, "(?![a-z])") | {
        "电": "(?![池量车])",
        "点": "(?![心点])",
        "人": "(?!均)",
    }
    names = "|".join(re.escape(unit) + guards.get(unit[-1], "") for unit in units)
    return re.compile(rf"(?P<plus>\+)?[ -]?[多来余]?(?P<half>个?半|and a half )?(?:个多?)??(?P<unit>{names})")


def _with_unit(text: str, value: float, end: int) -> tuple[Quantity, int]:
    match = _unit().match(text, end)
    if match is None:
        plus = text.startswith("+", end)
        return Quantity(value, None, plus=plus), end + (plus or text[end : end + 1] == "多")
    size, unit = lexicon().units[match["unit"]]
    value, end = (value + 0.5 * bool(match["half"])) * size, match.end()
    if unit != "count" and (half := _HALF.match(text, end)):
        value, end = value + size / 2, half.end()
    elif rest := number_at(text, (_JOIN.match(text, end) or match).end()):
        smaller = _unit().match(text, rest[1])
        small_size, small_unit = lexicon().units[smaller["unit"]] if smaller else (None, None)
        if (
            (size, unit) == (60, "min")
            and smaller
            and small_unit in ("min", "score")
            and (small_size or 60) < 60
        ):
            value, end = value + rest[0] * (small_size or 1), smaller.end()  # 一小时二十分
        elif (
            (size, unit) == (60, "min")
            and not smaller
            and rest[0] < 60
            and rest[1] - end <= 3
            and rest[0] >= 5
        ):
            value, end = value + rest[0], rest[1]  # 1h30
        elif (
            match["unit"] in ("成", "分", "公里") and not smaller and rest[1] == end + 1 and 1 < rest[0] < 10
        ):
            value, end = value + rest[0] * size / 10, rest[1]  # 八成五
    plus = bool(match["plus"]) or text.startswith("+", end)
    return Quantity(round(value, 6), unit, None, plus, match["unit"]), end + text.startswith("+", end)


def _single(text: str, start: int) -> tuple[Quantity, int] | None:
    prefix = _PREFIX.match(text, start)
    if number := number_at(text, prefix.end() if prefix else start):
        quantity, end = _with_unit(text, *number)
        if prefix and prefix["percent"]:
            return Quantity(number[0], "percent"), number[1]
        return (quantity._replace(unit="money") if prefix and not quantity.unit else quantity), end
    if one := _ONE.match(text, start):  # 半小时, an hour
        quantity, end = _with_unit(text, 0.5 if one[0] == "半" else 1, one.end())
        return (quantity, end) if quantity.unit in ("m", "min") else None
    return None


def quantity_at(text: str, start: int) -> tuple[Quantity, int] | None:
    found = _single(text, start)
    if found is None:
        return None
    first, end = found
    joint = _RANGE.match(text, end) or (text.endswith("between ", 0, start) and _AND.match(text, end))
    if joint and (other := _single(text, joint.end())):
        second = other[0]
        scale = lexicon().units[second.unit_word].size if second.unit_word and not first.unit else 1
        if first.unit in (None, second.unit or first.unit) and first.value * scale < second.value:
            return second._replace(low=first.value * scale, unit=second.unit or first.unit), other[1]
    return found
