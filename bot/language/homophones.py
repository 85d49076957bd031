"""A transcript's words, where the recogniser wrote others of the same sound.

A typist who slips gets most characters right; a recogniser may get none of them right. So this goes further
than `typos.py`, and like it keeps a guess only if the parser then understands more.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.language.lexicon import ATOM, lexicon
from bot.language.ordinary import is_ordinary
from bot.language.parser import Context, analyse
from bot.language.reading import Reading
from bot.language.scanner import scan
from bot.language.soundalikes import BLURRED, SAME_SOUND, Swap, gaps, listed_alike, words_by_sound
from bot.language.speech import speech_tables
from bot.language.spelling import likeness
from bot.language.tokens import Tag, tag_set
from data.text import fold, is_han, run_together, words

_NAMES = tag_set(Tag.NAME, Tag.CAR)
_MEANINGFUL = tag_set(Tag.NAME, Tag.READ, Tag.DENY)
_SHORTEST_LONG_WORD = 3  # characters
_ALIKE = 0.85
# In letters left unread. Of two readings, the one in fewer and longer words is the likelier.
_COST_OF_A_WORD = 0.4
_MOST_LETTERS_PARSED = 600  # for one mend, so that a long note gets fewer guesses
_MOST_SURE_MENDS, _MOST_UNSURE_MENDS = 4, 3
_MOST_RIVALS = 2


class _Verdict(NamedTuple):
    """The parser's, on a wording."""

    text: str
    reading: Reading
    doubtful: frozenset[int]  # the places of letters that are unread, or in no listed word
    unread: int
    cost: float
    changes: float = 0  # how far its sound has been moved from what was heard


class _Guess(NamedTuple):
    swap: Swap
    apart: float
    is_sure: bool  # it stands even if the rest of the sentence stays unread


def _total(verdict: _Verdict) -> float:
    return verdict.cost + verdict.changes


def load_sounds() -> None:
    """Ahead of the first note, which would otherwise hold every other message up."""
    words_by_sound()
    likeness("", "")
    for everyday in ("yes", "可以"):
        is_ordinary(everyday)


def _places_of(stretches: Sequence[str], folded: str) -> set[int]:
    found = (match for stretch in stretches for match in re.finditer(re.escape(fold(stretch)), folded))
    return {place for match in found for place in range(*match.span())}


def _judged(text: str, context: Context) -> _Verdict:
    """A name that is in no list counts as unread."""
    folded, reading = fold(text), analyse(text, context).reading
    stated, tokens = reading.stated, [token for token in scan(folded) if Tag.EDGE not in token.tags]
    unknown = {
        place for token in tokens if Tag.UNKNOWN in token.tags for place in range(token.start, token.end)
    }
    named = _places_of([*(stated.wants or ()), *(stated.exclude or ()), stated.car or ""], folded)
    unread = _places_of(reading.unparsed, folded) | (named & unknown)
    cost = len(unread) + _COST_OF_A_WORD * (len(tokens) + len(unknown))
    return _Verdict(text, reading, frozenset(unknown | unread), len(unread), cost)


def _name_on_the_page(heard: _Verdict, names: Sequence[str]) -> Swap | None:
    """People say a name's beginning, or that of its branch."""
    folded = fold(heard.text)
    parts = [part for name in names for part in words(name).split() if is_han(part[0])]
    beginnings = [part[:length] for part in parts for length in range(2, len(part) + 1)]
    for name in sorted(beginnings, key=len, reverse=True):
        for start in range(len(folded) - len(name) + 1):
            end = start + len(name)
            is_in_doubt = not heard.doubtful.isdisjoint(range(start, end))
            if (
                is_in_doubt
                and folded[start:end] not in beginnings
                and max(gaps(folded[start:end], name)) <= BLURRED
            ):
                return Swap(start, end, name)
    return None


