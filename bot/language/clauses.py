"""Cuts tokens into clauses, and settles how each meaning is meant: denied, past, another's, or asked.

This is done once, here, for wants, sorts and commands alike. No pattern needs to think of it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from bot.language.lexicon import lexicon
from bot.language.meanings import (
    AsksFor,
    Clears,
    Command,
    Declines,
    Mark,
    Meaning,
    Needs,
    Picks,
    Sets,
    Step,
    Suggests,
    Topic,
)
from bot.language.tokens import QUIET, Tag, Token, tag_set
from bot.query.kinds import SearchKind
from bot.query.slots import CAR_FACTS
from data.features import FREE_PARKING, is_diet

_DENIALS = tag_set(Tag.DENY, Tag.DENY_AFTER)
_WAIVERS = tag_set(Tag.WAIVE, Tag.WAIVE_AFTER)
_LOOKS_BACK = tag_set(Tag.DENY_AFTER, Tag.WAIVE_AFTER)
MARKERS = _DENIALS | _WAIVERS | tag_set(Tag.PAST)
_JOINS_A_LIST = tag_set(Tag.AND, Tag.PARTICLE)
_WIDEST_SCOPE = 32  # tokens; the bound keeps the whole linear
_PERSONAL = (Mark.OWN_CAR, Command.SAVE_HOME, Command.SAVE_WORK)


@dataclass(eq=False)
class Clause:
    tokens: list[Token] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)


@dataclass(frozen=True, eq=False)
class Statement:
    """What one token comes to. A word that no statement cites, and that is not quiet, is reported."""

    meanings: tuple[Meaning, ...]
    token: Token
    clause: Clause
    markers: tuple[Token, ...] = ()

    @property
    def named_kinds(self) -> list[SearchKind]:
        return [one.value for one in self.meanings if isinstance(one, Sets) and one.slot == "kind"]


def _is_content(token: Token) -> bool:
    """Something that a marker can bear on; a verb such as "eat" only leads up to it."""
    return not (token.has(QUIET) or token.has(MARKERS))


def _opens_a_clause(token: Token, previous: Token) -> bool:
    """A denial is not parted from its verb: 充电站 别给我 找 地库的."""
    if Tag.OPENER not in token.tags:
        return False
    is_bare_denial = Tag.DENY in previous.tags and Tag.EAT not in previous.tags
    return not (is_bare_denial and Tag.SEEK in token.tags)


def cut(tokens: list[Token]) -> list[Clause]:
    """At punctuation, and where a new subject or wish follows something said: 不吃火锅 | 想吃烧烤."""
    clauses, has_content = [Clause()], False
    for previous, token in pairwise(tokens):
        is_edge = Tag.EDGE in token.tags
        if is_edge or (has_content and _opens_a_clause(token, previous)):
            clauses.append(Clause())
            has_content = False
        if not is_edge:
            clauses[-1].tokens.append(token)
            clauses[-1].tags |= token.tags
            has_content = has_content or _is_content(token)
    return [clause for clause in clauses if clause.tokens]


def is_kind(meaning: Meaning) -> bool:
    return isinstance(meaning, Suggests) or (isinstance(meaning, Sets) and meaning.slot == "kind")


def _sort_of(token: Token) -> object:
    """Equal for the members of one list."""
    meaning = next((meaning for meaning in token.meanings if not is_kind(meaning)), None)
    return meaning.slot if isinstance(meaning, Sets) else type(meaning)


def _reach(tokens: list[Token], *, forwards: bool) -> list[Token]:
    """What a marker bears on: the nearest meaning, and the list that it is in.

    `tokens` lead away from the marker. Words that are not understood count, and end the look at a
    link: in 不油腻的川菜 it is not 川菜 that is denied.
    """
    reached: list[Token] = []
    passed_unknown = False
    for token in tokens:
        if token.has(MARKERS) and not token.meanings:
            if reached or passed_unknown:
                break
        elif not _is_content(token):
            ends_list = bool(reached) and not token.has(_JOINS_A_LIST)
            is_link = forwards and Tag.LINK in token.tags
            if ends_list or (is_link and (passed_unknown or reached)):
                break
        elif not token.meanings:
            passed_unknown = True
        elif reached and _sort_of(token) != _sort_of(reached[0]):
            break
        else:
            reached.append(token)
    return reached


def _scope(marker_at: int, clause: Clause, previous: Clause | None) -> list[Token]:
    marker = clause.tokens[marker_at]
    before = clause.tokens[max(0, marker_at - _WIDEST_SCOPE) : marker_at][::-1]
    after = clause.tokens[marker_at + 1 : marker_at + _WIDEST_SCOPE]
    if not marker.has(_LOOKS_BACK) and any(map(_is_content, after)):
        return _reach(after, forwards=True)
    # With nothing after it, a marker bears on what went before: 火锅不想吃, "tacos last night".
    may_look_back = marker.has(_LOOKS_BACK) or Tag.PAST in marker.tags or Tag.ENGLISH not in marker.tags
    if may_look_back and any(map(_is_content, before)):
        return _reach(before, forwards=False)
    if may_look_back and previous and Tag.PAST not in marker.tags:
        earlier = _reach(previous.tokens[-_WIDEST_SCOPE:][::-1], forwards=False)
        if earlier and _sort_of(earlier[0]) == "wants":
            return earlier
    return [token for token in after if token.meanings][:1]  # a bare verb: 不吃了


def _denied(meaning: Meaning) -> tuple[Meaning, ...] | None:
    """None where the denial cannot be applied, and so is reported."""
    if meaning in lexicon().denied:
        return lexicon().denied[meaning]
    match meaning:
        case Sets("wants", word):
            return (Sets("exclude", word),)
        case Needs(feature) if is_diet(feature):  # not being vegan rules nothing out
            return (Declines(meaning),)
        case Needs(feature, present):
            return (Needs(feature, not present),)
        case Sets("sort" | "kind") | Suggests() | Command() | Step() | Picks():
            return (Declines(meaning),)
        case Sets("to"):
            return (Clears("to"),)
        case Mark.FREE_AS_VACANT | Mark.IS_HERE:
            return ()
    return None


def _waived(meaning: Meaning) -> tuple[Meaning, ...]:
    match meaning:
        case Sets(slot) if slot not in ("sort", "kind", *CAR_FACTS):
            return (Clears(slot),)
        case Mark.OPENING | Mark.CLOSED:
            return (Clears("open_now"),)
        case Mark.FULL:
            return (Clears("free_only"),)
        case Topic.PARKING:  # 停车费无所谓
            return (Declines(Needs(FREE_PARKING, True)),)
        case Needs(feature, False):  # 收费停车也行
            return (Declines(Needs(feature, True)),)
    return (Declines(meaning),)


def _past(meaning: Meaning) -> tuple[Meaning, ...] | None:
    """What was eaten yesterday is not wanted today. Nothing else in the past is a wish."""
    match meaning:
        case Sets("wants", word):
            return (Sets("exclude", word),)
        case Picks():
            return (Declines(meaning),)
    return None


def _as_marked(token: Token, markers: list[Token], *, wanted_again: bool) -> tuple[Meaning, ...] | None:
    """The token's meanings under its markers. The kind stays: 不要慢充 is still about chargers."""
    kinds = tuple(meaning for meaning in token.meanings if is_kind(meaning))
    rest = tuple(meaning for meaning in token.meanings if not is_kind(meaning))
    if sum(Tag.DENY in marker.tags for marker in markers) > 1:
        return None  # a double denial is reported, not guessed at
    is_past = any(Tag.PAST in marker.tags for marker in markers)
    if is_past and wanted_again and _sort_of(token) == "wants":
        return token.meanings
    change: Callable[[Meaning], tuple[Meaning, ...] | None] = _denied
    if is_past:
        change = _past
    elif any(marker.has(_WAIVERS) for marker in markers):
        change = _waived
    changed = [change(meaning) for meaning in rest or kinds]
    if None in changed:
        return None
    meanings = tuple(meaning for part in changed for meaning in part or ())
    is_declined = all(isinstance(meaning, Declines) for meaning in meanings)
    return meanings if is_declined else (*kinds, *meanings)


