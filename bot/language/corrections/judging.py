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
    """What it says, apart from the kind, which a word may only hint at."""
    reading = analyse(text).reading
    return reading.stated.without("kind").given() | ({"picks": reading.picks} if reading.picks else {})


def says_all_of(sentence: str, clause: str) -> bool:
    said = slots_of(fold(sentence))

    def holds(name: str, value: Any) -> bool:
        if isinstance(value, dict):
            return bool(value.items() <= said.get(name, {}).items())
        return set(value) <= set(said.get(name) or ()) if isinstance(value, list) else said.get(name) == value

    return all(holds(name, value) for name, value in slots_of(clause).items())


def makes_sense(mended: str, heard: str) -> bool:
    """Whether it is understood as well as what was heard, and has no rating of 150."""
    after, before = analyse(mended).reading, analyse(heard).reading
    ranges = ((SLOTS[name].range, value) for name, value in after.stated.given().items() if name in SLOTS)
    is_in_range = all(limits[0] <= value <= limits[1] for limits, value in ranges if limits and value)
    return is_in_range and len(after.unparsed) <= len(before.unparsed)
