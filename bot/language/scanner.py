"""Text into tokens that keep their spans. Each character belongs to one token, so none is read twice."""

from dataclasses import dataclass
from itertools import compress
from math import inf
from typing import Any

from bot.language.lexicon import Meaning, lexicon
from bot.language.quantities import STARTS, Quantity, quantity_at

_LATIN = frozenset("abcdefghijklmnopqrstuvwxyzæøßðþłđı")
_DIGITS = frozenset("0123456789")
_UNKNOWN, _BREAK, _SPACE = Meaning("unknown"), Meaning("break"), Meaning("space")
_UNKNOWN_COST = 1.25  # above a word's, so that 吃点心 is 吃 + 点心 and not 吃点 + 心
# These single characters are words only where no unknown one touches them: 开 is also in 开水白菜.
_FRAGILE = frozenset(
    """walk cycle drive charge stay wait remain need target range
    at_most at_least about not state food""".split()
)


Choice = tuple[float, int, Meaning]  # a cost, an end, and what lies between


@dataclass(slots=True)
class Token:
    start: int
    end: int
    role: str
    value: Any = None


def _splits_word(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return False
    before, after = text[at - 1], text[at]
    return (before in _LATIN and (after in _LATIN or after == "'")) or (
        before in _DIGITS and after in _DIGITS
    )


def _fallback(text: str, start: int) -> tuple[int, Meaning]:
    letter, end = text[start], start + 1
    if letter > "\u3400" and letter.isalpha():
        return end, _UNKNOWN
    if letter.isspace() and letter != "\n":
        return end, _SPACE
    if not letter.isalnum():
        inside_name = (
            letter in "-'.·" and 0 < start < len(text) - 1 and (text[start - 1] + text[end]).isalnum()
        )
        return end, _SPACE if inside_name and (letter != "." or text[end].isascii()) else _BREAK
    while _splits_word(text, end):
        end += 1
    return end, _UNKNOWN


def _choices(text: str) -> dict[int, list[Choice]]:
    """The tokens that could start at each position at which another could end."""
    tree, letters = lexicon().tree, [*text, "\0\0"]  # no word goes on into the last
    choices: dict[int, list[Choice]] = {}
    reached = [True] + [False] * len(text)
    for start in compress(range(len(text)), reached):  # `reached` fills in ahead of the loop
        found = choices[start] = []
        node, stop = tree.get(letters[start]), start + 1
        while node:
            if "" in node and (letters[stop - 1] > "\u3400" or not _splits_word(text, stop)):
                found.append((1, stop, node[""]))
                reached[stop] = True
            node, stop = node.get(letters[stop]), stop + 1
        is_word = bool(found)
        if letters[start] in STARTS and (amount := quantity_at(text, start)):
            quantity, end = amount
            if not _splits_word(text, end):
                found.insert(0, (1 if quantity.unit else 1.1, end, Meaning("quantity", quantity)))
                reached[end] = True
        if not is_word and not (found and letters[start] in _DIGITS):
            end, meaning = _fallback(text, start)
            found.insert(0, (_UNKNOWN_COST if meaning is _UNKNOWN else meaning is _BREAK, end, meaning))
            reached[end] = True
    return choices


def _cheapest_reading(text: str) -> dict[int, Choice]:
    """For each position, the token that starts the reading of the rest with the fewest tokens."""
    costs, steps = {len(text): 0.0}, {}
    for start, found in reversed(_choices(text).items()):
        best = inf
        for choice in found:
            if (cost := choice[0] + costs[choice[1]]) <= best:  # of equals, the later: a longer word
                best, steps[start] = cost, choice
        costs[start] = best
    return steps


def _mend_names(tokens: list[Token], text: str) -> None:
    for i, token in enumerate(tokens):
        if token.end - token.start == 1 and token.role in _FRAGILE and text[token.start] > "\u3400":
            touching = [
                t for t in tokens[max(0, i - 1) : i + 2] if t.end == token.start or t.start == token.end
            ]
            counted = any(t.role == "quantity" and t.value.unit for t in touching)
            after_only = token.role == "not"
            if not counted and any(
                t.role == "unknown" and (t.start == token.end or not after_only) for t in touching
            ):
                token.role = "unknown"


def scan(text: str) -> list[Token]:
    """`text` is folded."""
    steps, tokens, start = _cheapest_reading(text), [], 0
    while start < len(text):
        _, end, (role, value) = steps[start]
        if role == "quantity" and not isinstance(value, Quantity):
            value = Quantity(*value)
        if role != "space":
            tokens.append(Token(start, end, role, value))
        start = end
    _mend_names(tokens, text)
    return tokens
