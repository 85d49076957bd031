"""Text into tokens that keep their spans. Each character belongs to one token, so none is read twice."""

from dataclasses import dataclass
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


def _cheapest_reading(text: str) -> list[tuple[int, Meaning]]:
    """For each position, the token that starts the reading of the rest with the fewest tokens."""
    words, prefixes, size = lexicon().words, lexicon().prefixes, len(text)
    costs, steps = [0.0] * (size + 1), [(size, _SPACE)] * size
    for start in range(size - 1, -1, -1):
        letter = text[start]
        if letter > "\u3400" and letter.isalpha():
            end, meaning = start + 1, _UNKNOWN
        elif _splits_word(text, start):
            continue
        else:
            end, meaning = _fallback(text, start)
        best = costs[end] + (_UNKNOWN_COST if meaning is _UNKNOWN else 0 if meaning is _SPACE else 1)
        if letter in STARTS and (found := quantity_at(text, start)):
            cost = costs[found[1]] + (1 if found[0].unit else 1.1)
            if cost <= best and not _splits_word(text, found[1]):
                best, end, meaning = cost, found[1], Meaning("quantity", found[0])
        stop, piece = start + 1, letter
        while piece in prefixes:
            if (
                piece in words
                and costs[stop] + 1 <= best
                and not (piece[-1] < "\u3400" and _splits_word(text, stop))
            ):
                best, end, meaning = costs[stop] + 1, stop, words[piece]
            if stop == size:
                break
            stop += 1
            piece = text[start:stop]
        costs[start], steps[start] = best, (end, meaning)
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
        end, (role, value) = steps[start]
        if role == "quantity" and not isinstance(value, Quantity):
            value = Quantity(*value)
        if role != "space":
            tokens.append(Token(start, end, role, value))
        start = end
    _mend_names(tokens, text)
    return tokens