def _name_nearby(heard: _Verdict, nearby: Sequence[str]) -> Swap | None:
    """What is wanted is not around, and something of the same sound is: 香菜, where there is 湘菜."""
    folded, names = fold(heard.text), dict.fromkeys(" ".join(nearby).split())
    for wanted in map(fold, heard.reading.stated.wants or ()):
        is_a_cuisine = Tag.CUISINE in lexicon().tags(wanted)
        if wanted in folded and not is_a_cuisine and not any(wanted in name for name in names):
            for name in (name for name in names if max(gaps(wanted, name)) == SAME_SOUND):
                return Swap(folded.index(wanted), folded.index(wanted) + len(wanted), name)
    return None


def _is_long(word: str) -> bool:
    return len(word) >= _SHORTEST_LONG_WORD


def _is_meaningful(word: str) -> bool:
    return bool(_MEANINGFUL & lexicon().tags(word))


def _is_common(word: str) -> bool:
    """A word that guides the recogniser is likelier than another of its sound: 有没有, not 又没有."""
    return len(word) > 1 and word in speech_tables()["guide"]["zh"]


def _breaks_an_everyday_word(folded: str, swap: Swap) -> bool:
    """进去 is not to become 近去. Inside a long name, the 海报 of 比亚迪海报 may go."""
    mended = swap.made_in(folded)
    is_a_long_name = _is_long(swap.word) and bool(_NAMES & lexicon().tags(swap.word))
    starts = (swap.start - 1, swap.end - 1) if is_a_long_name else range(swap.start - 1, swap.end)
    changed = (folded[at : at + 2] for at in starts if at >= 0 and folded[at : at + 2] != mended[at : at + 2])
    return any(len(pair) == 2 and all(map(is_han, pair)) and is_ordinary(pair) for pair in changed)


def _real_names_in(heard: _Verdict, real_names: str) -> set[int]:
    folded = fold(heard.text)
    pairs = (range(at, at + 2) for at in range(len(folded) - 1) if folded[at : at + 2] in real_names)
    return {place for pair in pairs if heard.doubtful.issuperset(pair) for place in pair}


def _weighed(folded: str, swap: Swap, apart: float) -> _Guess | None:
    """An everyday word is not turned into filler, or whatever is not understood could be made to vanish."""
    is_everyday = _breaks_an_everyday_word(folded, swap)
    if _is_common(swap.word) and apart < BLURRED and (_is_long(swap.word) or not is_everyday):
        return _Guess(swap, apart, is_sure=True)
    if is_everyday:
        return _Guess(swap, apart, is_sure=False) if apart < BLURRED and _is_meaningful(swap.word) else None
    could_be_chance = len(swap.word) == 2 and _NAMES.isdisjoint(lexicon().tags(swap.word))
    return _Guess(swap, apart, is_sure=apart < BLURRED and not could_be_chance)


def _guesses(heard: _Verdict, real_names: str) -> list[_Guess]:
    """The likeliest first. A letter that was read is changed only to make a word that says more."""
    folded, untouchable = fold(heard.text), _real_names_in(heard, real_names)
    guesses = []
    for start in range(len(folded)):
        for swap, apart in listed_alike(folded, start):
            changed = {at for at, letter in enumerate(swap.word, start) if letter != folded[at]}
            touches_doubt = not heard.doubtful.isdisjoint(range(start, swap.end))
            if _is_long(swap.word):
                may_change = touches_doubt or apart < BLURRED
            else:
                may_change = changed <= heard.doubtful or (touches_doubt and _is_meaningful(swap.word))
            may_change = may_change or _is_common(swap.word)
            if may_change and changed.isdisjoint(untouchable) and (guess := _weighed(folded, swap, apart)):
                guesses.append(guess)
    return sorted(guesses, key=lambda guess: guess.apart - len(guess.swap.word))


