"""Which listed words may be put in, and how sure each is."""

from typing import NamedTuple

from bot.language.homophones.sounds import BLURRED, Swap, listed_alike
from bot.language.homophones.verdicts import Verdict
from bot.language.lexicon import lexicon
from bot.language.ordinary import is_ordinary
from bot.language.speech import speech_tables
from bot.language.tokens import Tag, tag_set
from data.text import fold, is_han

_NAMES = tag_set(Tag.NAME, Tag.CAR)
_MEANINGFUL = tag_set(Tag.NAME, Tag.READ, Tag.DENY)
_SHORTEST_LONG_WORD = 3  # characters


class Guess(NamedTuple):
    swap: Swap
    apart: float
    is_sure: bool  # it stands even if the rest of the sentence stays unread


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


def _real_names_in(heard: Verdict, real_names: str) -> set[int]:
    folded = fold(heard.text)
    pairs = (range(at, at + 2) for at in range(len(folded) - 1) if folded[at : at + 2] in real_names)
    return {place for pair in pairs if heard.doubtful.issuperset(pair) for place in pair}


def _weighed(folded: str, swap: Swap, apart: float) -> Guess | None:
    """An everyday word is not turned into filler, or whatever is not understood could be made to vanish."""
    is_everyday = _breaks_an_everyday_word(folded, swap)
    if _is_common(swap.word) and apart < BLURRED and (_is_long(swap.word) or not is_everyday):
        return Guess(swap, apart, is_sure=True)
    if is_everyday:
        return Guess(swap, apart, is_sure=False) if apart < BLURRED and _is_meaningful(swap.word) else None
    could_be_chance = len(swap.word) == 2 and _NAMES.isdisjoint(lexicon().tags(swap.word))
    return Guess(swap, apart, is_sure=apart < BLURRED and not could_be_chance)


def _may_change(heard: Verdict, swap: Swap, apart: float, changed: set[int]) -> bool:
    """A letter that was read is changed only to make a word that says more."""
    if _is_common(swap.word):
        return True
    touches_doubt = not heard.doubtful.isdisjoint(range(swap.start, swap.end))
    if _is_long(swap.word):
        return touches_doubt or apart < BLURRED
    return changed <= heard.doubtful or (touches_doubt and _is_meaningful(swap.word))


def guesses_at(heard: Verdict, real_names: str) -> list[Guess]:
    """The likeliest first."""
    folded, untouchable = fold(heard.text), _real_names_in(heard, real_names)
    guesses = []
    for start in range(len(folded)):
        for swap, apart in listed_alike(folded, start):
            changed = {at for at, letter in enumerate(swap.word, start) if letter != folded[at]}
            is_allowed = changed.isdisjoint(untouchable) and _may_change(heard, swap, apart, changed)
            if is_allowed and (guess := _weighed(folded, swap, apart)):
                guesses.append(guess)
    return sorted(guesses, key=lambda guess: guess.apart - len(guess.swap.word))


def helps(heard: Verdict, guess: Guess, mended: Verdict, *, is_final: bool) -> bool:
    """The new word must be read, and leave no scrap of a longer one that is just not listed."""
    swap = guess.swap
    edges = 1 if is_final and not _is_long(swap.word) else 0
    stands_clear = mended.doubtful.isdisjoint(range(swap.start - edges, swap.end + edges))
    is_bold = guess.apart >= BLURRED or _breaks_an_everyday_word(fold(heard.text), swap)
    is_common = guess.is_sure and _is_common(swap.word)
    reads_more = mended.unread < heard.unread or is_common or not (is_bold or mended.doubtful)
    return stands_clear and reads_more and mended.cost + guess.apart < heard.cost
