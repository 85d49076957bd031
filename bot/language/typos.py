"""Guesses at which listed word an unknown one is a slip for. The parser keeps a guess only if it helps."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bot.language.lexicon import ATOM, lexicon
from bot.language.ordinary import LONGEST_CHINESE_WORD, is_a_word, is_ordinary
from bot.language.spelling import SHORTEST_TYPO, could_be_mistyped, nearest_spelling, sound
from bot.language.tokens import Tag, Token, tag_set
from data.text import is_han

_SAYS_NOTHING = tag_set(Tag.PARTICLE, Tag.COURTESY)
_WORTH_A_GUESS = tag_set(Tag.READ, Tag.NAME, Tag.NEW_QUESTION, Tag.PRICE, Tag.RATING)
_SHORTEST_SURE_WORD = 6


class Guess(NamedTuple):
    start: int
    end: int
    word: str
    is_sure: bool  # it is taken even where the typed word would have passed for a name


def _telling_words() -> list[str]:
    return [word for word, entry in lexicon().words.items() if _SAYS_NOTHING.isdisjoint(entry.tags)]


@cache
def _latin_words() -> dict[str, list[str]]:
    """By first letter, with those that have a meaning first."""
    by_letter: dict[str, dict[str, None]] = {}
    for phrase in sorted(_telling_words(), key=lambda phrase: (" " in phrase, not _has_meaning(phrase))):
        for word in phrase.split():
            if word.isascii() and len(word) >= SHORTEST_TYPO:
                by_letter.setdefault(word[0], {})[word] = None
    return {letter: list(words) for letter, words in by_letter.items()}


@cache
def _chinese_words() -> dict[str, list[str]]:
    """By their sound in Mandarin, in which nobody types Cantonese."""
    by_sound: dict[str, list[str]] = {}
    for word, entry in lexicon().words.items():
        is_chinese = 1 < len(word) <= LONGEST_CHINESE_WORD and all(map(is_han, word))
        if is_chinese and Tag.CANTONESE not in entry.tags and not _WORTH_A_GUESS.isdisjoint(entry.tags):
            by_sound.setdefault(sound(word), []).append(word)
    return by_sound


def _has_meaning(word: str) -> bool:
    return Tag.READ in lexicon().tags(word)


def _is_grammar(word: str) -> bool:
    """A misspelt name can wait for the dialogue, which knows what is really there."""
    tags = lexicon().tags(word)
    return bool(tags) and tags.isdisjoint({Tag.NAME, Tag.QUALITY, Tag.ASIDE})


def _homophone(typed: str) -> str | None:
    return next((w for w in _chinese_words().get(sound(typed), ()) if could_be_mistyped(typed, w)), None)


def _latin_guesses(folded: str, name: Token) -> Iterator[Guess]:
    atoms = [atom for atom in ATOM.finditer(folded, name.start, name.end) if atom[0].isascii()]
    strange = [atom for atom in atoms if atom[0].isalpha() and not is_a_word(atom[0])]
    whole = folded[name.start : name.end]
    if " " in whole and whole.isascii() and not is_ordinary(whole) and (word := _homophone(whole)):
        yield Guess(name.start, name.end, word, _has_meaning(word))  # kuai chong
    # A short word in a longer name is more often a name than a slip.
    shortest = SHORTEST_TYPO if Tag.SINGLE in name.tags else _SHORTEST_SURE_WORD
    for atom in strange:
        if len(atom[0]) >= shortest and atom[0] not in lexicon().words:
            word = _homophone(atom[0]) or nearest_spelling(atom[0], _latin_words().get(atom[0][0], ()))
            if word and word != atom[0]:
                is_sure = len(atom[0]) >= _SHORTEST_SURE_WORD and _is_grammar(word)
                yield Guess(atom.start(), atom.end(), word, is_sure)


def _chinese_guesses(folded: str, name: Token) -> Iterator[Guess]:
    """A wrong character often leaves the rest of its word standing, so the stretches around are tried too."""
    shortest = max(name.end - name.start, 2)
    for length in reversed(range(shortest, LONGEST_CHINESE_WORD + 1)):
        earliest, latest = max(0, name.end - length), min(name.start, len(folded) - length)
        for start in range(earliest, latest + 1):
            typed = folded[start : start + length]
            if all(map(is_han, typed)) and (word := _homophone(typed)) and not is_ordinary(typed):
                is_whole_name = length == name.end - name.start
                yield Guess(start, start + length, word, is_whole_name and _has_meaning(word))


def guesses(folded: str, names: list[Token]) -> Iterator[Guess]:
    """`names` are the tokens that hold an unknown word."""
    for name in names:
        if Tag.LATIN in name.tags:
            yield from _latin_guesses(folded, name)
        elif Tag.SINGLE in name.tags or Tag.ORDINARY not in name.tags:
            yield from _chinese_guesses(folded, name)
