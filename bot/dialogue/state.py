"""What is remembered between turns. These models are the JSON in `users.db`: add fields, never rename one.

Each fact has one owner. The car's figures are in the profile, and its charge is in the session;
a query holds neither.
"""

from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator

from bot.language.meanings import Circumstance, Topic
from bot.language.script import Language
from bot.language.times import When
from bot.query.kinds import KINDS, Kind
from bot.query.slots import Wishes
from data.model import Key, Plug
from data.sphere import Point
from tools.schemas import MAX_MINUTES, NarrowingFact
from tools.travel import METRES_PER_MINUTE, Mode

SavedPlace = Literal["home", "work"]
Fact = Literal["need_kwh", "battery_kwh", "soc_now", "soc_target", "range_km"]
Units = Literal["km", "miles"]
Loss = Literal["car", "home", "work", "units", "watches", "search"]  # what words can erase or overwrite
_MINUTES_OFFERED = (2, 5, 10, 15, 20, 30, 45, 60)
_TIME_KEPT = timedelta(hours=1)


class Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class Spot(Stored):
    lat: float
    lng: float
    name: str | None = None
    saved_as: SavedPlace | None = None
    said_as: str | None = None  # the words by which the person said that they are here
    at: float | None = None  # when the person was there; None for a place that is only named
    pin: bool = False
    transient: bool = False  # from a service whose answers may not be stored
    span_m: int | None = None  # of a town: the radius that holds most of its places
    owner: int | None = None  # in a group, the member whose list it centred, where another goes on with it

    @property
    def point(self) -> Point:
        return Point(self.lat, self.lng)


class Query(Wishes, Stored):
    """A search: its slots, and where the conversation has got to with it."""

    model_config = ConfigDict(frozen=True)

    when: When | None = None  # until there is a centre, whose local time makes it `open_at`
    eat_within: int | None = None  # minutes of a charge to eat in
    centre: Spot | None = None
    destination: Spot | None = None  # of `to`
    regional_ccs: bool = False  # until there is a centre, whose region tells which CCS `plug` is
    bill: float | None = None  # for the whole party, where `price_max` is a share of it
    rejected: list[Key] = []
    offset: int = 0
    unknown: bool = False  # shows the places that a filter cannot judge
    context: Circumstance | None = None
    wants_verdict: bool = False

    @property
    def traits(self) -> Kind:
        return KINDS[self.kind or "restaurant"]

    @property
    def radius(self) -> int:
        town = min(self.centre.span_m or 0, self.traits.max_radius_m) if self.centre else 0
        return self.radius_m or max(self.traits.default_radius_m, town)

    @property
    def has_radius(self) -> bool:
        """A destination takes the place of the default."""
        return self.radius_m is not None or self.to is None

    @property
    def mode(self) -> Mode | None:
        """As it was said, or as minutes with no mode are taken."""
        return self.travel_mode or (self.traits.usual_mode if self.travel_minutes else None)

    @property
    def radius_of_minutes(self) -> int | None:
        """How far the minutes of travel reach by straight line."""
        if not (self.travel_minutes and self.mode):
            return None
        return round(self.travel_minutes * METRES_PER_MINUTE[self.mode])

    @property
    def max_minutes(self) -> float | None:
        """The minutes of travel, unless they are too few or too many to search by."""
        reach = self.radius_of_minutes
        if not (self.travel_minutes and reach and 1 <= self.travel_minutes <= MAX_MINUTES):
            return None
        return self.travel_minutes if self.radius_m == min(reach, self.traits.max_radius_m) else None

    @property
    def is_limited_by_road(self) -> bool:
        """By minutes or by a detour, which a place with no road cannot be judged on."""
        return bool(self.max_minutes or self.to)

    @property
    def end(self) -> Point | None:
        return self.destination.point if self.destination else None

    @property
    def has_circle(self) -> bool:
        """Whether the radius is a limit of its own, and does not just stand for the minutes."""
        return self.has_radius and not (self.max_minutes and self.radius_m == self.radius_of_minutes)

    @property
    def minutes_offered(self) -> list[int]:
        """What the buttons step through, where the search is by minutes."""
        speed = METRES_PER_MINUTE[self.mode or self.traits.usual_mode]
        return [minutes for minutes in _MINUTES_OFFERED if minutes * speed <= self.traits.max_radius_m]

    def has_passed(self, local_now: datetime) -> bool:
        """Whether the time that it asks for is well over."""
        return self.open_at is not None and datetime.fromisoformat(self.open_at) + _TIME_KEPT < local_now

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def storable(self) -> Self:
        spots = {"centre": self.centre, "destination": self.destination}
        return self.changed(**{name: None for name, spot in spots.items() if spot and spot.transient})

    def without_a_position(self) -> Self:
        """For a copy: only the own centre of a card or a session is erased in time, and by /forget."""
        is_personal = self.centre is not None and self.centre.at is not None
        return self.storable().changed(centre=None) if is_personal else self.storable()


