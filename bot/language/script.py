"""Which language a sentence asks to be answered in."""

import re
from typing import Literal

from bot.language.lexicon import lexicon
from data.text import is_han, is_traditional

Language = Literal["zh-Hans", "zh-Hant", "en"]
_LATIN_WORD = re.compile("[A-Za-z]+")


def language_of_tag(code: str | None) -> Language:
    """For a language tag as Telegram gives it."""
    code = (code or "zh").lower()
    if code.startswith("yue") or any(part in code for part in ("hant", "-tw", "-hk", "-mo")):
        return "zh-Hant"
    return "zh-Hans" if code.startswith("zh") else "en"


def language_of(text: str, current: Language, *, has_english_words: bool) -> Language | None:
    """None where the text does not tell, as with a name, a figure or a plug's code."""
    han = [letter for letter in text if is_han(letter)]
    if not han:
        return "en" if has_english_words else None
    mostly_english = has_english_words and len(_LATIN_WORD.findall(text)) > len(han)
    if mostly_english and current == "en":
        return "en"
    if is_traditional("".join(han)):
        return "zh-Hant"
    letters = lexicon().letters
    if not letters["simplified"].isdisjoint(han):
        return "zh-Hans"
    is_cantonese = not letters["cantonese"].isdisjoint(han)
    return "zh-Hant" if is_cantonese or current == "zh-Hant" else "zh-Hans"
