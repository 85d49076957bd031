"""The listed Chinese words that a stretch of a transcript sounds like."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from math import inf
from typing import NamedTuple

from bot.language.lexicon import lexicon
from bot.language.speech import speech_tables
from bot.language.spelling import readings
from bot.language.tokens import Form, Tag, tag_set
from data.text import is_han

# How far one character's sound is from another's.
SAME_SOUND, BLURRED, NEAR = 0.1, 0.4, 1.0
# The sounds that many speakers of Mandarin do not tell apart: z and zh, in and ing, n and l.
_MERGED = ((re.compile(r"(?<=^[zcs])h|(?<=n)g$"), ""), (re.compile("^n"), "l"))
_INITIAL = re.compile("[^aeiouv]*")
_FILLERS = tag_set(Tag.PARTICLE, Tag.COURTESY, Tag.UNKNOWN)
_LONGEST_WORD = 6


class Swap(NamedTuple):
    start: int
    end: int
    word: str

    def made_in(self, text: str) -> str:
        return text[: self.start] + self.word + text[self.end :]


def _blurred(syllable: str) -> str:
    for sounds, merged in _MERGED:
        syllable = sounds.sub(merged, syllable)
    return syllable


@lru_cache(maxsize=4096)
def _sounds_of(character: str) -> frozenset[str]:
    return frozenset(map(_blurred, readings(character)))


def _is_near(one: str, other: str) -> bool:
    """They rhyme, or begin alike and differ in one letter."""
    from rapidfuzz.distance import Indel

    rhymes = _INITIAL.sub("", one, 1) == _INITIAL.sub("", other, 1)
    return rhymes or (one[0] == other[0] and Indel.distance(one, other) <= 2)


@lru_cache(maxsize=8192)
def _gap(heard: str, listed: str) -> float:
    if heard == listed:
        return 0
    if not set(readings(heard)).isdisjoint(readings(listed)[:1]):
        return SAME_SOUND
    if _sounds_of(heard) & _sounds_of(listed):
        return BLURRED
    return NEAR if any(_is_near(a, b) for a in _sounds_of(heard) for b in _sounds_of(listed)) else inf


def gaps(heard: str, listed: str) -> list[float]:
    """For each character of two stretches."""
    return list(map(_gap, heard, listed)) if len(heard) == len(listed) else [inf]


def _is_worth_hearing(word: str) -> bool:
    tags = lexicon().tags(word)
    is_filler = not _FILLERS.isdisjoint(tags) and Form.WHETHER not in tags
    has_a_lead = Tag.OF in lexicon().tags(word[0])  # 的店 is listed only for the parser's sake
    is_mandarin = 1 < len(word) <= _LONGEST_WORD and all(map(is_han, word)) and Tag.CANTONESE not in tags
    return is_mandarin and not (is_filler or has_a_lead)


@cache
def words_by_sound() -> dict[tuple[int, str], list[str]]:
    """Under their first syllable, and their second: only one of a word's may be off."""
    words = filter(_is_worth_hearing, dict.fromkeys([*lexicon().words, *lexicon().units]))
    filed: dict[tuple[int, str], list[str]] = {}
    for word in (*words, *speech_tables()["homophones"]["characters"]):
        for place, character in enumerate(word[:2]):
            for syllable in _sounds_of(character):
                filed.setdefault((place, syllable), []).append(word)
    return filed


def _could_be_heard_so(word: str, apart: list[float]) -> bool:
    """A syllable may be off only in a word whose rest shows which it is."""
    if max(apart) < NEAR:
        return any(apart) and (len(word) > 1 or max(apart) == SAME_SOUND)
    is_a_long_name = len(word) > 2 and Tag.NAME in lexicon().tags(word)
    return is_a_long_name and min(apart) == 0 and sum(apart) < NEAR + BLURRED


def listed_alike(folded: str, start: int) -> Iterator[tuple[Swap, float]]:
    """The words that could start here, each with how far its sound is from what was written."""
    keys = (
        (place, one) for place, letter in enumerate(folded[start : start + 2]) for one in _sounds_of(letter)
    )
    for word in sorted({word for key in keys for word in words_by_sound().get(key, ())}):
        apart = gaps(folded[start : start + len(word)], word)
        if _could_be_heard_so(word, apart):
            yield Swap(start, start + len(word), word), sum(apart)
