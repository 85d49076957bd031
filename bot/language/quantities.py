"""The one scanner for a number with its unit: 一个半小时, 八十到一百五, 百分之八十, a mile and a half."""

import re
from functools import cache
from string import ascii_lowercase

from bot.language import numerals
from bot.language.lexicon import lexicon
from bot.language.numerals import number_at
from bot.language.tokens import Quantity

# The units that the scanner treats specially; the grammar's `units` tables have them all.
METRES, MINUTES, MONEY, PEOPLE, PERCENT, CLOCK = "METRES", "MINUTES", "MONEY", "PEOPLE", "PERCENT", "CLOCK"

STARTS = numerals.STARTS | set("半¥$€£")
_PREFIX = re.compile(r"(?P<percent>百分之)|(?:hk|nt|us)?[¥$€£] ?")
_RANGE = re.compile(r" ?(?:[-–—~〜]{1,2}|到|至|to |or )[ ¥$€£]{0,2}")
_AND = re.compile(r" and [¥$€£]?")
_HALF = re.compile(r"半(?![个小])| and a half\b")
_JOIN = re.compile(r" ?(?:零|又|and )?")
_SPLITTABLE = ("成", "分", "公里", "块", "点")
_DIGITAL_TIME = re.compile(r"([01]?\d|2[0-4])(?::|[ .](?=\d\d ?[ap]m\b))([0-5]\d)(?!\d)")
_HOUR = 60
_ONE = re.compile(r"an?(?= )|半")


@cache
def _unit() -> re.Pattern[str]:
    units = sorted(lexicon().units, key=len, reverse=True)
    # A unit must not eat into the next word: 5 mins is not 5 m, and 60度电池 holds no 度电.
    guards = dict.fromkeys(ascii_lowercase, "(?![a-z])") | {
        "电": "(?![池量车])",
        "点": "(?![心点])",
        "人": "(?!均)",
        "位": "(?![置于])",
    }
    names = "|".join(re.escape(unit) + guards.get(unit[-1], "") for unit in units)
    first = re.escape("".join({unit[0] for unit in units}))  # lets a miss fail at once
    return re.compile(
        rf"(?P<plus>\+)?[ -]?[多来余]?(?P<half>个?半|and a half )?(?:个多?)??(?=[{first}])(?P<unit>{names})"
    )


def _with_remainder(text: str, value: float, end: int, size: float, unit: str) -> tuple[float, int]:
    """A second number that finishes the first: 一小时二十分, 1h30, 八成五, 七点二十."""
    joint = _JOIN.match(text, end)
    rest, rest_end = number_at(text, joint.end() if joint else end) or (0, end)
    if not rest:
        return value, end
    if smaller := _unit().match(text, rest_end):
        its_size, its_unit = lexicon().units[smaller["unit"]]
        is_part_of_an_hour = (its_unit == MINUTES and its_size < _HOUR) or smaller["unit"] == "分"
        if is_part_of_an_hour and unit in (MINUTES, CLOCK):
            minutes = rest * its_size
            return value + (minutes if unit == MINUTES else minutes / _HOUR), smaller.end()
        return value, end
    letters = rest_end - end
    if unit == MINUTES and 5 <= rest < _HOUR and letters <= 3:
        return value + rest, rest_end
    if unit == CLOCK and rest < _HOUR:
        return value + rest / _HOUR, rest_end
    if unit != MINUTES and letters == 1 and 1 < rest < 10:  # tenths
        return value + rest * size / 10, rest_end
    return value, end


def _with_unit(text: str, value: float, end: int) -> tuple[Quantity, int]:
    match = _unit().match(text, end)
    if match is None:
        after = text[end : end + 1]
        is_loose = after in ("+", "多") and not text.startswith("多少", end)
        return Quantity(value, None, plus=after == "+"), end + 1 if is_loose else end
    size, unit = lexicon().units[match["unit"]]
    if match["half"]:
        value += 0.5
    value, end = value * size, match.end()
    if unit != PEOPLE and (half := _HALF.match(text, end)):
        value, end = value + size / 2, half.end()
    elif match["unit"] in _SPLITTABLE or (size, unit) == (_HOUR, MINUTES):
        value, end = _with_remainder(text, value, end, size, unit)
    plus_follows = text.startswith("+", end)
    quantity = Quantity(round(value, 6), unit, None, plus_follows or bool(match["plus"]), match["unit"])
    return quantity, end + 1 if plus_follows else end


def _single(text: str, start: int) -> tuple[Quantity, int] | None:
    if time := _DIGITAL_TIME.match(text, start):
        quantity, end = _with_unit(text, int(time[1]) + int(time[2]) / 60, time.end())
        return quantity._replace(unit=quantity.unit or CLOCK), end
    prefix = None if text[start : start + 1].isdecimal() else _PREFIX.match(text, start)
    if number := number_at(text, prefix.end() if prefix else start):
        quantity, end = _with_unit(text, *number)
        if prefix and prefix["percent"]:
            return Quantity(number[0], PERCENT), number[1]
        return (quantity._replace(unit=MONEY) if prefix and not quantity.unit else quantity), end
    if one := _ONE.match(text, start):  # 半小时, an hour
        quantity, end = _with_unit(text, 0.5 if one[0] == "半" else 1, one.end())
        return (quantity, end) if quantity.unit in (METRES, MINUTES) else None
    return None


def _as_range(first: Quantity, second: Quantity) -> Quantity | None:
    """In 两到三公里 the second unit holds for both."""
    if first.unit and second.unit and first.unit != second.unit:
        return None
    low = first.value
    if second.unit_word and not first.unit:
        low *= lexicon().units[second.unit_word].size
    return second._replace(low=low, unit=second.unit or first.unit) if low < second.value else None


def quantity_at(text: str, start: int) -> tuple[Quantity, int] | None:
    """The quantity that starts here, and where it ends."""
    found = _single(text, start)
    if found is None:
        return None
    first, end = found
    joint = _RANGE.match(text, end)
    if joint is None and text.endswith("between ", 0, start):
        joint = _AND.match(text, end)
    other = _single(text, joint.end()) if joint else None
    if other is None:
        return found
    second, range_end = other
    span = _as_range(first, second)
    return (span, range_end) if span else found
