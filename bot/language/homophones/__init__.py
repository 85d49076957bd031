"""A transcript's words, where the recogniser wrote others of the same sound.

A typist who slips gets most characters right; a recogniser may get none of them right. So this goes further
than `typos.py`, and like it keeps a guess only if the parser then understands more.
"""

from collections.abc import Sequence

from bot.language.homophones.guesses import guesses_at, helps
from bot.language.homophones.names import name_nearby, name_on_the_page
from bot.language.homophones.sounds import Swap, words_by_sound
from bot.language.homophones.verdicts import Verdict, judged
from bot.language.lexicon import ATOM
from bot.language.ordinary import load_frequencies
from bot.language.parser import Context
from bot.language.spelling import likeness
from data.text import fold, run_together, words

_ALIKE = 0.85
_MOST_LETTERS_PARSED = 600  # for one mend, so that a long note gets fewer guesses
_MOST_SURE_MENDS, _MOST_UNSURE_MENDS = 4, 3
_MOST_RIVALS = 2


def load_sounds() -> None:
    """Ahead of the first note, which would otherwise hold every other message up."""
    words_by_sound()
    likeness("", "")
    load_frequencies()


class _Mender:
    def __init__(self, context: Context, page: Sequence[str], real_names: Sequence[str]) -> None:
        self._context, self._page, self._nearby = context, page, list(map(words, real_names))
        self._real_names = "|".join((*map(words, page), *self._nearby))

    def _after(self, heard: Verdict, swap: Swap, apart: float = 0) -> Verdict:
        return judged(swap.made_in(heard.text), self._context)._replace(changes=heard.changes + apart)

    def _step(self, heard: Verdict, *, only_sure: bool) -> Verdict | None:
        if swap := name_on_the_page(heard, self._page) or name_nearby(heard, self._nearby):
            return self._after(heard, swap)
        guesses = [guess for guess in guesses_at(heard, self._real_names) if guess.is_sure or not only_sure]
        affordable = guesses[: 1 + _MOST_LETTERS_PARSED // max(1, len(heard.text))]
        tried = ((guess, self._after(heard, guess.swap, guess.apart)) for guess in affordable)
        return min(
            (one for guess, one in tried if helps(heard, guess, one, is_final=only_sure)),
            key=Verdict.total_cost,
            default=None,
        )

    def _steps(self, heard: Verdict, most: int, *, only_sure: bool) -> Verdict:
        better = self._step(heard, only_sure=only_sure) if most else None
        return self._steps(better, most - 1, only_sure=only_sure) if better else heard

    def best_of(self, heard: Verdict) -> Verdict:
        """Unsure guesses stand only if, with them, the whole sentence is understood."""
        careful = self._steps(heard, _MOST_SURE_MENDS, only_sure=True)
        bold = self._steps(careful, _MOST_UNSURE_MENDS, only_sure=False)
        return careful if bold.unread or careful.reading.unsupported else bold


def _may_stand_for(other: Verdict, first: Verdict) -> bool:
    """It must not just leave the hard word out, or give another figure."""

    def length(verdict: Verdict) -> int:
        return sum(atom[0].isalpha() for atom in ATOM.findall(fold(verdict.text)))

    figures = {name: value for name, value in first.reading.slots.items() if isinstance(value, int | float)}
    keeps_figures = figures.items() <= other.reading.slots.items()
    is_as_long = length(other) == length(first) or not first.text.isascii()
    return keeps_figures and is_as_long and likeness(other.text, first.text) >= _ALIKE


def _fullest(wordings: Sequence[str], context: Context) -> Verdict:
    """Whisper is apt to leave out a note's first words or its last."""
    first, said = judged(wordings[0], context), run_together(wordings[0])

    def says_more(wording: str) -> bool:
        letters = run_together(wording)
        return said in letters and said != letters

    fuller = (judged(one, context) for one in wordings if says_more(one))
    return next((one for one in fuller if one.unread <= first.unread and one.reading != first.reading), first)


def _rivals(first: Verdict, others: Sequence[str], context: Context) -> list[Verdict]:
    """The other wordings that are worth mending: none, if the first is understood."""
    if not first.unread or first.reading.unsupported:
        return []
    verdicts = (judged(wording, context) for wording in others)
    alike = [one for one in verdicts if _may_stand_for(one, first)]
    return sorted(alike, key=Verdict.total_cost)[:_MOST_RIVALS]


def mended(wordings: Sequence[str], context: Context, page: Sequence[str], real_names: Sequence[str]) -> str:
    """The wording to go by. `page` has the names that are shown, and no part of `real_names` is changed."""
    mender, first = _Mender(context, page, real_names), _fullest(wordings, context)
    rivals = _rivals(first, wordings[1:], context)
    usual = mender.best_of(first)
    understood = [one for one in map(mender.best_of, rivals) if not one.unread]
    return min([usual, *understood], key=lambda one: (bool(one.unread), one.total_cost())).text