def _as_asked(token: Token) -> tuple[Meaning, ...]:
    """In "is it cheap?" cheapness is the topic, and no wish."""
    if any(isinstance(meaning, Topic | Picks) for meaning in token.meanings):
        return token.meanings
    topics = next((topics for tag, topics in lexicon().asked.items() if tag in token.tags), None)
    if topics is None:
        return token.meanings
    if Topic.FEATURE in topics or Topic.PARKING in topics:
        return *topics, *(AsksFor(one.feature) for one in token.meanings if isinstance(one, Needs))
    return topics


def _is_personal(meaning: Meaning) -> bool:
    return meaning in _PERSONAL or (isinstance(meaning, Sets) and meaning.slot in CAR_FACTS)


def _markers_by_token(clauses: list[Clause]) -> dict[Token, list[Token]]:
    markers: dict[Token, list[Token]] = {}
    for previous, clause in zip([None, *clauses], clauses, strict=False):
        if MARKERS.isdisjoint(clause.tags):
            continue
        for index, token in enumerate(clause.tokens):
            if token.has(MARKERS):
                for reached in _scope(index, clause, previous):
                    markers.setdefault(reached, []).append(token)
    return markers


def _calls_off_its_clause(meanings: tuple[Meaning, ...]) -> bool:
    """After "don't find chargers" or "don't navigate", the rest of the clause is not asked for either."""
    declined = [meaning.meaning for meaning in meanings if isinstance(meaning, Declines)]
    return any(is_kind(meaning) or isinstance(meaning, Command) for meaning in declined)


def settle(clauses: list[Clause], *, is_enquiry: bool) -> Iterator[Statement]:
    """A statement for each token whose meaning stands, as it is meant."""
    markers_of = _markers_by_token(clauses)
    tags = set().union(*(clause.tags for clause in clauses))
    wanted_again = Tag.AGAIN in tags and _DENIALS.isdisjoint(tags)
    about_others = False
    for clause in clauses:
        statements = []
        for token in clause.tokens:
            if Tag.OTHERS in token.tags or Tag.MINE in token.tags:
                about_others = Tag.OTHERS in token.tags
            # A cue such as 价格 has no meaning of its own, and is a topic only of a place that is known.
            is_asked = is_enquiry or (Tag.ENQUIRY in clause.tags and token.meanings)
            asked = _as_asked(token) if is_asked else token.meanings
            if not asked or (about_others and any(map(_is_personal, token.meanings))):
                continue
            markers = markers_of.get(token, [])
            if asked != token.meanings or (is_enquiry and Topic in map(type, asked)):
                meanings: tuple[Meaning, ...] | None = asked
            elif markers:
                meanings = _as_marked(token, markers, wanted_again=wanted_again)
            else:
                meanings = token.meanings
            if meanings is not None:
                statements.append(Statement(meanings, token, clause, tuple(markers)))
        called_off = [statement for statement in statements if _calls_off_its_clause(statement.meanings)]
        yield from called_off or statements
