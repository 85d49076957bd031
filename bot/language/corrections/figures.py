"""Which figure a new one replaces: by its unit, its role, the words beside it, and its sound."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from bot.language.corrections.forms import Correction, WhichPart
from bot.language.corrections.judging import makes_sense, slots_of, tokens_of
from bot.language.homophones.sounds import Swap
from bot.language.lexicon import plain
from bot.language.numerals import number_at
from bot.language.quantities import CLOCK
from bot.language.tokens import QUIET, Quantity, Tag, Token
from bot.query.kinds import PAGE_SIZE
from data.text import fold

_CLEARLY_NEARER = math.log(1.5)
_FARTHEST_UNANNOUNCED = math.log(4)
_NUMBERS_OF_PLACES = range(1, PAGE_SIZE + 1)


class Figure(NamedTuple):
    """A number as it is said: the 3 of 3公里, or one end of "50% to 80%"."""

    start: int
    end: int
    number: float
    token: Token
    quantity: Quantity


def _figures_of(folded: str, token: Token, quantity: Quantity) -> Iterator[Figure]:
    is_one_number = quantity.low is None
    at = token.start + len("百分之") * folded.startswith("百分之", token.start)
    while at < token.end:
        number, end = number_at(folded, at) or (None, at + 1)
        if number is not None:
            yield Figure(at, end, number, token, quantity)
            if is_one_number:
                return
        at = end


def figures_in(text: str) -> list[Figure]:
    figures = []
    for token in tokens_of(text):
        if token.quantity and Tag.PARTICLE not in token.tags:
            in_words = Figure(token.start, token.end, token.quantity.value, token, token.quantity)
            figures += list(_figures_of(fold(text), token, token.quantity)) or [in_words]  # half an hour
    return figures


def _swap_for(heard: str, old: Figure, said: str, new: Figure) -> Swap:
    """Where the unit is the same, or is left out, the one that was heard stays."""
    is_a_time = CLOCK in (old.quantity.unit, new.quantity.unit)
    if new.quantity.unit is None and new.quantity.low is None:
        has_minutes = is_a_time and ":" in heard[old.start : old.token.end]
        return Swap(old.start, old.end + len(":00") * has_minutes, f"{new.number:g}")
    has_same_scale = old.number == old.quantity.value and new.quantity.unit_word == old.quantity.unit_word
    is_an_end = old.quantity.low is not None
    if (has_same_scale or is_an_end) and not is_a_time and new.quantity.low is None:
        return Swap(old.start, old.end, f"{new.number if is_an_end else new.quantity.value:g}")
    return Swap(old.token.start, old.token.end, said[new.token.start : new.token.end])


def _distance(one: float, other: float) -> float:
    """How unlikely it is that one is heard for the other. 15 and 50 sound alike, as 四 and 十 do."""
    low, high = sorted((one, other))
    sounds_alike = (low - 10) * 10 == high or (low, high) == (4, 10) or high - low == 100
    return 0 if sounds_alike else math.log((high + 1) / (low + 1))


def _words_beside(text: str, figure: Token) -> set[str]:
    beside = (one for one in tokens_of(text) if figure.start - 1 <= one.end and one.start <= figure.end + 1)
    return {plain(fold(text[one.start : one.end])) for one in beside if not one.quantity}


def _is_of_a_kind(old: Quantity, new: Quantity) -> bool:
    return None in (old.unit, new.unit) or old.unit == new.unit


def _may_stand_bare_for(new: Figure, old: Figure) -> bool:
    """With no unit and no word to say so, a small one is the number of a place."""
    is_a_pick = new.number in _NUMBERS_OF_PLACES
    return not is_a_pick and _distance(old.number, new.number) <= _FARTHEST_UNANNOUNCED


def _new_words(heard: str, right: str) -> list[Token]:
    others = (one for one in tokens_of(right) if not one.quantity)
    return [one for one in others if right[one.start : one.end] not in fold(heard)]


def _says_more(heard: str, right: str) -> bool:
    """Than the figure and its role: the 明天 of 明天七点 would be lost."""
    new = [one for one in _new_words(heard, right) if not one.has(QUIET)]
    return bool(new) and (not slots_of(right) or any(Tag.UNKNOWN in one.tags for one in new))


def _nearest(figures: list[Figure], new: Figure) -> Figure:
    first, *others = sorted(figures, key=lambda old: _distance(old.number, new.number))
    lead = (
        _distance(others[0].number, new.number) - _distance(first.number, new.number) if others else math.inf
    )
    if lead < _CLEARLY_NEARER:
        raise WhichPart
    return first


def figure_swap(heard: str, correction: Correction) -> Swap | None:
    right = correction.right
    new, *more = figures_in(right)
    has_several = any(one.token is not new.token for one in more)
    is_a_follow_up = not correction.is_announced and _new_words(heard, right)  # 那五公里呢, "we are 4"
    if has_several or is_a_follow_up or _says_more(heard, right):
        return None
    figures = figures_in(heard)
    if correction.position is not None:
        figures = figures[correction.position :][:1]
    figures = [old for old in figures if _is_of_a_kind(old.quantity, new.quantity)]
    if not (correction.is_announced or new.quantity.unit):
        figures = [old for old in figures if _may_stand_bare_for(new, old)]
    role = slots_of(right)
    if correction.wrong is not None:
        wrong = {one.number for one in figures_in(correction.wrong)}
        role = {name: value for name, value in role.items() if value != new.quantity.value}
        figures = [old for old in figures if old.number in wrong]

    def fits(old: Figure) -> bool:
        is_new = (old.number, old.quantity.value) != (new.number, new.quantity.value)
        mended = _swap_for(heard, old, right, new).made_in(heard)
        return is_new and makes_sense(mended, heard) and role.items() <= slots_of(mended).items()

    fitting = list(filter(fits, figures))
    named = [old for old in fitting if _words_beside(heard, old.token) & _words_beside(right, new.token)]
    return _swap_for(heard, _nearest(named or fitting, new), right, new) if fitting else None
