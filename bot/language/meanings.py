"""What words can mean, and how the grammar's files write it: `sort=price step=cheaper`."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, Literal, get_args, get_origin

from bot.query.kinds import KINDS, SearchKind
from bot.query.slots import SLOTS, Slots
from data.features import features
from data.model import Key


class GrammarError(ValueError):
    """A mistake in the grammar's files. It is raised when they load."""


class Command(StrEnum):
    MORE = auto()
    ANOTHER = auto()  # in place of the one in hand
    REJECT = auto()
    RESTORE = auto()  # what was rejected
    COMPARE = auto()
    PICK_ONE = auto()
    POLL = auto()
    USE_MILES = auto()
    USE_KILOMETRES = auto()
    PREVIOUS = auto()
    BACK = auto()
    MAP = auto()
    GO = auto()
    WATCH = auto()
    UNWATCH = auto()
    WATCHES = auto()
    WAIT = auto()
    ENOUGH = auto()
    DURATION = auto()  # of the charge, or of the way to a meal
    EAT_WHILE = auto()
    CHOOSE_CUISINE = auto()
    CORRECT_DATUM = auto()
    SAVE_HOME = auto()
    SAVE_WORK = auto()
    HELP = auto()
    NEVER_MIND = auto()
    START_OVER = auto()


class Step(StrEnum):
    """A wish that is relative to the search in force."""

    FARTHER = auto()
    FARTHEST = auto()
    NEARER = auto()
    CHEAPER = auto()
    FASTER = auto()


class Circumstance(StrEnum):
    """Not a wish, but a reason for a default."""

    COMPANY = auto()
    CHILDREN = auto()
    LOW_BATTERY = auto()


class Topic(StrEnum):
    """What a question about a place asks for."""

    PHONE = auto()
    ADDRESS = auto()
    HOURS = auto()
    PRICE = auto()
    RATING = auto()
    CUISINE = auto()
    WEBSITE = auto()
    DISTANCE = auto()
    VACANCY = auto()
    STALLS = auto()
    POWER = auto()
    PLUGS = auto()
    PARKING = auto()
    FEATURE = auto()
    OPERATOR = auto()
    SERVICE_FEE = auto()
    CHEAP_RATE = auto()
    REACH = auto()  # whether the car can get there
    FIT = auto()  # whether the car can charge there
    CHARGE = auto()  # what a stay or a budget gives there


class Extreme(StrEnum):
    """A place on the page that is picked by how it stands among the others: 便宜的那个."""

    CHEAPEST = auto()
    DEAREST = auto()
    NEAREST = auto()
    FARTHEST = auto()
    BEST_RATED = auto()
    FASTEST = auto()
    OTHER = auto()  # of two, the one that is not in hand


# By its number on the page (-1 is the last), by the key that its name stands for, or by a description.
Pick = int | Key | Extreme


class Unsupported(StrEnum):
    """What people ask for, and the bot does not do."""

    BOOKING = auto()
    LODGING = auto()
    SIGHTS = auto()
    OTHER_PLACES = auto()
    WEATHER = auto()
    MEDIA = auto()
    TRANSPORT = auto()
    COOKING = auto()
    OTHER = auto()


class Mark(StrEnum):
    """A fact about how the rest of the sentence is to be taken."""

    IS_HERE = auto()  # the place named is where the person is
    OWN_CAR = auto()
    OPENING = auto()  # a word of opening: now, unless a time is named
    FREE_AS_VACANT = auto()
    ANY_PLACE = auto()  # "a place" is a restaurant only where nothing else is being looked for
    ALSO = auto()  # what is wanted is only allowed as well: "sushi is fine too"
    CORRECTION = auto()  # what follows replaces what went before
    REGIONAL_CCS = auto()  # "CCS" with no number
    OPPOSITE = auto()  # a comparison asks for the dearest, the farthest or the earliest
    HIGHER = auto()  # or for the higher figure, which is the opposite of some topics
    LOWER = auto()
    GRADED = auto()  # or only for more or less
    CLOSING = auto()  # the hours asked about are those of closing
    WEEKEND = auto()  # and not only its Saturday
    WHOLE_WEEK = auto()
    CLOSED = auto()  # these two are of use only when denied
    FULL = auto()


