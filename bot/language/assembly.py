"""Puts a sentence's statements together into one `Reading`, and reports the words that none of them used."""

from dataclasses import replace
from typing import Any, assert_never

from bot.language.clauses import MARKERS, Statement, is_kind
from bot.language.lexicon import lexicon
from bot.language.matcher import LONGEST_NAME, Sentence
from bot.language.meanings import (
    Circumstance,
    Clears,
    Command,
    DayPart,
    Declines,
    Mark,
    Meal,
    Meaning,
    Needs,
    Number,
    Sets,
    Step,
    Suggests,
    Topic,
    Unsupported,
)
from bot.language.reading import Candidate, Reading
from bot.language.times import When
from bot.language.tokens import QUIET, Tag, Token
from bot.query.kinds import KINDS, SearchKind
from bot.query.slots import SLOTS, Slots, fits
from tools.schemas import MAX_WORDS
from tools.travel import METRES_PER_MINUTE

_WORD_LISTS = ("wants", "exclude")
_WHOLE_NUMBERS = ("radius_m", "party")
_SMALLEST_BARE_METRES = 50  # in "3 km, no, 8" the 8 is of kilometres
_NOON = 12


def _named_kinds(statement: Statement) -> list[SearchKind]:
    return [m.value for m in statement.meanings if isinstance(m, Sets) and m.slot == "kind"]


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
    old, new = ({kind for statement in part for kind in _named_kinds(statement)} for part in (before, after))
    if not new or old <= new:
        return statements
    abandoned = {statement.clause for statement in before if _named_kinds(statement)}
    return [replace(s, meanings=()) if s.clause in abandoned else s for s in before] + after


def _kind(statements: list[Statement]) -> tuple[SearchKind | None, bool]:
    """The kind, and whether both are asked for, which is a charger with food beside it."""
    if any(Command.EAT_WHILE in statement.meanings for statement in statements):
        return "restaurant", False
    named = {kind for statement in statements for kind in _named_kinds(statement)}
    kinds = named or {kind for statement in statements for kind in _likely_kinds(statement)}
    if len(kinds) > 1:
        return "charger", len(named) > 1
    return next(iter(kinds), None), False


def _fits(statement: Statement, kind: SearchKind | None) -> bool:
    """Whether it belongs in this kind of search. A dish does not, among chargers."""
    for meaning in statement.meanings:
        match meaning:
            case Sets("wants" | "exclude") | Needs():
                if any(other != kind for other in _named_kinds(statement) + _likely_kinds(statement)):
                    return False
            case Sets("charge_minutes"):
                pass  # they are also the time to eat in
            case Sets(slot) if not fits(slot, kind):
                return False
    return True


