"""One spelling for comparing words, whatever their script, width, case or accents."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import product

from opencc import OpenCC

HAN = "\u3400-\u9fff\U00020000-\U0003134f"
_WORD = re.compile(f"[{HAN}]+|[^\\W_{HAN}]+")
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
# Letters that Unicode does not take apart, and whatever people use for an apostrophe.
_TYPED = dict(zip("øłđðħıŧ", "olddhit", strict=True)) | {"æ": "ae", "œ": "oe", "ß": "ss", "þ": "th"}
_TYPED |= dict.fromkeys("'`´ʼʻ′‛", "")
_NOT_TYPED = re.compile(f"[{''.join(_TYPED)}]")
_CHOICE = re.compile(r"\{([^}]*)\}")


@cache
def _converter(way: str) -> Callable[[str], str]:
    convert: Callable[[str], str] = OpenCC(way).convert
    return convert


class _Letters(dict[int, str]):
    """Maps a character to one character, so that positions in a text survive folding."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        plain = unicodedata.normalize("NFKC", letter).lower()
        if code < 0x2000 or len(plain) != 1:
            plain = unicodedata.normalize("NFD", letter.lower())[0]
        elif 0xD800 <= code <= 0xDFFF:
            plain = " "
        elif code >= 0x3400:
            plain = _converter("t2s")(plain)[:1] or plain
        if code <= 0xFFFF:  # keeps the table bounded
            self[code] = plain
        return plain


_LETTERS = _Letters(str.maketrans({"’": "'", "‘": "'", "著": "着"}))


def fold(text: str) -> str:
    """Lower case, half width, unaccented and Simplified; as long as `text`."""
    return text.lower() if text.isascii() else text.translate(_LETTERS)


def in_script(text: str, *, traditional: bool) -> str:
    return text if text.isascii() else _converter("s2tw" if traditional else "t2s")(text)


def is_han(letter: str) -> bool:
    return letter >= "\u3400" and letter.isalpha()


def is_traditional(han: str) -> bool:
    """`han` is Chinese characters. 著 and 乾 are also written in Simplified text."""
    return any(fold(letter) != letter for letter in han if letter not in "著乾")


def words_as_spelt(text: str) -> str:
    """As `words`, but ø stays ø. Stored ids were made from this, so it must never change."""
    return " ".join(_WORD.findall(fold(text).replace("'", "")))


def words(text: str) -> str:
    """The folded words of a text, one space apart, as one would type them on a plain keyboard."""
    typed = _NOT_TYPED.sub(lambda letter: _TYPED[letter[0]], fold(text))
    return " ".join(_WORD.findall(typed))


def run_together(text: str) -> str:
    """As `words`, with no spaces, so that the keys of two texts add up to that of both."""
    return words(text).replace(" ", "")


def one_line(text: str, limit: int) -> str:
    """Outside text made safe to show: no control characters, no line breaks, not too long."""
    if not text.isprintable() or "  " in text:
        text = " ".join(_UNPRINTABLE.sub(" ", text).split())
    text = unicodedata.normalize("NFC", text.strip())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def spellings(entry: str) -> list[str]:
    """The words of a word list: `|` or a line break parts them, and `找{,个}` is 找 and 找个."""
    found: list[str] = []
    for word in re.split(r"[|\n]", entry):
        if "{" in word:
            parts = [
                part.split(",") if i % 2 else [part] for i, part in enumerate(_CHOICE.split(word.strip()))
            ]
            found += map("".join, product(*parts))
        else:
            found.append(word.strip())
    return [word for word in found if word]
