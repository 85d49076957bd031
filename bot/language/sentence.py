"""A scanned sentence, and short looks to either side of a token."""

from collections.abc import Container

from bot.language.patch import Patch
from bot.language.scanner import Token, scan
from data.text import fold

NOTHING = Token(0, 0, "break")
QUIET = frozenset({"filler", "glue", "lead", "tail"})
_REACH = 6  # a bounded look keeps the whole linear


class Sentence:
    def __init__(self, text: str) -> None:
        self.text, self.folded = text, fold(text)
        self.tokens = scan(self.folded)
        self.patch = Patch()
        self.unread: list[tuple[int, int]] = []

    def at(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else NOTHING

    def seek(self, index: int, step: int, past: Container[str] = QUIET) -> int:
        """The index of the next token in one direction whose role is not in `past`; -1 if none is near."""
        tokens = self.tokens
        for i in range(index + step, max(-1, min(len(tokens), index + step * (_REACH + 1))), step):
            if tokens[i].role not in past:
                return i
        return -1

    def beside(self, index: int, step: int, past: Container[str] = QUIET) -> Token:
        return self.at(self.seek(index, step, past))

    def said(self, token: Token) -> str:
        return self.text[token.start : token.end]

    def word(self, token: Token) -> str:
        return self.folded[token.start : token.end]

    def give_up(self, first: Token, last: Token | None = None) -> None:
        self.unread.append((first.start, (last or first).end))


def kind_of(token: Token) -> str | None:
    return token.value.get("kind") if token.role == "state" else None
