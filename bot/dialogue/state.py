"""What is remembered between turns. These models are the JSON in `users.db`: add fields, never rename one.

Each fact has one owner. The car's figures are in the profile, and its charge is in the session;
a query holds neither.
"""

from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator

from bot.language.meanings import Circumstance
from bot.language.script import Language
from bot.language.times import When
from bot.query.kinds import KINDS, Kind
from bot.query.slots import Wishes
from data.model import Key, Plug
from data.sphere import Point

SavedPlace = Literal["home", "work"]
Fact = Literal["need_kwh", "battery_kwh", "soc_now", "soc_target"]


class Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class Spot(Stored):
    lat: float
    lng: float
    name: str | None = None
    saved_as: SavedPlace | None = None
    at: float | None = None  # when the person was there; None for a place that is only named
    pin: bool = False
    transient: bool = False  # from a service whose answers may not be stored

    @property
    def point(self) -> Point:
        return Point(self.lat, self.lng)


class Query(Wishes, Stored):
    """A search: its slots, and where the conversation has got to with it."""

    model_config = ConfigDict(frozen=True)

    when: When | None = None  # until there is a centre, whose local time makes it `open_at`
    eat_within: int | None = None  # minutes of a charge to eat in
    centre: Spot | None = None
    offset: int = 0
    unknown: bool = False  # shows the places that a filter cannot judge
    context: Circumstance | None = None
    wants_verdict: bool = False

    @property
    def traits(self) -> Kind:
        return KINDS[self.kind or "restaurant"]

    @property
    def radius(self) -> int:
        return self.radius_m or self.traits.default_radius_m

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def storable(self) -> Self:
        return self.changed(centre=None) if self.centre and self.centre.transient else self


class Car(Stored):
    model: str | None = None
    battery_kwh: float | None = None
    dc_kw: float | None = None
    ac_kw: float | None = None
    plug: Plug | None = None


class Profile(Stored):
    """Kept until /forget."""

    language: Language | None = None
    car: Car | None = None
    places: dict[SavedPlace, Spot] = {}


class AwaitsLocation(Stored):
    then: Literal["list", "cuisines"]


class AwaitsPlaceToSave(Stored):
    save_as: SavedPlace


class AwaitsFact(Stored):
    fact: Fact


class AwaitsChoice(Stored):
    among: list[Spot]
    then: AwaitsLocation | AwaitsPlaceToSave | None = None  # what waits for the place that is chosen


# The question that the bot has asked. Its members are told apart by their fields.
Pending = AwaitsLocation | AwaitsPlaceToSave | AwaitsFact | AwaitsChoice


class StateOfCharge(NamedTuple):
    percent: float
    said_at: float


class Session(Stored):
    """One person in one chat; it expires."""

    position: Spot | None = None
    query: Query | None = None
    shown: list[Key] = []
    chosen: Key | None = None
    awaiting: Annotated[Pending | None, Field(union_mode="left_to_right")] = None
    soc: StateOfCharge | None = None
    asked_cuisine: bool = False

    @field_validator("awaiting", mode="before")
    @classmethod
    def _from_format_1(cls, stored: object) -> object:
        """There the question was one word."""
        if stored in get_args(SavedPlace):
            return {"save_as": stored}
        if stored in get_args(Fact):
            return {"fact": stored}
        if isinstance(stored, str):
            return {"then": "cuisines" if stored == "location_then_cuisine" else "list"}
        return stored


class Card(Stored):
    """The buttons of one reply. A button carries only the card's id and its own number."""

    query: Query | None = None
    actions: list[tuple[str, Any]] = []  # see `buttons.py`
