"""A reading in the making: takes meanings one by one, and works out what follows from them."""

from dataclasses import replace
from typing import Any, assert_never

from bot.language.clauses import Statement
from bot.language.lexicon import lexicon
from bot.language.meanings import (
    AsksFor,
    Circumstance,
    Clears,
    Command,
    DayPart,
    Declines,
    Figure,
    Mark,
    Meal,
    Meaning,
    Needs,
    Number,
    Pick,
    Picks,
    Sets,
    Step,
    Suggests,
    Topic,
    Unsupported,
)
from bot.language.times import NOON, When
from bot.query.kinds import KINDS, SearchKind
from tools.schemas import MAX_WORDS
from tools.travel import METRES_PER_MINUTE

_WORD_LISTS = ("wants", "exclude")
_WHOLE_NUMBERS = ("radius_m", "party")
_SMALLEST_BARE_METRES = 50  # in "3 km, no, 8" the 8 is of kilometres
_HOURS_IN_A_DAY = 24
_MOVING_ON = {Command.REJECT, Command.ANOTHER, Command.MORE}  # said together, they are one wish


class Draft:
    """`unused` holds the statements that came to nothing, whose words are to be reported."""

    def __init__(self) -> None:
        self.reading: dict[str, Any] = {}
        self.slots: dict[str, Any] = {}
        self.features: dict[str, bool] = {}
        self.time: dict[str, Any] = {}
        self.figures: dict[str, float] = {}
        self.meal: DayPart | None = None
        self.marks: set[Mark] = set()
        self.asks: list[Topic] = []
        self.asked_features: list[str] = []
        self.picks: list[Pick] = []
        self.declined: list[Meaning] = []
        self.unused: set[Statement] = set()
        self._said_by: dict[str, Statement] = {}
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
                self._put(self.features, feature, present, statement)
            case AsksFor(feature):
                self.asked_features.append(feature)
            case Picks(place):
                assert not isinstance(place, Figure)
                self.picks = [place] if self._correcting else [*self.picks, place]
            case Declines(declined):
                self.declined.append(declined)
            case Number():
                self._number(meaning, statement)
            case Meal(part):
                self.meal = part
            case DayPart():
                self._put(self.time, "part", meaning, statement)
            case Command():
                self._command(meaning, statement)
            case Step():
                self._put(self.reading, "step", meaning, statement)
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

    def _put(self, values: dict[str, Any], name: str, value: object, statement: Statement) -> None:
        """Of two values for one thing the later stands. The earlier is reported, unless it was taken back."""
        earlier = self._said_by.get(name)
        if earlier and values.get(name) != value and not self._correcting:
            self.unused.add(earlier)
        values[name], self._said_by[name] = value, statement

    def _command(self, command: Command, statement: Statement) -> None:
        """The first stands, unless it only leads in: "never mind, show the map"."""
        earlier = self.reading.get("command")
        if self._correcting or earlier in (None, command, Command.NEVER_MIND):
            self.reading["command"] = command
        elif not {earlier, command} <= _MOVING_ON:
            self.unused.add(statement)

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
        earlier = self._said_by.get(slot)
        is_a_pair = earlier and earlier.clause is statement.clause and self.slots.get(slot) != value
        if slot == "charger_type" and is_a_pair and not self._correcting:
            self.slots[slot] = None  # 快充慢充: either will do
            return
        self._put(self.slots, slot, value, statement)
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
            case "days" | "weekday":
                self._put(self.time, "day", {number.of: value}, statement)
            case "weeks" | "in_minutes":
                self._put(self.time, number.of, value, statement)
            case "joining" | "leaving":
                change = round(value if number.of == "joining" else -value)
                self._put(self.reading, "party_change", change, statement)
            case "hour":
                self._hour(value, statement, is_exact=False)
            case "am":
                self._hour(value % NOON, statement, is_exact=True)
            case "pm":
                self._hour(value % NOON + NOON, statement, is_exact=True)
            case "total" | "spend" | "left_kwh":
                self._put(self.figures, number.of, value, statement)
                self._last_amount = statement
            case "instead":
                self._replace_last_amount(value, statement)
            case _:
                assert_never(number.of)

    def _hour(self, hour: float, statement: Statement, *, is_exact: bool) -> None:
        if hour > _HOURS_IN_A_DAY:
            self.unused.add(statement)
            return
        self._put(self.time, "hour", hour, statement)
        self.time["hour_is_exact"] = is_exact

    def _replace_last_amount(self, value: float, statement: Statement) -> None:
        """In 充半小时，不对，四十分钟 the second amount takes the role of the first."""
        last = self._last_amount
        old = last.token.quantity if last else None
        new = statement.token.quantity
        if last is None or old is None or new is None or new.unit not in (None, old.unit) or not old.value:
            self.unused.add(statement)
            return
        if new.unit is None and old.unit_word and value < _SMALLEST_BARE_METRES:
            value *= lexicon().units[old.unit_word].size
        for meaning in last.meanings:
            if not (isinstance(meaning, Sets | Number) and isinstance(meaning.value, int | float)):
                continue
            if meaning.value != old.low:  # of a range, it is the upper end that is replaced
                self.add(replace(meaning, value=meaning.value / old.value * value), statement)

    def _follows(self, slot: str, value: float, source: str) -> bool:
        """Set a slot that is worked out from another figure, unless it was stated outright."""
        if self.slots.get(slot, value) != value and not self._correcting:
            self.unused.add(self._said_by[source])
            return False
        self.slots[slot] = value
        return True

    def work_out_figures(self, kind: SearchKind | None) -> None:
        """The slots that follow from others."""
        slots = self.slots
        if self.features:
            slots["features"] = self.features
        if slots.get("travel_minutes") is not None:
            mode = slots.get("travel_mode") or KINDS[kind or "restaurant"].usual_mode
            if not self._follows(
                "radius_m", slots["travel_minutes"] * METRES_PER_MINUTE[mode], "travel_minutes"
            ):
                del slots["travel_minutes"]
        party, battery = slots.get("party"), slots.get("battery_kwh")
        for of, value in self.figures.items():
            if of == "left_kwh" and battery and value <= battery:
                self._follows("soc_now", round(100 * value / battery, 1), of)
            elif of == "total" and not party:
                self.reading["bill"] = value  # the party may be known from an earlier turn
            elif of in ("total", "spend"):
                if self._follows("price_max", round(value / (party or 1), 2), of):
                    self.reading["bill"] = value
            else:
                self.unused.add(self._said_by[of])
        for slot in _WHOLE_NUMBERS:
            if slots.get(slot) is not None:
                slots[slot] = round(slots[slot])

    def when(self, *, says_now: bool) -> When | None:
        """A word of opening with no time is now. A meal gives the hour only to a day, or to such a word."""
        time = dict(self.time)
        time |= time.pop("day", {})
        names_a_day = bool(time.get("days")) or "weekday" in time
        is_of_opening = (Mark.OPENING in self.marks or Topic.HOURS in self.asks) and not says_now
        if self.meal and (names_a_day or is_of_opening or "hour" in time):
            time.setdefault("part", self.meal)
        if names_a_day or time.keys() & {"part", "hour", "in_minutes"}:
            return When(**time)
        if Mark.OPENING in self.marks:
            self.slots["open_now"] = True
        return None