class DayPart(StrEnum):
    SMALL_HOURS = auto()
    MORNING = auto()
    NOON = auto()
    AFTERNOON = auto()
    EVENING = auto()
    LATE = auto()


class Figure(StrEnum):
    """In a pattern's meaning, the value that the captured token supplies."""

    VALUE = "$"
    LOW = "$low"  # of a range
    KM = "$km"
    LESS = "$less"  # the ends of "about"
    MORE = "$more"


@dataclass(frozen=True, slots=True)
class Sets:
    slot: str
    value: Any  # of a list slot, one item


@dataclass(frozen=True, slots=True)
class Clears:
    slot: str


@dataclass(frozen=True, slots=True)
class Needs:
    feature: str
    present: bool


@dataclass(frozen=True, slots=True)
class AsksFor:
    """Whether a place has a feature."""

    feature: str


@dataclass(frozen=True, slots=True)
class Picks:
    place: Pick | Figure


@dataclass(frozen=True, slots=True)
class Suggests:
    """A kind that the words make likely, but do not name: a dish, or the verb "charge"."""

    kind: SearchKind


@dataclass(frozen=True, slots=True)
class Meal:
    part: DayPart


NumberOf = Literal[
    "days",
    "weekday",
    "weeks",
    "hour",
    "am",
    "pm",
    "in_minutes",
    "total",
    "spend",
    "left_kwh",
    "joining",
    "leaving",
    "instead",
]


@dataclass(frozen=True, slots=True)
class Number:
    """A figure that is no slot by itself.

    `days` to `in_minutes` are parts of a time; `total` is for the whole party, and `spend` is if there is
    one; `left_kwh` needs the battery's size; `joining` and `leaving` change the party; `instead` replaces
    the last amount.
    """

    of: NumberOf
    value: Any


@dataclass(frozen=True, slots=True)
class Declines:
    """Something that is said not to be wanted, and that has no opposite: "don't save as home"."""

    meaning: "Meaning"


Meaning = (
    Sets
    | Declines
    | Clears
    | Needs
    | AsksFor
    | Picks
    | Suggests
    | Meal
    | Number
    | Command
    | Step
    | Circumstance
    | Topic
    | Unsupported
    | Mark
    | DayPart
)

_ENUMS: dict[str, type[Command | Step | Circumstance | Topic | Unsupported | Mark | DayPart]] = {
    "do": Command,
    "step": Step,
    "because": Circumstance,
    "asks": Topic,
    "cannot": Unsupported,
    "mark": Mark,
    "part": DayPart,
}


def _choices(annotation: Any) -> set[str]:
    """The words that a slot's type allows; none if it takes any."""
    if get_origin(annotation) is Literal:
        return set(get_args(annotation))
    return {choice for part in get_args(annotation) for choice in _choices(part)}


def _value(text: str) -> Figure | bool | int | str:
    if text.startswith("$"):
        return Figure(text)
    if text.lstrip("-").isdecimal():
        return int(text)
    return True if text == "true" else text


def _meaning(name: str, text: str) -> Meaning:
    if name in _ENUMS:
        return _ENUMS[name](text)
    if name == "meal":
        return Meal(DayPart(text))
    if name == "asks_for" and text in features():
        return AsksFor(text)
    if name == "pick":
        place = _value(text)
        return Picks(place if isinstance(place, int | Figure) else Extreme(place))
    if name == "clear" and text in SLOTS:
        return Clears(text)
    if name in ("needs", "shuns") and text in features():
        return Needs(text, name == "needs")
    for kind in KINDS:
        if (name, text) == ("suggests", kind):
            return Suggests(kind)
    for unit in get_args(NumberOf):
        if name == unit:
            return Number(unit, _value(text))
    choices = _choices(Slots.model_fields[name].annotation)
    if choices and text not in choices:
        raise ValueError(text)
    return Sets(name, _value(text))


def read_meanings(written: str) -> tuple[Meaning, ...]:
    try:
        return tuple(_meaning(*pair.split("=")) for pair in written.split())
    except (ValueError, KeyError, TypeError):
        raise GrammarError(f"{written!r} is not a meaning") from None


def tags_of(written: str) -> set[str]:
    """The tags by which a pattern finds a token with these meanings: `sort=price`, or `sort=*` for any."""
    pairs = written.split()
    return {*pairs, *(pair.partition("=")[0] + "=*" for pair in pairs)}
