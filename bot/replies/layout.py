"""Fitting text to a phone, whose chat bubble holds about 40 columns. A Chinese character takes two."""

from collections.abc import Iterable
from functools import lru_cache
from unicodedata import east_asian_width

COLUMNS = 40
_SEPARATOR = " · "


@lru_cache(maxsize=1024)  # a list measures its lines again for each layout that it tries
def width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def cut_to(text: str, columns: int) -> str:
    if width(text) <= columns:
        return text
    kept = text[:columns]
    while width(kept) >= columns:
        kept = kept[:-1]
    return kept.rstrip() + "…"


def _rows_of(line: str) -> int:
    """A line breaks between words, and anywhere in Chinese."""
    if width(line) <= COLUMNS:
        return 1
    rows, used = 1, -1
    for word in line.split(" "):
        used += 1
        for piece in map(width, [word] if word.isascii() else word):
            if used + piece > COLUMNS:
                rows, used = rows + 1 + (piece - 1) // COLUMNS, 0
            used += (piece - 1) % COLUMNS + 1 if piece else 0
    return rows


def height(lines: Iterable[str]) -> int:
    return sum(_rows_of(part) for line in lines for part in line.split("\n"))


def packed(parts: Iterable[object], most_lines: int) -> list[str]:
    """The parts side by side, in lines that do not wrap. The last parts are left out if they do not fit."""
    lines: list[str] = []
    for part in (cut_to(str(part), COLUMNS) for part in parts if part):
        if lines and width(lines[-1] + _SEPARATOR + part) <= COLUMNS:
            lines[-1] += _SEPARATOR + part
        elif len(lines) < most_lines:
            lines.append(part)
    return lines
