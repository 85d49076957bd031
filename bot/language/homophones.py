"""A transcript's words, where the recogniser wrote others of the same sound.

A typist who slips gets most characters right; a recogniser may get none of them right. So this goes further
than `typos.py`, and like it keeps a guess only if the parser then understands more.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from bot.language.lexicon import ATOM, lexicon
from bot.language.ordinary import is_ordinary
from bot.language.parser import Context, analyse
from bot.language.scanner import scan
from bot.language.speech import speech_tables
from bot.language.spelling import likeness, sound
from bot.language.tokens import Tag, Token, tag_set
from data.text import fold, is_han, words

# The sounds that many speakers of Mandarin do not tell apart: z and zh, in and ing, n and l.
_BLURRED = ((re.compile(r"(?<=^[zcs])h|(?<=n)g$"), ""), (re.compile("^n"), "l"))
_SAYS_NOTHING = tag_set(Tag.PARTICLE, Tag.COURTESY, Tag.UNKNOWN, Tag.CANTONESE)
_NAMES = tag_set(Tag.NAME, Tag.CAR)
_LONGEST_WORD = 6
_SHORTEST_DISTINCT_WORD = 3  # characters
_ALIKE = 0.85
_MOST_GUESSES = 12
_MOST_MENDS = 3


class Swap(NamedTuple):
    start: int
    end: int
    word: str

    def made_in(self, text: str) -> str:
        return text[: self.start] + self.word + text[self.end :]


@cache
def _blurred(character: str) -> str:
    syllable = sound(character)
    for sounds, merged in _BLURRED:
        syllable = sounds.sub(merged, syllable)
    return syllable


def _heard_as(han: str) -> str:
    return " ".join(map(_blurred, han))


@cache
def _words_by_sound() -> dict[str, list[str]]:
    by_sound: dict[str, list[str]] = {}
    characters = speech_tables()["homophones"]["characters"]
    for word, entry in lexicon().words.items():
        is_telling = _SAYS_NOTHING.isdisjoint(entry.tags) if word[1:] else word in characters
        has_a_lead = Tag.OF in lexicon().tags(word[0])  # 的店 is listed only for the parser's sake
        if is_telling and not has_a_lead and len(word) <= _LONGEST_WORD and all(map(is_han, word)):
            by_sound.setdefault(_heard_as(word), []).append(word)
    return by_sound


@cache
def _names_by_first_two() -> dict[str, list[str]]:
    by_start: dict[str, list[str]] = {}
    for word, entry in lexicon().words.items():
        if Tag.NAME in entry.tags and len(word) >= _SHORTEST_DISTINCT_WORD and is_han(word[0]):
            by_start.setdefault(word[:2], []).append(word)
    return by_start


def load_sounds() -> None:
    """Ahead of the first note, which would otherwise hold every other message up."""
    _words_by_sound()
    _names_by_first_two()
    likeness("", "")
    for everyday in ("yes", "可以"):
        is_ordinary(everyday)


def _is_distinct(word: str) -> bool:
    """A long name is known again though a syllable of it is a little off."""
    return len(word) >= _SHORTEST_DISTINCT_WORD and bool(_NAMES & lexicon().tags(word))


def _listed_alike(stretch: str) -> list[str]:
    same = _words_by_sound().get(_heard_as(stretch), [])
    begun = _names_by_first_two().get(stretch[:2], [])
    near = [name for name in begun if len(name) == len(stretch) and likeness(name, stretch) >= _ALIKE]
    alike = [word for word in same if _is_distinct(word) or sound(word) == sound(stretch)]
    return sorted(alike + near, key=lambda word: -likeness(word, stretch))


def _unknown(folded: str) -> list[Token]:
    return [token for token in scan(folded) if Tag.UNKNOWN in token.tags]


def _doubtful_stretches(folded: str) -> Iterator[tuple[int, int]]:
    """Those of Chinese characters that hold one in no listed word, the longest first."""
    unknown = {token.start for token in _unknown(folded)}
    for length in range(_LONGEST_WORD, 0, -1):
        for start in range(len(folded) - length + 1):
            end = start + length
            if not unknown.isdisjoint(range(start, end)) and all(map(is_han, folded[start:end])):
                yield start, end


def _name_on_the_page(folded: str, names: Sequence[str]) -> Swap | None:
    """People say a name's beginning, or that of its branch."""
    parts = [part for name in names for part in words(name).split() if is_han(part[0])]
    beginnings = {
        _heard_as(part[:length]): part[:length] for part in parts for length in range(2, len(part) + 1)
    }
    for start, end in _doubtful_stretches(folded):
        stretch = folded[start:end]
        name = beginnings.get(_heard_as(stretch))
        if name and not any(stretch in part for part in parts):
            return Swap(start, end, name)
    return None


