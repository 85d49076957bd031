"""Which words new ones replace: those that are named, that sound like them, or that have their role."""

import re

from bot.language.corrections.forms import Correction
from bot.language.corrections.judging import makes_sense, says_all_of, slots_of, tokens_of
from bot.language.homophones.sounds import Swap
from bot.language.parser import analyse
from bot.language.spelling import likeness
from bot.language.tokens import QUIET, Tag, Token, tag_set
from data.text import fold

_NOT_THE_POINT = QUIET | tag_set(Tag.SUBJECT, Tag.EAT)
_LONGEST_PART = 6  # tokens
_ALIKE, _MUCH_ALIKE = 0.5, 0.7


def _point_of(clause: str) -> str:
    """The 粤菜 of 我要吃粤菜."""
    telling = [one for one in tokens_of(clause) if Tag.NAME in one.tags or not one.has(_NOT_THE_POINT)]
    return clause[telling[0].start : telling[-1].end] if telling else ""


def _swaps(heard: str, word: str) -> dict[Swap, list[Token]]:
    """For every run of words within a clause."""
    tokens, swaps = tokens_of(heard), {}
    for first, opening in enumerate(tokens):
        for last in range(first, min(first + _LONGEST_PART, len(tokens))):
            if Tag.EDGE in tokens[last].tags:
                break
            swaps[Swap(opening.start, tokens[last].end, word)] = tokens[first : last + 1]
    return swaps


def _by_likeness(heard: str, swaps: list[Swap], sought: str) -> list[tuple[float, Swap]]:
    """The most alike first, and of equals the shortest."""
    scored = [(likeness(heard[swap.start : swap.end], sought), swap) for swap in swaps]
    return sorted(scored, key=lambda one: (-one[0], one[1].end - one[1].start))


def _where(words: str, heard: str) -> re.Match[str] | None:
    return re.search(rf"(?<![a-z]){re.escape(words)}(?![a-z])", fold(heard)) if words else None


def _in_place_of(heard: str, wrong: str, word: str) -> Swap | None:
    if found := _where(wrong, heard) or _where(_point_of(wrong), heard):
        return Swap(*found.span(), word)
    ranked = _by_likeness(heard, list(_swaps(heard, word)), wrong)
    return next((swap for alike, swap in ranked if alike >= _MUCH_ALIKE), None)


def _has_the_same_role(heard: str, swap: Swap) -> bool:
    """Whether the new words change just what they say, which the old ones had said otherwise."""
    before, after = slots_of(heard), slots_of(swap.made_in(heard))
    changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    return (
        bool(changed)
        and changed == slots_of(swap.word).keys() == slots_of(heard[swap.start : swap.end]).keys()
    )


def _said_again(heard: str, there: re.Match[str], clause: str) -> Swap | None:
    """The word was heard, but perhaps after a denial that was not spoken."""
    start, end = there.span()
    word = heard[start:end]
    ending_with_it = [swap for swap in _swaps(heard, word) if swap.start < start and swap.end == end]
    shortest_first = [Swap(start, end, word), *reversed(ending_with_it)]
    return next((swap for swap in shortest_first if says_all_of(swap.made_in(heard), clause)), None)


def _is_about_a_place(word: str, wrong: str) -> bool:
    """第二家不是火锅 has the form of a correction, and is a remark."""
    return bool(analyse(word).reading.picks) and not analyse(wrong).reading.picks


def word_swap(heard: str, correction: Correction) -> Swap | None:
    word = _point_of(correction.right)
    if not word:
        return None
    names_what_is_there = correction.wrong and _where(correction.wrong, heard)
    if not names_what_is_there and (there := _where(word, heard)):
        return _said_again(heard, there, correction.right) if correction.is_announced else None
    if correction.wrong:
        return (
            None if _is_about_a_place(word, correction.wrong) else _in_place_of(heard, correction.wrong, word)
        )
    swaps, unread = _swaps(heard, word), analyse(heard).reading.unparsed
    for alike, swap in _by_likeness(heard, list(swaps), word):
        is_unread = any(heard[swap.start : swap.end] in stretch for stretch in unread)
        is_strange = is_unread or any(Tag.UNKNOWN in token.tags for token in swaps[swap])
        # Any one sign alone is also that of an ordinary follow-up.
        signs = sum((is_strange, correction.is_announced, alike >= _MUCH_ALIKE))
        if alike >= _ALIKE and signs >= 2 and makes_sense(swap.made_in(heard), heard):
            return swap
    single_words = (swap for swap, tokens in swaps.items() if len(tokens) == 1 and correction.is_announced)
    return next((swap for swap in single_words if _has_the_same_role(heard, swap)), None)
