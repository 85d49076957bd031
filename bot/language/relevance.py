"""Which statements are addressed to the bot. Our words also turn up in talk of other things.

"Speak faster" holds a step, and a hotel has a rating. What is set aside here is reported.
"""

from collections import Counter

from bot.language.clauses import Clause, Statement, is_kind
from bot.language.meanings import (
    Clears,
    Mark,
    Meaning,
    Needs,
    Picks,
    Sets,
    Step,
    Suggests,
    Topic,
    Unsupported,
)
from bot.language.tokens import QUIET, Form, Tag, Token, tag_set
from bot.query.slots import SLOTS
from data.text import is_han

_SEEKING = tag_set(Tag.SEEK, Tag.NEW_QUESTION)
_SEARCHING = tag_set(Tag.FIND, Tag.NEW_QUESTION)


def _says(statement: Statement, sort: type) -> bool:
    return any(isinstance(meaning, sort) for meaning in statement.meanings)


def _words_in(token: Token, text: str) -> float:
    said = text[token.start : token.end]
    return len(said) / 2 if is_han(said[0]) else len(said.split())


def _is_a_filter(statement: Statement) -> bool:
    """A feature, a vacancy or a figure with its role is seldom said of other things."""
    is_vacancy = Sets("free_only", True) in statement.meanings
    return (
        _says(statement, Needs) or is_vacancy or (_says(statement, Sets) and bool(statement.token.quantity))
    )


def _without_small_talk(statements: list[Statement], text: str, *, follows_a_list: bool) -> list[Statement]:
    """Where no kind or place is named, a clause counts only if more of it is understood than not."""
    if any(statement.named_kinds or _says(statement, Picks) for statement in statements):
        return statements
    cited = {token for statement in statements for token in (statement.token, *statement.markers)}
    balance: Counter[Clause] = Counter()
    for clause in {statement.clause for statement in statements}:
        for token in clause.tokens:
            if token in cited or Tag.QUALITY in token.tags:
                balance[clause] += round(2 * _words_in(token, text))
            elif not token.has(QUIET):
                balance[clause] -= round(2 * _words_in(token, text))
    return [
        statement
        for statement in statements
        if balance[statement.clause] > 0
        or _says(statement, Unsupported)
        or _says(statement, Topic)
        or (follows_a_list and _is_a_filter(statement))
    ]


def _asks_us_too(ours: list[Statement], foreign: list[Statement], *, has_task: bool) -> bool:
    """Beside a mere mention, any request of ours counts. Beside a task, it must be made outright."""
    requests = {statement.clause for statement in ours if statement.named_kinds}
    requests |= {one.clause for one in ours if _says(one, Suggests) and Form.ON_THE_WAY in one.clause.tags}
    questions = {statement.clause for statement in ours if _says(statement, Topic)}
    if has_task:
        return any(clause in questions or not _SEEKING.isdisjoint(clause.tags) for clause in requests)
    return bool(requests or questions - {statement.clause for statement in foreign})


def _without_other_business(statements: list[Statement], *, follows_a_list: bool) -> list[Statement]:
    """In "a hotel rated 4.5" the rating is not ours to apply. Another clause may still ask for a meal."""
    foreign = [statement for statement in statements if _says(statement, Unsupported)]
    if all(Unsupported.BOOKING in statement.meanings for statement in foreign):
        return statements  # a table is booked at a restaurant, which can still be looked for
    tasks = {statement.clause for statement in foreign if Tag.TASK in statement.token.tags}
    ours = [one for one in statements if one.clause not in tasks and not _says(one, Unsupported)]
    apart = [one for one in ours if all(one.clause is not other.clause for other in foreign)]
    gives_a_reason = follows_a_list and not tasks and any(map(_is_a_filter, apart))  # 要有wifi，我得回邮件
    return ours if gives_a_reason or _asks_us_too(ours, foreign, has_task=bool(tasks)) else foreign


def _is_a_wish(meaning: Meaning) -> bool:
    if isinstance(meaning, Sets):
        return SLOTS[meaning.slot].is_wish and not is_kind(meaning)
    return isinstance(meaning, Needs | Clears | Step) or meaning is Mark.OPENING


def _without_remarks(statements: list[Statement]) -> list[Statement]:
    """Beside a question, "nice and cheap" is a remark on the last answer, and no new search."""
    questions = {statement.clause for statement in statements if _says(statement, Topic)}
    if not questions:
        return statements
    others = [statement for statement in statements if statement.clause not in questions]
    searches = {statement.clause for statement in others if Tag.REFERENT not in statement.clause.tags}
    if any(not _SEARCHING.isdisjoint(clause.tags) for clause in searches):
        return statements
    remarks = {statement for statement in others if any(map(_is_a_wish, statement.meanings))}
    return [statement for statement in statements if statement not in remarks]


def relevant(statements: list[Statement], text: str, *, follows_a_list: bool) -> list[Statement]:
    addressed = _without_small_talk(statements, text, follows_a_list=follows_a_list)
    return _without_remarks(_without_other_business(addressed, follows_a_list=follows_a_list))
