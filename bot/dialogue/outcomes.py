"""What a turn comes to, with no wording in it. `bot.replies` turns each into lines and buttons."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Literal, NamedTuple

from bot.dialogue.state import (
    Car,
    Fact,
    Loss,
    Profile,
    Query,
    Question,
    SavedPlace,
    Session,
    Spot,
    StateOfCharge,
)
from bot.language.meanings import Unsupported
from bot.query.kinds import Sort
from bot.query.slots import Slots
from data.model import Key
from data.store.watches import Watch
from tools.by_road import Journey
from tools.schemas import Charge, Charger, Estimate, Restaurant
from tools.travel import Mode

if TYPE_CHECKING:  # Pillow is loaded only when a picture is wanted
    from tools.picture import Picture

Found = Charger | Restaurant
Service = Literal["amap", "geocoder", "tiles", "roads"]


class Told(StrEnum):
    """The outcomes that need no details."""

    NOT_UNDERSTOOD = auto()
    UNKNOWN_COMMAND = auto()
    TOO_LONG = auto()
    LINK_UNREADABLE = auto()
    BAD_COORDINATES = auto()
    CAR_NOT_UNDERSTOOD = auto()
    BUTTON_EXPIRED = auto()
    NO_LIST_YET = auto()
    NONE_CHARGER = auto()
    NO_CAR = auto()
    DATUM_NOT_HERE = auto()
    SAVED_ONLY_PRIVATE = auto()
    WATCH_TELEGRAM_ONLY = auto()
    WATCH_LIMIT = auto()
    POLL_ONLY_IN_GROUPS = auto()
    POLL_NEEDS_TWO = auto()
    WHICH_KIND = auto()
    WHERE_TO = auto()
    WHICH_OTHER = auto()
    USING_MILES = auto()
    USING_KM = auto()
    COURTESY = auto()
    DECLINED = auto()
    NEVER_MIND = auto()
    STARTED_OVER = auto()
    CAR_FORGOTTEN = auto()
    SURE_TO_FORGET = auto()
    SURE_TO_FORGET_TYPED = auto()
    FORGOTTEN = auto()
    FORGOTTEN_BUT_FOR_THE_LOG = auto()
    DATA_KEPT = auto()
    EDITED_COMMAND = auto()
    WHICH_PART_MISHEARD = auto()
    NOTHING_CHANGED = auto()


class RoughAnswer(NamedTuple):
    """The estimate for a question about charging, where no station is at hand."""

    charge: Charge
    estimate: Estimate


class NearMiss(NamedTuple):
    """The nearest place that would match, but for the radius or for some filters."""

    item: Found
    dropped: tuple[str, ...]  # the slots that exclude it; `any_plug` stands for the car's plug
    radius_m: int | None = None  # that would reach it, where it is too far
    out_of_reach: bool = False  # of any search, or of the car
    is_unjudged: bool = False  # its data does not say whether it passes them
    minutes: int | None = None  # that would reach it, where it is too far by road


class Unjudged(NamedTuple):
    total: int
    nearest: list[Found]


@dataclass(frozen=True)
class Listed:
    query: Query
    items: list[Found]
    total: int
    charge: Charge
    car_plug: str | None  # that narrowed the search
    unjudged: Unjudged | None
    sorts: list[Sort] = field(default_factory=list)  # those that the data can tell
    range_km: float | None = None
    for_the_car: bool = False  # sites that it cannot use are left out
    shows_options: bool = False
    food_beside: dict[Key, Found] = field(default_factory=dict)
    near_misses: list[NearMiss] = field(default_factory=list)  # of an empty list
    rough_answer: RoughAnswer | None = None
    station: tuple[Key, Query] | None = None  # where the car charges meanwhile, and the search that found it
    by_road: bool = False


@dataclass(frozen=True)
class Detail:
    query: Query
    item: Found
    centre: Spot | None
    charge: Charge


class Numbered(NamedTuple):
    item: Found
    on_page: int | None  # its index there


class Moment(NamedTuple):
    """The local time that a question is about."""

    now: datetime
    at: datetime
    has_hour: bool = True  # false where only a day, or a part of one, is named


class Range(NamedTuple):
    """How far the car can still go."""

    km: float
    from_percent: float | None = None  # where it is worked out
    assumed_battery_kwh: float | None = None


class Way(NamedTuple):
    metres: int  # of the straight line
    range: Range | None
    journey: Journey | None = None


class CarFit(NamedTuple):
    plug: str | None
    is_other_make: bool  # than Tesla, for certain


@dataclass(frozen=True)
class Answered:
    """With no topics, the places are set side by side."""

    places: list[Numbered]
    question: Question
    moment: Moment
    query: Query
    ways: dict[Key, Way]  # from the person
    car: CarFit


@dataclass(frozen=True)
class Ranked:
    """`answer` holds the places from the best down, and last those that the data is silent on."""

    answer: Answered
    best: int  # how many share the first place; none where the data is silent on all
    better_elsewhere: Found | None  # a match that is not on the page


class Reason(StrEnum):
    ONLY_ONE = auto()
    FIRST_IN_ORDER = auto()
    BEST_RATED = auto()
    NEAREST_VACANT = auto()
    NEAREST = auto()
    NONE_USABLE = auto()


@dataclass(frozen=True)
class Picked:
    place: Numbered
    reason: Reason
    passed_over: bool  # some that are closed, full or out of order
    query: Query


@dataclass(frozen=True)
class WayToLandmark:
    name: str
    way: Way
    mode: Mode | None  # that was asked about


@dataclass(frozen=True)
class NoSuchShop:
    word: str
    radius_m: int


@dataclass(frozen=True)
class Polled:
    items: list[Found]


@dataclass(frozen=True)
class Gone:
    query: Query
    place: Key


@dataclass(frozen=True)
class NoSuchNumber:
    count: int


@dataclass(frozen=True)
class Drawn:
    query: Query
    items: list[Found]
    picture: "Picture"
    by_road: bool
    led_to: int | None  # the index of the item that a route is drawn to


@dataclass(frozen=True)
class NoTimeToEat:
    minutes: float
    eating_minutes: int


@dataclass(frozen=True)
class AskLocation:
    rough_answer: RoughAnswer | None = None


@dataclass(frozen=True)
class AskCuisine:
    cuisines: list[str]
    radius_m: int


@dataclass(frozen=True)
class AskFact:
    fact: Fact
    car: str | None = None


class Choice(NamedTuple):
    spot: Spot
    meter: int | None
    address: str | None


@dataclass(frozen=True)
class AskWhichPlace:
    name: str
    choices: list[Choice]


class PlaceFault(StrEnum):
    PLACE_NOT_FOUND = auto()
    DESTINATION_NOT_FOUND = auto()
    PLACE_SERVICE_DOWN = auto()
    CITY_ALONE = auto()
    NO_SAVED_HOME = auto()
    NO_SAVED_WORK = auto()
    SAVED_ONLY_PRIVATE = auto()


@dataclass(frozen=True)
class PlaceUnusable:
    fault: PlaceFault
    name: str
    can_use_position: bool = False


@dataclass(frozen=True)
class PositionTaken:
    spot: Spot


@dataclass(frozen=True)
class PlaceSaved:
    name: SavedPlace
    age_s: float


@dataclass(frozen=True)
class CarShown:
    car: Car | None  # None where a note has just shown it
    soc: StateOfCharge | None


@dataclass(frozen=True)
class AlreadyVacant:
    station: Charger


@dataclass(frozen=True)
class NotLive:
    station: Charger


@dataclass(frozen=True)
class Watching:
    watch: Watch


@dataclass(frozen=True)
class WatchesListed:
    watches: list[Watch]


@dataclass(frozen=True)
class WatchesEnded:
    watches: list[Watch]


@dataclass(frozen=True)
class WaitTold:
    station: Charger
    minutes: tuple[int, int] | None
    observations: int
    vacant_instead: Found | None


@dataclass(frozen=True)
class Greeting:
    occasion: Literal["start", "help"]


class Holdings(NamedTuple):
    profile: Profile
    session: Session
    searches: int
    watches: int
    services: list[Service]


@dataclass(frozen=True)
class Privacy:
    held: Holdings | None  # None in a group


@dataclass(frozen=True)
class CannotDo:
    what: Unsupported
    search: Slots | None


@dataclass(frozen=True)
class ConfirmFirst:
    loss: Loss
    spoken_at: float


Outcome = (
    Told
    | Listed
    | Detail
    | Answered
    | Ranked
    | Picked
    | WayToLandmark
    | NoSuchShop
    | Polled
    | Gone
    | NoSuchNumber
    | Drawn
    | NoTimeToEat
    | AskLocation
    | AskCuisine
    | AskFact
    | AskWhichPlace
    | PlaceUnusable
    | PositionTaken
    | PlaceSaved
    | CarShown
    | AlreadyVacant
    | NotLive
    | Watching
    | WatchesListed
    | WatchesEnded
    | WaitTold
    | Greeting
    | Privacy
    | CannotDo
    | ConfirmFirst
)
