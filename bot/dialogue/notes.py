"""What a reply must say about how the question was taken, whatever its outcome."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from bot.dialogue.state import Car, Spot
from bot.language.meanings import Unsupported
from bot.query.kinds import Sort
from tools.schemas import Item


class Remark(StrEnum):
    """The notes that need no details."""

    FREE_AS_VACANT = auto()
    COMPANY = auto()
    CHILDREN = auto()
    LOW_BATTERY = auto()
    NONE_KNOWN_VACANT = auto()
    NO_MORE = auto()
    AMAP_MISSING = auto()
    AMAP_PARTIAL = auto()
    OFF_THE_MAP = auto()
    ROADS_MISSING = auto()
    ROADS_PARTIAL = auto()
    SOME_OFF_ROAD = auto()
    NO_PRICES = auto()
    BY_PRICES_NEARBY = auto()
    SEARCHED_FIRST = auto()
    SHARED_BILL = auto()
    BILL_NEEDS_PARTY = auto()
    PARTY_UNKNOWN = auto()
    NO_PLUG_FITS = auto()
    CENTRE_OUT_OF_RANGE = auto()
    TIME_PASSED = auto()
    OTHERS_CAR = auto()
    GROUP_CENTRE = auto()
    LONGITUDE_FIRST = auto()
    NOTE_OVERTAKEN = auto()


@dataclass(frozen=True)
class Unparsed:
    stretches: list[str]


@dataclass(frozen=True)
class Heard:
    text: str


@dataclass(frozen=True)
class Corrected:
    text: str


@dataclass(frozen=True)
class Respelt:
    typed: str
    taken: str


@dataclass(frozen=True)
class Unmatched:
    """Nothing within the radius goes by this word, so a part of it was looked for, or it was left out."""

    word: str
    radius_m: int
    part: str | None


@dataclass(frozen=True)
class NotApplied:
    """Slots that were understood and that no search uses, with their values."""

    slots: dict[str, Any]


@dataclass(frozen=True)
class SearchLeftAlone:
    """Wishes that came with an act which is no search."""

    slots: dict[str, Any]
    has_time: bool
    has_step: bool


@dataclass(frozen=True)
class NotSupported:
    what: Unsupported


@dataclass(frozen=True)
class OutOfRange:
    slot: str
    value: float


@dataclass(frozen=True)
class NotForKind:
    slot: str


@dataclass(frozen=True)
class NoSuchOrder:
    order: Sort


@dataclass(frozen=True)
class Clamped:
    asked_m: int
    used_m: int


@dataclass(frozen=True)
class OldPosition:
    seconds: float


@dataclass(frozen=True)
class DatumCorrected:
    metres: int
    before: Spot


@dataclass(frozen=True)
class Geocoded:
    credit: str | None
    name: str
    town: str | None
    meter: int | None


@dataclass(frozen=True)
class CarRemembered:
    car: Car


@dataclass(frozen=True)
class UnknownCar:
    name: str


@dataclass(frozen=True)
class WithinRange:
    usable_m: int
    by_road: bool


@dataclass(frozen=True)
class Rejected:
    places: list[Item]


@dataclass(frozen=True)
class ByAddresses:
    """A town or a street was placed by the addresses that name it."""

    name: str
    count: int


@dataclass(frozen=True)
class AssumedNeed:
    kwh: float


@dataclass(frozen=True)
class AssumedStay:
    minutes: float


@dataclass(frozen=True)
class EstimatedStay:
    minutes: float
    rough: bool


@dataclass(frozen=True)
class MealPlan:
    minutes: int
    eating_minutes: int


Note = (
    Remark
    | Unparsed
    | Heard
    | Corrected
    | Respelt
    | Unmatched
    | NotApplied
    | SearchLeftAlone
    | NotSupported
    | OutOfRange
    | NotForKind
    | NoSuchOrder
    | Clamped
    | OldPosition
    | DatumCorrected
    | Geocoded
    | CarRemembered
    | UnknownCar
    | WithinRange
    | Rejected
    | ByAddresses
    | AssumedNeed
    | AssumedStay
    | EstimatedStay
    | MealPlan
)