def _helps(heard: _Verdict, guess: _Guess, mended: _Verdict, *, is_final: bool) -> bool:
    """The new word must be read, and leave no scrap of a longer one that is just not listed."""
    swap = guess.swap
    edges = 1 if is_final and not _is_long(swap.word) else 0
    stands_clear = mended.doubtful.isdisjoint(range(swap.start - edges, swap.end + edges))
    is_bold = guess.apart >= BLURRED or _breaks_an_everyday_word(fold(heard.text), swap)
    is_common = guess.is_sure and _is_common(swap.word)
    reads_more = mended.unread < heard.unread or is_common or not (is_bold or mended.doubtful)
    return stands_clear and reads_more and mended.cost + guess.apart < heard.cost


class _Mender:
    def __init__(self, context: Context, page: Sequence[str], real_names: Sequence[str]) -> None:
        self._context, self._page, self._nearby = context, page, list(map(words, real_names))
        self._real_names = "|".join((*map(words, page), *self._nearby))

    def _after(self, heard: _Verdict, swap: Swap, apart: float = 0) -> _Verdict:
        return _judged(swap.made_in(heard.text), self._context)._replace(changes=heard.changes + apart)

    def _step(self, heard: _Verdict, *, only_sure: bool) -> _Verdict | None:
        if swap := _name_on_the_page(heard, self._page) or _name_nearby(heard, self._nearby):
            return self._after(heard, swap)
        guesses = [guess for guess in _guesses(heard, self._real_names) if guess.is_sure or not only_sure]
        affordable = guesses[: 1 + _MOST_LETTERS_PARSED // max(1, len(heard.text))]
        tried = ((guess, self._after(heard, guess.swap, guess.apart)) for guess in affordable)
        return min(
            (one for guess, one in tried if _helps(heard, guess, one, is_final=only_sure)),
            key=_total,
            default=None,
        )

    def _steps(self, heard: _Verdict, most: int, *, only_sure: bool) -> _Verdict:
        better = self._step(heard, only_sure=only_sure) if most else None
        return self._steps(better, most - 1, only_sure=only_sure) if better else heard

    def best_of(self, heard: _Verdict) -> _Verdict:
        """Unsure guesses stand only if, with them, the whole sentence is understood."""
        careful = self._steps(heard, _MOST_SURE_MENDS, only_sure=True)
        bold = self._steps(careful, _MOST_UNSURE_MENDS, only_sure=False)
        return careful if bold.unread or careful.reading.unsupported else bold


def _may_stand_for(other: _Verdict, first: _Verdict) -> bool:
    """It must not just leave the hard word out, or give another figure."""

    def length(verdict: _Verdict) -> int:
        return sum(atom[0].isalpha() for atom in ATOM.findall(fold(verdict.text)))

    figures = {name: value for name, value in first.reading.slots.items() if isinstance(value, int | float)}
    keeps_figures = figures.items() <= other.reading.slots.items()
    is_as_long = length(other) == length(first) or not first.text.isascii()
    return keeps_figures and is_as_long and likeness(other.text, first.text) >= _ALIKE


def _fullest(wordings: Sequence[str], context: Context) -> _Verdict:
    """Whisper is apt to leave out a note's first words or its last."""
    first, said = _judged(wordings[0], context), run_together(wordings[0])
    fuller = (
        _judged(one, context) for one in wordings if said in run_together(one) and said != run_together(one)
    )
    return next((one for one in fuller if one.unread <= first.unread and one.reading != first.reading), first)


def mended(wordings: Sequence[str], context: Context, page: Sequence[str], real_names: Sequence[str]) -> str:
    """The wording to go by. `page` has the names that are shown, and no part of `real_names` is changed."""
    mender, first = _Mender(context, page, real_names), _fullest(wordings, context)
    others = (
        _judged(wording, context)
        for wording in wordings[1:]
        if first.unread and not first.reading.unsupported
    )
    rivals = sorted((one for one in others if _may_stand_for(one, first)), key=_total)[:_MOST_RIVALS]
    usual = mender.best_of(first)
    understood = [one for one in map(mender.best_of, rivals) if not one.unread]
    return min([usual, *understood], key=lambda one: (bool(one.unread), _total(one))).text
