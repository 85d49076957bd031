"""What a correction makes of the sentence that was misheard: 不对，是一百五; "50, not 15"; "I said ramen"."""

from bot.language.corrections.figures import figure_swap, figures_in
from bot.language.corrections.forms import Correction, WhichPart, corrections_in
from bot.language.corrections.words import word_swap
from bot.language.homophones.sounds import Swap
from bot.language.meanings import Mark
from bot.language.parser import analyse
from bot.language.speech import is_no
from bot.language.tokens import Form

__all__ = ["WhichPart", "corrected"]
_LONGEST_CORRECTION = 80


def _goes_on(heard: str, correction: Correction) -> bool:
    """Whether it asks, orders, picks or allows something more, as 哦，火锅也行 does."""
    reading = analyse(correction.right).reading
    adds = Mark.ALSO in reading.marks or reading.has(Form.ANYHOW, Form.TOO)
    picks = reading.picks and not analyse(heard).reading.picks
    return correction.wrong is None and bool(adds or picks or reading.is_a_question or reading.command)


def _changes_the_kind(mended: str, correction: Correction) -> bool:
    kinds = {analyse(text).reading.stated.kind for text in (mended, correction.right)}
    return len(kinds - {None}) > 1


def _swap(heard: str, correction: Correction) -> Swap | None:
    if not figures_in(correction.right):
        return word_swap(heard, correction)
    swap = figure_swap(heard, correction)
    names_words = correction.wrong and not figures_in(correction.wrong)
    return word_swap(heard, correction) if swap is None and names_words else swap


def corrected(heard: str, message: str, *, must_be_announced: bool = False) -> str | None:
    """None where the message is no correction of it, or says more besides. Raises `WhichPart`."""
    if len(message) > _LONGEST_CORRECTION:
        return None
    corrections, text = corrections_in(message), heard
    if not corrections and is_no(message):
        raise WhichPart
    put_in: list[str] = []
    for correction in corrections:
        is_ruled_out = _goes_on(heard, correction) or (must_be_announced and not correction.is_announced)
        swap = None if is_ruled_out else _swap(text, correction)
        if swap is None:
            return None
        text = swap.made_in(text)
        put_in.append(swap.word)
        undoes_an_earlier_one = not all(word in text for word in put_in)
        if undoes_an_earlier_one or _changes_the_kind(text, correction):
            return None
    return text if corrections else None