class _Draft:
    """A reading in the making. Of two values for one thing, the later stands."""

    def __init__(self) -> None:
        self.reading: dict[str, Any] = {}
        self.slots: dict[str, Any] = {}
        self.time: dict[str, Any] = {}
        self.figures: dict[str, tuple[float, Statement]] = {}
        self.meal: DayPart | None = None
        self.marks: set[Mark] = set()
        self.asks: list[Topic] = []
        self.declined: list[Meaning] = []
        self.unused: set[Statement] = set()
        self._correcting = False
        self._replaces_wants = False
        self._last_amount: Statement | None = None

    def add(self, meaning: Meaning, statement: Statement) -> None:
        match meaning:
            case Sets(slot, value):
                self._set(slot, value, statement)
            case Clears(slot):
                self.slots[slot] = None
            case Needs(feature, present):
                self.slots["features"] = (self.slots.get("features") or {}) | {feature: present}
            case Declines(declined):
                self.declined.append(declined)
            case Number():
                self._number(meaning, statement)
            case Meal(part):
                self.meal = part
            case DayPart():
                self.time["part"] = meaning
            case Command():
                self._command(meaning)
            case Step():
                self.reading["step"] = meaning
            case Circumstance():
                self.reading["circumstance"] = meaning
            case Unsupported():
                self.reading.setdefault("unsupported", meaning)
                self.unused.add(statement)
            case Topic():
                self.asks.append(meaning)
            case Mark():
                self._mark(meaning, statement)
            case Suggests():
                pass
            case _:
                assert_never(meaning)

    def _command(self, command: Command) -> None:
        """The first stands, unless it only leads in: "never mind, show the map"."""
        if self._correcting or self.reading.get("command") in (None, Command.NEVER_MIND):
            self.reading["command"] = command

    def _mark(self, mark: Mark, statement: Statement) -> None:
        self.marks.add(mark)
        if mark is Mark.CORRECTION:
            self._correcting = self._replaces_wants = True
        if mark in (Mark.CLOSED, Mark.FULL):
            self.unused.add(statement)

    def _set(self, slot: str, value: Any, statement: Statement) -> None:
        if slot in _WORD_LISTS:
            self._list(slot, value, statement)
            return
        if slot == "charger_type" and self.slots.get(slot, value) != value and not self._correcting:
            value = None  # 快充慢充: either will do
        self.slots[slot] = value
        if statement.token.quantity:
            self._last_amount = statement

    def _list(self, slot: str, word: str, statement: Statement) -> None:
        if slot == "wants" and self._replaces_wants:
            self.slots.pop(slot, None)
            self._replaces_wants = False
        words = self.slots.get(slot) or []
        if word not in words and len(words) == MAX_WORDS:
            self.unused.add(statement)
        elif word not in words:
            self.slots[slot] = [*words, word]
        other = "exclude" if slot == "wants" else "wants"
        if word in (self.slots.get(other) or ()):
            self.slots[other].remove(word)

    def _number(self, number: Number, statement: Statement) -> None:
        value = number.value
        match number.of:
            case "pick":
                self.reading.setdefault("pick", int(value))
            case "days" | "weekday" | "weeks":
                self.time[number.of] = value
            case "hour":
                self.time |= {"hour": value, "hour_is_exact": False}
            case "am":
                self.time |= {"hour": value % _NOON, "hour_is_exact": True}
            case "pm":
                self.time |= {"hour": value % _NOON + _NOON, "hour_is_exact": True}
            case "total" | "spend" | "left_kwh":
                self.figures[number.of] = (value, statement)
                self._last_amount = statement
            case "instead":
                self._replace_last_amount(value, statement)
            case _:
                assert_never(number.of)

    def _replace_last_amount(self, value: float, statement: Statement) -> None:
        """In 充半小时，不对，四十分钟 the second amount takes the role of the first."""
        last = self._last_amount
        old, new = last.token.quantity if last else None, statement.token.quantity
        if last is None or old is None or new is None or new.unit not in (None, old.unit) or not old.value:
            self.unused.add(statement)
            return
        if new.unit is None and old.unit_word and value < _SMALLEST_BARE_METRES:
            value *= lexicon().units[old.unit_word].size
        for meaning in last.meanings:
            if isinstance(meaning, Sets | Number) and isinstance(meaning.value, int | float):
                self.add(replace(meaning, value=meaning.value / old.value * value), statement)

    def work_out_figures(self, kind: SearchKind | None) -> None:
        """The slots that follow from others."""
        slots = self.slots
        if slots.get("travel_minutes") is not None:
            mode = slots.get("travel_mode") or KINDS[kind or "restaurant"].usual_mode
            slots["radius_m"] = slots["travel_minutes"] * METRES_PER_MINUTE[mode]
        party, battery = slots.get("party"), slots.get("battery_kwh")
        for of, (value, statement) in self.figures.items():
            if of == "left_kwh" and battery and value <= battery:
                slots["soc_now"] = round(100 * value / battery, 1)
            elif of in ("total", "spend") and party:
                slots["price_max"] = round(value / party, 2)
                self.marks.add(Mark.SHARED_BILL)
            elif of == "spend":
                slots["price_max"] = value
            else:
                self.unused.add(statement)
        for slot in _WHOLE_NUMBERS:
            if slots.get(slot) is not None:
                slots[slot] = round(slots[slot])

    def when(self) -> When | None:
        """A word of opening with no time is now. A meal gives the hour only to a day, or to such a word."""
        time = dict(self.time)
        names_a_day = bool(time.get("days")) or "weekday" in time
        if self.meal and (names_a_day or Mark.OPENING in self.marks or "hour" in time):
            time.setdefault("part", self.meal)
        if names_a_day or "part" in time or "hour" in time:
            return When(**time)
        if Mark.OPENING in self.marks:
            self.slots["open_now"] = True
        return None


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


def _candidates(sentence: Sentence, unread: set[Token]) -> tuple[Candidate, ...]:
    if any(token.has(MARKERS) for token in unread):
        return ()  # it may be the name that is denied
    names = [token for token in sentence.tokens if token in unread and Tag.NAME in token.tags]
    return tuple(
        Candidate(sentence.said(name), Tag.ORDINARY in name.tags)
        for name in names
        if 1 < name.end - name.start <= LONGEST_NAME
    )


def assemble(sentence: Sentence, statements: list[Statement]) -> Reading:
    statements = _after_change_of_mind(statements)
    kind, wants_both = _kind(statements)
    statements = [statement for statement in statements if _fits(statement, kind)]
    draft = _Draft()
    for statement in statements:
        for meaning in statement.meanings:
            if not is_kind(meaning):
                draft.add(meaning, statement)
    draft.work_out_figures(kind)
    when = draft.when()
    slots = {slot: value for slot, value in draft.slots.items() if value != []}
    if kind:
        slots["kind"] = kind
    if wants_both:
        slots["near_food"] = True
    unread = _unread(sentence, [statement for statement in statements if statement not in draft.unused])
    asks_anew = Tag.NEW_QUESTION in sentence.tags or bool(slots.get("near"))
    adjusts = (
        "step" in draft.reading or None in slots.values() or draft.reading.get("command") is Command.MORE
    )
    return Reading(
        **draft.reading,
        stated=Slots(**slots),
        when=when,
        asks=tuple(dict.fromkeys(draft.asks)),
        declined=tuple(draft.declined),
        marks=frozenset(draft.marks),
        fresh=kind is not None and asks_anew and not adjusts,
        is_courtesy=Tag.COURTESY in sentence.tags and not unread,
        english=Tag.ENGLISH in sentence.tags,
        unparsed=_stretches(sentence, unread),
        candidates=_candidates(sentence, unread),
    )
