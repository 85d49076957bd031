"""Which language a sentence asks to be answered in."""

import re
from typing import Literal

from bot.language.lexicon import lexicon
from bot.language.tokens import Tag
from data.text import is_han, is_traditional

Language = Literal["zh-Hans", "zh-Hant", "en"]
_LATIN_WORD = re.compile("[A-Za-z]+")
_LETTERS_IN_A_WORD = 2  # of Chinese


def language_of_tag(code: str | None) -> Language:
    """For a language tag as Telegram gives it."""
    code = (code or "zh").lower()
    if code.startswith("yue") or any(part in code for part in ("hant", "-tw", "-hk", "-mo")):
        return "zh-Hant"
    return "zh-Hans" if code.startswith("zh") else "en"


def _is_one_foreign_word(text: str, han: str, current: Language) -> bool:
    if current != "en":
        return not han and len(_LATIN_WORD.findall(text)) == 1
    return len(han) <= _LETTERS_IN_A_WORD or Tag.NAME in lexicon().tags(han)


def language_of(
    text: str, current: Language, *, has_english_words: bool, is_settled: bool
) -> Language | None:
    """None where the text does not tell, as with a name, a figure or a plug's code.

    `is_settled`: the person has written in the current language before.
    """
    han = "".join(filter(is_han, text))
    if is_settled and _is_one_foreign_word(text, han, current):
        return None
    if not han:
        return "en" if has_english_words else None
    mostly_english = has_english_words and len(_LATIN_WORD.findall(text)) > len(han)
    if mostly_english and current == "en":
        return "en"
    if is_traditional(han):
        return "zh-Hant"
    letters = lexicon().letters
    if not letters["simplified"].isdisjoint(han):
        return "zh-Hans"
    is_cantonese = not letters["cantonese"].isdisjoint(han)
    return "zh-Hant" if is_cantonese or current == "zh-Hant" else "zh-Hans"