class Question(Stored):
    """What is asked of some places."""

    model_config = ConfigDict(frozen=True)

    topics: tuple[Topic, ...] = ()
    features: tuple[str, ...] = ()
    when: When | None = None
    ranks: bool = False  # which of them is cheapest, nearest, best or open latest
    opposite: bool = False
    of_closing: bool = False
    unread: str | None = None  # what is asked about, where it is nothing that is stored
    of_weekend: bool = False
    of_week: bool = False
    of_cost: bool = False  # of a charge
    party: int | None = None
    mode: Mode | None = None


class Car(Stored):
    model: str | None = None
    battery_kwh: float | None = None
    dc_kw: float | None = None
    ac_kw: float | None = None
    plug: Plug | None = None


class Profile(Stored):
    """Kept until /forget."""

    language: Language | None = None
    units: Units | None = None  # None follows the region
    car: Car | None = None
    places: dict[SavedPlace, Spot] = {}


class AwaitsLocation(Stored):
    then: Literal["list", "cuisines"]


class AwaitsPlaceToSave(Stored):
    save_as: SavedPlace


class AwaitsFact(Stored):
    fact: Fact
    car: str | None = None  # that is in no list, and is kept once its battery is known


class AwaitsDestination(Stored):
    instead_of: str  # the name that was not found, if one was given


class AwaitsChoice(Stored):
    among: list[Spot]
    then: AwaitsLocation | AwaitsPlaceToSave | None = None  # what waits for the place that is chosen


# The question that the bot has asked. Its members are told apart by their fields.
Pending = AwaitsLocation | AwaitsPlaceToSave | AwaitsFact | AwaitsDestination | AwaitsChoice


class StateOfCharge(NamedTuple):
    percent: float
    said_at: float


class RangeLeft(NamedTuple):
    km: float
    said_at: float


class Asked(Stored):
    """The last question about places, for 那第二家呢 and 明天呢 to lean on."""

    question: Question
    places: list[Key] = []
    landmark: str | None = None


class Before(Stored):
    """How things stood before a voice note."""

    query: Query
    position: Spot | None = None
    shown: list[Key] = []
    chosen: Key | None = None
    asked: Asked | None = None
    awaiting: Annotated[Pending | None, Field(union_mode="left_to_right")] = None
    soc: StateOfCharge | None = None
    range: RangeLeft | None = None
    car: Car | None = None
    units: Units | None = None
    saved: list[SavedPlace] = []
    watched: list[Key] = []


class Spoken(Stored):
    """The words of the last voice note, while a correction or a yes may follow."""

    text: str
    at: float
    before: Before
    would_lose: Loss | None = None  # and so awaits a yes


class Session(Stored):
    """One person in one chat; it expires."""

    position: Spot | None = None
    query: Query | None = None
    shown: list[Key] = []
    chosen: Key | None = None
    awaiting: Annotated[Pending | None, Field(union_mode="left_to_right")] = None
    soc: StateOfCharge | None = None
    range: RangeLeft | None = None
    car: Car | None = None  # in a group, where the profile's is not used
    asked: Asked | None = None
    invited: NarrowingFact | None = None  # by the last reply's estimate, which does not wait for it
    asked_cuisine: bool = False
    dismissed: bool = False  # the search, by "never mind"; naming what is wanted then starts a new one
    asked_to_forget: bool = False  # the last reply asked whether to
    heard: dict[int, int] = {}  # the checksums of the last messages, by their numbers
    spoken: Spoken | None = None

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
    shown: list[Key] | None = None  # the page that numbers refer to once it is pressed
    chosen: Key | None = None
    is_for_a_car: bool = False  # in a group, its author's, which another member does not take over
