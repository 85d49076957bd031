"""For the dialogue: what an unknown name may be a slip for, among names that are really there or listed."""

from collections.abc import Iterable, Iterator
from functools import cache

from bot.language.lexicon import lexicon
from bot.language.ordinary import is_a_word, is_ordinary
from bot.language.scanner import scan
from bot.language.spelling import nearest_word
from bot.language.tokens import Tag, tag_set
from data.cuisines import concept_named, cuisine_of_dish
from data.text import fold, is_han, words

_WANTABLE = tag_set(Tag.FOOD, Tag.SHOP, Tag.OPERATOR)
_LONGEST_IN_PINYIN = 6  # characters


def is_listed(name: str) -> bool:
    """Whether it is a food, a shop or an operator that the grammar knows, and so is spelt as it should be."""
    return bool(_WANTABLE & lexicon().tags(name) or concept_named(name) or cuisine_of_dish(name))


def listed_parts(name: str) -> list[str]:
    """The listed words inside one that is not, the last first: 火锅 in 重庆老火锅."""
    parts = [name[token.start : token.end] for token in scan(fold(name)) if token.has(_WANTABLE)]
    return [part for part in reversed(parts) if part != name and len(part) > 1]


def _may_be_a_slip(typed: str) -> bool:
    if not typed:
        return False
    return not all(map(is_a_word, typed.split())) if typed.isascii() else not is_ordinary(typed)


def _pieces(name: str, typed: str) -> Iterator[str]:
    """The parts of a folded name that are as long as what was typed. People type "kumo" for Kumo Sushi."""
    parts, count = name.split(), len(typed.split())
    for start in range(len(parts) - count + 1):
        yield " ".join(parts[start : start + count])
    for part in parts:
        if is_han(part[0]) and typed.isascii():
            yield from (part[:length] for length in range(2, _LONGEST_IN_PINYIN + 1))
        elif is_han(part[0]):
            yield from (part[start : start + len(typed)] for start in range(len(part) - len(typed) + 1))


def meant_among(name: str, real_names: Iterable[str]) -> str | None:
    typed = words(name)
    if not _may_be_a_slip(typed):
        return None
    pieces = dict.fromkeys(piece for real in real_names for piece in _pieces(words(real), typed))
    return nearest_word(typed, (piece for piece in pieces if piece != typed))


@cache
def _listed_names() -> list[str]:
    return [word for word, entry in lexicon().words.items() if not _WANTABLE.isdisjoint(entry.tags)]


def meant_among_listed(name: str) -> str | None:
    typed = words(name)
    return nearest_word(typed, _listed_names()) if _may_be_a_slip(typed) else None
