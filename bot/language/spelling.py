"""Words that are spelt nearly alike, or that sound alike. The libraries load only when a word needs them."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from data.text import is_han, run_together

_LAST_HAN = 0xA000  # an input method offers no rarer character by mistake
_MOST_READINGS = 2
SHORTEST_TYPO = 4  # any shorter word is one slip from too many others
_SLIPS_FROM_LENGTH = (SHORTEST_TYPO, 8, 10)  # one more slip is forgiven at each


@cache
def _syllables() -> list[tuple[str, ...]]:
    """Each character's first readings, by its code. pypinyin's own table of them takes 15 MB."""
    import ijson

    package = find_spec("pypinyin")
    assert package and package.origin
    table: list[tuple[str, ...]] = [()] * _LAST_HAN
    with (Path(package.origin).parent / "pinyin_dict.json").open("rb") as file:
        for code, listed in ijson.kvitems(file, ""):
            if int(code) < _LAST_HAN:
                table[int(code)] = _distinct(*map(_toneless, listed.split(",")[:_MOST_READINGS]))
    return table


@cache
def _distinct(*syllables: str) -> tuple[str, ...]:
    """One object, for all the characters that are read alike."""
    return tuple(dict.fromkeys(syllables))


@cache
def _toneless(reading: str) -> str:
    """As it is typed, with v for ü."""
    letters = unicodedata.normalize("NFD", reading).replace("u\u0308", "v")
    return "".join(filter(str.isascii, letters))


def readings(letter: str) -> tuple[str, ...]:
    """In pinyin with no tones, the usual one first. Empty for what is no Chinese character."""
    return _syllables()[ord(letter)] if is_han(letter) and ord(letter) < _LAST_HAN else ()


def _syllable(letter: str) -> str:
    return next(iter(readings(letter)), letter.strip())


def sound(folded: str) -> str:
    """Pinyin with no tones and no spaces; Latin letters stay as they are."""
    return "".join(map(_syllable, folded))


def likeness(one: str, other: str) -> float:
    """Of two texts' sounds, from 0 to 1. English goes by its spelling."""
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(sound(run_together(one)), sound(run_together(other)))


def could_be_mistyped(typed: str, word: str) -> bool:
    """For two words of one sound: pinyin left as it was typed, or some of the characters wrongly chosen."""
    return typed.isascii() or (typed != word and not set(typed).isdisjoint(word))


def nearest_spelling(typed: str, words: Iterable[str]) -> str | None:
    """The first of the words that are fewest slips away. People seldom miss the first letter."""
    from rapidfuzz.distance import OSA, Indel
    from rapidfuzz.process import extract

    if len(typed) < SHORTEST_TYPO:
        return None
    alike = [word for word in words if word[:1] == typed[0]]
    slips = sum(len(typed) >= length for length in _SLIPS_FROM_LENGTH)
    found = extract(typed, alike, scorer=OSA.distance, score_cutoff=slips, limit=None)
    # Of equals, a letter left out is likelier than a wrong one: piza is pizza, not pita.
    ranked = sorted(found, key=lambda match: (match[1], Indel.distance(typed, match[0])))
    return ranked[0][0] if ranked else None


def nearest_word(typed: str, words: Iterable[str]) -> str | None:
    """The word that a folded one is a slip for: by its sound, and then by its spelling."""
    listed, heard = list(words), sound(typed)
    for word in listed:
        if is_han(word[0]) and sound(word) == heard and could_be_mistyped(typed, word):
            return word
    return nearest_spelling(typed, listed) if typed.isascii() else None
