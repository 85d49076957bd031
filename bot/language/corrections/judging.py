"""The parser as the judge of a mended sentence."""

from typing import Any

from bot.language.parser import analyse
from bot.language.scanner import scan
from bot.language.tokens import Token
from bot.query.slots import SLOTS
from data.text import fold


def tokens_of(text: str) -> list[Token]:
    return scan(fold(text))[1:-1]


def slots_of(text: str) -> dict[str, Any]:
    return analyse(text).reading.stated.without("kind").given()


def makes_sense(mended: str, heard: str) -> bool:
    """Whether it is understood as well as what was heard, and has no rating of 150."""
    after, before = analyse(mended).reading, analyse(heard).reading
    ranges = ((SLOTS[name].range, value) for name, value in after.stated.given().items() if name in SLOTS)
    is_in_range = all(limits[0] <= value <= limits[1] for limits, value in ranges if limits and value)
    return is_in_range and len(after.unparsed) <= len(before.unparsed)
