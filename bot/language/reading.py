"""What a sentence comes to."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple, Self

from bot.language.meanings import (
    Circumstance,
    Command,
    Figure,
    Mark,
    Meaning,
    Pick,
    Picks,
    Step,
    Topic,
    Unsupported,
)
from bot.language.times import When
from bot.language.tokens import Form
from bot.query.slots import Slots


class Respelling(NamedTuple):
    typed: str
    taken: str


class PossibleName(NamedTuple):
    """An unknown stretch that may still be the name of something that is really there."""

    name: str
    is_ordinary: bool
    denied_in: str | None = None  # the unparsed stretch in which a denial comes just before it


@dataclass(frozen=True)
class Reading:
    stated: Slots = field(default_factory=Slots)
    when: When | None = None  # gives `open_at` or `open_now`, once the local time is known
    step: Step | None = None
    command: Command | None = None
    picks: tuple[Pick, ...] = ()
    asks: tuple[Topic, ...] = ()
    asked_features: tuple[str, ...] = ()
    bill: float | None = None  # money that is for the whole table, if there is a party
    party_change: int = 0
    circumstance: Circumstance | None = None
    unsupported: Unsupported | None = None
    declined: tuple[Meaning, ...] = ()
    marks: frozenset[Mark] = frozenset()
    forms: frozenset[Form] = frozenset()
    fresh: bool = False  # a whole new question, not a follow-up
    is_courtesy: bool = False
    english: bool = False
    unparsed: list[str] = field(default_factory=list)
    candidates: tuple[PossibleName, ...] = ()
    respelt: tuple[Respelling, ...] = ()

    @property
    def slots(self) -> dict[str, Any]:
        """The slots that are set, as JSON has them."""
        return {name: _whole(value) for name, value in self.stated.given().items() if value is not None}

    @property
    def declined_picks(self) -> tuple[Pick, ...]:
        places = (one.place for one in self.declined if isinstance(one, Picks))
        return tuple(place for place in places if not isinstance(place, Figure))

    def has(self, *forms: Form) -> bool:
        """Whether it has any of them."""
        return not self.forms.isdisjoint(forms)

    @property
    def is_a_question(self) -> bool:
        has_its_form = self.has(Form.QUESTION, Form.YES_OR_NO, Form.FOLLOW_UP, Form.HOW_MUCH_CHARGE)
        return has_its_form or bool(self.asks) or self.command in (Command.ENOUGH, Command.DURATION)

    @property
    def is_of_own_car(self) -> bool:
        return Mark.OWN_CAR in self.marks or self.stated.car is not None

    @property
    def changes_the_search(self) -> bool:
        """A kind alone does not, beside a command: "more chargers" is the next page."""
        wishes = self.stated.model_fields_set - {"kind"}
        return any(
            (wishes, self.when, self.step, self.circumstance, self.bill, self.party_change, self.fresh)
        )

    @property
    def bare_name(self) -> PossibleName | None:
        """The one name that is all that the sentence holds."""
        is_all = len(self.candidates) == 1 and self.unparsed == [self.candidates[0].name]
        return self.candidates[0] if is_all and not self.stated.model_fields_set else None

    def having_used(self, name: str, **slots: object) -> Self:
        """The reading, once an unparsed name has turned out to be one."""
        unparsed = [stretch for stretch in self.unparsed if stretch != name]
        return replace(self, stated=self.stated.adding(**slots), unparsed=unparsed)

    def as_json(self, now: datetime | None = None) -> dict[str, Any]:
        """`now` is the person's local time. Without it, nothing says that "tonight" has already come."""
        slots = self.slots
        if self.when and now and self.when.is_now(now):
            if not self.asks:  # the time of a question is no filter
                slots["open_now"] = True
        elif self.when:
            slots["open_at"] = self.when.next_after(now or datetime.now())
        if self.bill and "price_max" not in slots:
            slots["total"] = _whole(self.bill)
        if self.party_change:
            slots["party_change"] = self.party_change
        if self.asks:
            slots["asks"] = list(self.asks)
        if self.unsupported:
            slots["cannot"] = self.unsupported
        if self.respelt:
            slots["respelt"] = dict(self.respelt)
        return slots | {"unparsed": self.unparsed}


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value