def _trouble(text: str, context: Context) -> int:
    """The letters that the parser cannot place, and those that it takes for a name that is in no list."""
    reading = analyse(text, context).reading
    stated = reading.stated
    names = (*(stated.wants or ()), *(stated.exclude or ()), stated.car or "")
    unlisted = (token for name in names for token in _unknown(fold(name)))
    return sum(map(len, reading.unparsed)) + sum(token.end - token.start for token in unlisted)


def _breaks_an_everyday_word(folded: str, swap: Swap) -> bool:
    """进去 is not to become 近去. Inside a long name, the 海报 of 比亚迪海报 may go."""
    mended = swap.made_in(folded)
    is_distinct = _is_distinct(swap.word)
    starts = (swap.start - 1, swap.end - 1) if is_distinct else range(swap.start - 1, swap.end)
    changed = (folded[at : at + 2] for at in starts if at >= 0 and folded[at : at + 2] != mended[at : at + 2])
    return any(len(pair) == 2 and all(map(is_han, pair)) and is_ordinary(pair) for pair in changed)


def _stands_clear(text: str, swap: Swap) -> bool:
    """Whether the new word is read as one, and leaves no scrap of an unknown word beside it."""
    tokens = scan(fold(swap.made_in(text)))
    is_whole = any(token.start <= swap.start and swap.end <= token.end for token in tokens)
    beside = (token for token in tokens if swap.start == token.end or swap.end == token.start)
    is_long = len(swap.word) >= _SHORTEST_DISTINCT_WORD
    return is_whole and (is_long or not any(Tag.UNKNOWN in token.tags for token in beside))


def _listed_word(text: str, context: Context, real_names: str) -> Swap | None:
    folded = fold(text)
    stretches = list(_doubtful_stretches(folded))
    real = (
        range(start, end) for start, end in stretches if end - start > 1 and folded[start:end] in real_names
    )
    untouchable = set(chain(*real))
    swaps = (
        Swap(start, end, word)
        for start, end in stretches
        if untouchable.isdisjoint(range(start, end))
        for word in _listed_alike(folded[start:end])
    )
    allowed = (swap for swap in swaps if not _breaks_an_everyday_word(folded, swap))
    best, least = None, _trouble(text, context)
    for swap in islice(allowed, _MOST_GUESSES):
        if _stands_clear(text, swap) and (trouble := _trouble(swap.made_in(text), context)) < least:
            best, least = swap, trouble
    return best


def _outline(text: str) -> tuple[int, list[float]]:
    """How many words or characters it has, and its figures."""
    figures = [token.quantity.value for token in scan(fold(text)) if token.quantity]
    return sum(atom[0].isalnum() for atom in ATOM.findall(fold(text))), figures


def _clearest(wordings: Sequence[str], context: Context) -> str:
    """Another wording is taken if it is wholly understood. It must not just leave the hard word out."""
    first = wordings[0]
    alike = (one for one in wordings if likeness(one, first) >= _ALIKE and _outline(one) == _outline(first))
    return next((one for one in alike if not _trouble(one, context)), first)


def mended(wordings: Sequence[str], context: Context, page: Sequence[str], real_names: Sequence[str]) -> str:
    """The wording to go by. `page` has the names that are shown, and no part of `real_names` is changed."""
    text = _clearest(wordings, context)
    kept = "|".join(map(words, (*page, *real_names)))
    for _ in range(_MOST_MENDS):
        swap = _name_on_the_page(fold(text), page) or _listed_word(text, context, kept)
        if swap is None:
            break
        text = swap.made_in(text)
    return text
