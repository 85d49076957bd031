"""Puts a sentence's statements together into one `Reading`, and reports the words that none of them used."""

from dataclasses import replace

from bot.language.clauses import MARKERS, Statement, is_kind
from bot.language.draft import Draft
from bot.language.matcher import LONGEST_NAME, Sentence
from bot.language.meanings import (
    Command,
    Mark,
    Needs,
    Sets,
    Suggests,
)
from bot.language.reading import PossibleName, Reading
from bot.language.tokens import QUIET, Form, Tag, Token
from bot.query.kinds import SearchKind
from bot.query.slots import SLOTS, Slots, fits

_FORMS = frozenset(Form)


def _likely_kinds(statement: Statement) -> list[SearchKind]:
    slots = [SLOTS[m.slot] for m in statement.meanings if isinstance(m, Sets)]
    implied = [slot.only for slot in slots if slot.only and slot.tells_kind]
    return [m.kind for m in statement.meanings if isinstance(m, Suggests)] + implied


def _after_change_of_mind(statements: list[Statement]) -> list[Statement]:
    """In 找快充，算了，吃饭 nothing is left of the first wish."""
    corrections = [at for at, statement in enumerate(statements) if Mark.CORRECTION in statement.meanings]
    if not corrections:
        return statements
    before, after = statements[: corrections[-1]], statements[corrections[-1] :]
    old, new = ({kind for statement in part for kind in statement.named_kinds} for part in (before, after))
    if not new or old <= new:
        return statements
    abandoned = {statement.clause for statement in before if statement.named_kinds}
    return [replace(s, meanings=()) if s.clause in abandoned else s for s in before] + after


def _kind(statements: list[Statement]) -> tuple[SearchKind | None, bool]:
    """The kind, and whether both are asked for, which is a charger with food beside it."""
    if any(Command.EAT_WHILE in statement.meanings for statement in statements):
        return "restaurant", False
    named = {kind for statement in statements for kind in statement.named_kinds}
    kinds = named or {kind for statement in statements for kind in _likely_kinds(statement)}
    if len(kinds) > 1:
        return "charger", len(named) > 1
    return next(iter(kinds), None), False


def _fits(statement: Statement, kind: SearchKind | None) -> bool:
    """Whether it belongs in this kind of search. A dish does not, among chargers."""
    for meaning in statement.meanings:
        match meaning:
            case Sets("wants" | "exclude") | Needs():
                if any(other != kind for other in statement.named_kinds + _likely_kinds(statement)):
                    return False
            case Sets("charge_minutes"):
                pass  # they are also the time to eat in
            case Sets(slot) if not fits(slot, kind):
                return False
    return True


def _stretches(sentence: Sentence, unread: set[Token]) -> list[str]:
    """Unread words that only particles part are one stretch."""
    spans: list[list[int]] = []
    is_open = False
    for token in sentence.tokens:
        if token in unread and is_open:
            spans[-1][1] = token.end
        elif token in unread:
            spans.append([token.start, token.end])
        is_open = token in unread or (is_open and Tag.PARTICLE in token.tags and not token.meanings)
    return list(dict.fromkeys(sentence.text[start:end] for start, end in spans))


def _unread(sentence: Sentence, used: list[Statement]) -> set[Token]:
    cited = {token for statement in used for token in (statement.token, *statement.markers)}
    return {token for token in sentence.tokens if token not in cited and not token.has(QUIET)}


def _candidates(sentence: Sentence, unread: set[Token]) -> tuple[PossibleName, ...]:
    in_order = [token for token in sentence.tokens if token in unread]
    names = [
        token for token in in_order if Tag.NAME in token.tags and 1 < token.end - token.start <= LONGEST_NAME
    ]
    if not any(token.has(MARKERS) for token in in_order):
        return tuple(PossibleName(sentence.said(name), Tag.ORDINARY in name.tags) for name in names)
    stretches = _stretches(sentence, unread)
    if in_order[1:] == names and len(names) == len(stretches) == 1 and Tag.DENY in in_order[0].tags:
        return (PossibleName(sentence.said(names[0]), Tag.ORDINARY in names[0].tags, stretches[0]),)
    return ()  # it is unclear which name the marker bears on


def assemble(sentence: Sentence, statements: list[Statement]) -> Reading:
    statements = _after_change_of_mind(statements)
    kind, wants_both = _kind(statements)
    statements = [statement for statement in statements if _fits(statement, kind)]
    draft = Draft()
    for statement in statements:
        for meaning in statement.meanings:
            if not is_kind(meaning):
                draft.add(meaning, statement)
    draft.work_out_figures(kind)
    when = draft.when(says_now=Form.NOW in sentence.tags)
    slots = {slot: value for slot, value in draft.slots.items() if value != []}
    if kind:
        slots["kind"] = kind
    if wants_both:
        slots["near_food"] = True
    unread = _unread(sentence, [statement for statement in statements if statement not in draft.unused])
    asks_anew = Tag.NEW_QUESTION in sentence.tags or bool(slots.get("near"))
    asks_for_more = draft.reading.get("command") in (Command.MORE, Command.ANOTHER)
    adjusts = "step" in draft.reading or None in slots.values() or asks_for_more
    return Reading(
        **draft.reading,
        stated=Slots(**slots),
        when=when,
        asks=tuple(dict.fromkeys(draft.asks)),
        asked_features=tuple(dict.fromkeys(draft.asked_features)),
        picks=tuple(dict.fromkeys(draft.picks)),
        forms=frozenset(map(Form, _FORMS & sentence.tags)),
        declined=tuple(draft.declined),
        marks=frozenset(draft.marks),
        fresh=kind is not None and asks_anew and not adjusts,
        is_courtesy=Tag.COURTESY in sentence.tags and not unread,
        english=Tag.ENGLISH in sentence.tags,
        unparsed=_stretches(sentence, unread),
        candidates=_candidates(sentence, unread),
    )
