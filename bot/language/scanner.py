"""Text into tokens that keep their spans. Each character belongs to one token, so none is read twice.

Listed words and quantities compete, and the reading with the fewest tokens wins.
"""

from math import inf
from typing import NamedTuple

from bot.language.lexicon import ATOM, Word, lexicon, plain
from bot.language.quantities import STARTS, quantity_at
from bot.language.tokens import Quantity, Tag, Token, tag_set
from data.text import is_han

_UNKNOWN_COST = 1.25  # above a word's, so that 吃点心 is 吃 + 点心 and not 吃点 + 心
_BARE_NUMBER_COST = 1.1
_UNKNOWN = Word(tag_set(Tag.UNKNOWN, Tag.NAME))
_EDGE = Word(tag_set(Tag.EDGE))
_QUESTION = Word(tag_set(Tag.EDGE, Tag.QUESTION))
_SPACE = Word(frozenset())
_JOINS_NAMES = frozenset("-'.·")


class _Choice(NamedTuple):
    cost: float
    end: int
    word: Word
    spelling: str = ""


def _quantity_tags(quantity: Quantity, first_letter: str) -> set[str]:
    tags = {Tag.QUANTITY, quantity.unit or Tag.NUMBER, f"~{quantity.unit_word}"}
    tags.update(name for name, (low, high) in lexicon().sizes.items() if low <= quantity.value <= high)
    if quantity.low is not None:
        tags.add(Tag.SPAN)
    if quantity.plus:
        tags.add(Tag.FLOOR)
    if first_letter.isalpha():
        tags.add(Tag.SPELLED)
    return set(map(str, tags))


def _unlisted(text: str, start: int, end: int) -> _Choice:
    atom, before, after = text[start:end], text[start - 1 : start], text[end : end + 1]
    if atom[0].isalnum():
        return _Choice(_UNKNOWN_COST, end, _UNKNOWN, plain(atom))
    if atom.isspace() and atom != "\n":
        parts_clauses = is_han(before) and is_han(after)  # in Chinese a space is a comma
        return _Choice(0, end, _EDGE if parts_clauses else _SPACE)
    if atom in _JOINS_NAMES and before.isalnum() and after.isalnum() and (atom != "." or after.isascii()):
        return _Choice(0, end, _SPACE)
    return _Choice(1, end, _QUESTION if atom == "?" else _EDGE)


def _choices_at(text: str, start: int, atom_ends: dict[int, int]) -> list[_Choice]:
    """The tokens that could start here, the shortest words first."""
    words, beginnings = lexicon().words, lexicon().beginnings
    found: list[_Choice] = []
    spelling, end = "", start
    while spelling in beginnings and end in atom_ends:
        atom = text[end : atom_ends[end]]
        spelling += " " if atom.isspace() and atom != "\n" else plain(atom) or atom
        end = atom_ends[end]
        if spelling in words:
            found.append(_Choice(1, end, words[spelling], spelling))
    is_listed = bool(found)
    amount = quantity_at(text, start) if text[start] in STARTS else None
    if amount and (amount[1] in atom_ends or amount[1] == len(text)):
        quantity, end = amount
        # 一点 is a particle, and one o'clock: patterns get both.
        same = [index for index, choice in enumerate(found) if choice.end == end]
        for index in same:
            found[index] = found[index]._replace(word=found[index].word._replace(quantity=quantity))
        if not same:
            cost = 1 if quantity.unit else _BARE_NUMBER_COST
            found.insert(0, _Choice(cost, end, Word(frozenset(), quantity=quantity)))
    is_figure = bool(found) and text[start].isdecimal()
    if not is_listed and not is_figure:
        found.insert(0, _unlisted(text, start, atom_ends[start]))
    return found


def _cheapest_reading(text: str) -> dict[int, _Choice]:
    """For each position that a token can start at, the token that starts the best reading of the rest."""
    atom_ends = {atom.start(): atom.end() for atom in ATOM.finditer(text)}
    choices: dict[int, list[_Choice]] = {}
    reached = {0}
    for start in atom_ends:
        if start in reached:
            choices[start] = _choices_at(text, start, atom_ends)
            reached.update([choice.end for choice in choices[start]])
    costs, steps = {len(text): 0.0}, {}
    for start, found in reversed(choices.items()):
        best = inf
        for choice in found:
            cost = choice.cost + costs[choice.end]
            if cost <= best:  # of equals, the later: a longer word
                best, steps[start] = cost, choice
        costs[start] = best
    return steps


def scan(folded: str) -> list[Token]:
    """The tokens of a folded text, between two edges that stand for its ends."""
    steps, start = _cheapest_reading(folded), 0
    tokens = [Token(0, 0, tag_set(Tag.EDGE, Tag.START))]
    while start < len(folded):
        _, end, word, spelling = steps[start]
        if word is not _SPACE:
            tags = word.tags | {spelling}
            if word.quantity:
                tags |= _quantity_tags(word.quantity, folded[start])
            if folded[start].isascii() and folded[start].isalpha():
                tags |= {str(Tag.LATIN)}
            tokens.append(Token(start, end, tags, word.meanings, word.quantity))
        start = end
    return [*tokens, Token(start, start, tag_set(Tag.EDGE, Tag.END))]
