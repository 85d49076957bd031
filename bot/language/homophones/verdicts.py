"""How much of a wording the parser understands."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.language.parser import Context, analyse
from bot.language.reading import Reading
from bot.language.scanner import scan
from bot.language.tokens import Tag
from data.text import fold

# In letters left unread. Of two readings, the one in fewer and longer words is the likelier.
_COST_OF_A_WORD = 0.4


class Verdict(NamedTuple):
    """The parser's, on a wording."""

    text: str
    reading: Reading
    doubtful: frozenset[int]  # the places of letters that are unread, or in no listed word
    unread: int
    cost: float
    changes: float = 0  # how far its sound has been moved from what was heard

    def total_cost(self) -> float:
        return self.cost + self.changes


def _places_of(stretches: Sequence[str], folded: str) -> set[int]:
    found = (match for stretch in stretches for match in re.finditer(re.escape(fold(stretch)), folded))
    return {place for match in found for place in range(*match.span())}


def judged(text: str, context: Context) -> Verdict:
    """A name that is in no list counts as unread."""
    folded, reading = fold(text), analyse(text, context).reading
    stated, tokens = reading.stated, [token for token in scan(folded) if Tag.EDGE not in token.tags]
    unknown = {
        place for token in tokens if Tag.UNKNOWN in token.tags for place in range(token.start, token.end)
    }
    named = _places_of([*(stated.wants or ()), *(stated.exclude or ()), stated.car or ""], folded)
    unread = _places_of(reading.unparsed, folded) | (named & unknown)
    cost = len(unread) + _COST_OF_A_WORD * (len(tokens) + len(unknown))
    return Verdict(text, reading, frozenset(unknown | unread), len(unread), cost)
