"""Patterns over tokens, and how the grammar's files write them. docs/language.md has the notation."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from bot.language.meanings import GrammarError, Meaning, read_meanings, tags_of
from bot.language.tokens import Tag

_GAP = "..."
_MOST_REPEATS = 3
_SHAPE = re.compile(r"(?:\((?P<before>[^()]+)\) )?(?P<claimed>[^()]+?)(?: \((?P<after>[^()]+)\))?")
_TERM = re.compile(r"([&!]?)([^&!]+)")

# The tags that a name in a pattern stands for: a set's members, a class, a meaning or one word.
Resolver = Callable[[str], Iterable[str]]


@dataclass(frozen=True, slots=True)
class Test:
    """`A|B&C!D`: a token that is A or B, and is C, and is not D."""

    groups: tuple[frozenset[str], ...]
    barred: frozenset[str]

    def accepts(self, tags: frozenset[str] | set[str]) -> bool:
        for group in self.groups:
            if group.isdisjoint(tags):
                return False
        return self.barred.isdisjoint(tags)


@dataclass(frozen=True, slots=True)
class Element:
    test: Test
    claimed: bool  # false for context, which is looked at and left as it is
    optional: bool = False
    after_gap: bool = False  # any few words of the clause may come first


@dataclass(frozen=True, slots=True, eq=False)
class Pattern:
    """Matching starts at the anchor, and works outwards in both directions."""

    written: str
    anchor: Test
    leftwards: tuple[Element, ...]
    rightwards: tuple[Element, ...]
    required: frozenset[frozenset[str]]  # the sentence must hold a tag of each, or nothing is tried
    barred: frozenset[str]  # and none of these
    tight: bool  # particles are not stepped over
    keeps_anchor: bool  # the token that results is the anchor with more tags, and not a new one
    adds: frozenset[str]
    removes: frozenset[str]
    meanings: tuple[Meaning, ...]
    examples: tuple[str, ...]


def read_test(written: str, resolve: Resolver) -> Test:
    groups, barred = [], set[str]()
    for sign, names in _TERM.findall(written):
        tags = frozenset(tag for name in names.split("|") for tag in resolve(name))
        if sign == "!":
            barred |= tags
        else:
            groups.append(tags)
    return Test(tuple(groups), frozenset(barred))


def _elements(terms: list[str], resolve: Resolver, *, claimed: bool) -> list[Element]:
    """`terms` are in the order in which they are matched, away from the anchor."""
    elements: list[Element] = []
    after_gap = False
    for term in terms:
        if term == _GAP and claimed:
            raise GrammarError("a gap would swallow words, so it may stand only in context")
        if term == _GAP:
            after_gap = True
            continue
        repeats = term.endswith("*") and not term.endswith("=*")
        optional = repeats or term.endswith("?")
        element = Element(read_test(term[:-1] if optional else term, resolve), claimed, optional)
        elements.append(replace(element, after_gap=after_gap))
        elements += [element] * (_MOST_REPEATS - 1 if repeats else 0)
        after_gap = False
    return elements


def _anchor_among(terms: list[str]) -> int:
    """The term in angle brackets, or else the first that must be there."""
    for index, term in enumerate(terms):
        if term.startswith("<"):
            return index
    return next(index for index, term in enumerate(terms) if not term.endswith("?"))


def read_pattern(
    resolve: Resolver,
    *,
    match: str,
    like: str,
    means: str = "",
    tag: str = "",
    when: str = "",
    tight: bool = False,
) -> Pattern:
    """The keywords are the keys of a pattern in the grammar's files."""
    shape = _SHAPE.fullmatch(match)
    if shape is None or not (means or tag):
        raise GrammarError(f"{match!r} needs the form (before) claimed (after), and `means` or `tag`")
    before, claimed, after = ((part or "").split() for part in shape.groups())
    at = _anchor_among(claimed)
    anchor = read_test(claimed[at].strip("<>"), resolve)
    leftwards = _elements(claimed[:at][::-1], resolve, claimed=True)
    leftwards += _elements(before[::-1], resolve, claimed=False)
    rightwards = _elements(claimed[at + 1 :], resolve, claimed=True)
    rightwards += _elements(after, resolve, claimed=False)
    sentence = read_test(when, resolve)
    tests = [anchor, sentence, *(e.test for e in (*leftwards, *rightwards) if not e.optional)]
    adds = {name for name in tag.split() if not name.startswith("-")}
    if means:
        adds |= {Tag.READ, *tags_of(means)}
    return Pattern(
        written=match,
        anchor=anchor,
        leftwards=tuple(leftwards),
        rightwards=tuple(rightwards),
        required=frozenset(group for test in tests for group in test.groups),
        barred=sentence.barred,
        tight=tight,
        keeps_anchor=claimed[at].startswith("<") and not means,
        adds=frozenset(adds),
        removes=frozenset(name[1:] for name in tag.split() if name.startswith("-")),
        meanings=read_meanings(means),
        examples=tuple(like.split("|")),
    )
