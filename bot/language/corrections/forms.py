"""The ways of wording a correction, which `speech.toml` lists."""

import re
from functools import cache
from typing import NamedTuple

from bot.language.speech import speech_tables
from data.text import HAN, fold, spellings

# A full stop inside a figure is none, and between Chinese characters a space is one.
_PAUSE = re.compile(rf"\s*(?:[,;!?。、…]|\.(?!\d)|(?<=[{HAN}])\s(?=[{HAN}]))[\s,.;!?。]*")
_LETTER_BY_LETTER = re.compile(r"\b[a-z](?:-[a-z]){2,}\b")
_POSITIONS = {"first": 0, "second": 1, "last": -1}
_STAR = "*"  # before or after the word that was meant


class WhichPart(Exception):
    """Something was misheard, and the message does not show what."""


class Correction(NamedTuple):
    right: str
    wrong: str | None
    is_announced: bool  # by "no", "I said" or the like
    position: int | None = None  # among the figures: 0 for the first, -1 for the last


class _Forms(NamedTuple):
    opening: re.Pattern[str]
    contrasts: list[re.Pattern[str]]
    positions: dict[int, re.Pattern[str]]
    complaint: re.Pattern[str]
    spelling_out: re.Pattern[str]


@cache
def _forms() -> _Forms:
    table = speech_tables()["corrections"]
    openers = sorted(spellings(table["openers"]), key=len, reverse=True)
    opener = "|".join([*(f"{word}(?![a-z])" for word in openers), table["bare_no"]])
    return _Forms(
        re.compile(f"(?:(?:{opener})[, :]*)+"),
        [re.compile(contrast) for contrast in table["contrasts"]],
        {at: re.compile(table[f"{name}_figure"]) for name, at in _POSITIONS.items()},
        re.compile(table["complaint"]),
        re.compile(table["spelling_out"]),
    )


def _without_openers(text: str) -> str:
    opening = _forms().opening.match(text)
    return text[opening.end() if opening else 0 :].strip(" ,")


def _clauses(text: str) -> list[str]:
    """One that spells a character out is dropped, or stands for that character if it is all there is."""
    bare = map(_without_openers, text.split(","))
    clauses = [clause for clause in bare if clause and not _forms().complaint.fullmatch(clause)]
    spelt = {clause: _forms().spelling_out.fullmatch(clause) for clause in clauses}
    others = [clause for clause in clauses if not spelt[clause]]
    return others or [spelling["part"] for spelling in spelt.values() if spelling]


def corrections_in(message: str) -> list[Correction]:
    """Any message is read as some; it is one only if each finds its place in the sentence."""
    text = _PAUSE.sub(",", fold(message)).strip(" ,")
    text = _LETTER_BY_LETTER.sub(lambda spelt: spelt[0].replace("-", ""), text)
    bare = _without_openers(text.strip(_STAR))
    for position, pointer in _forms().positions.items():
        if found := pointer.match(bare):
            right = _without_openers(bare[found.end() :])
            return [Correction(right, None, is_announced=True, position=position)]
    for contrast in _forms().contrasts:
        if found := contrast.fullmatch(bare):
            right, *more = _clauses(found["right"]) or [""]
            first = Correction(right, found["wrong"].strip(), is_announced=True)
            return [first, *(Correction(clause, None, is_announced=True) for clause in more)]
    clauses = _clauses(bare)
    return [Correction(clause, None, is_announced=",".join(clauses) != text) for clause in clauses]
