"""What a person can do in a turn. A sentence, a command, a button and a shared location each become one."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from bot.dialogue.outcomes import Told
from bot.dialogue.state import Query, Question, SavedPlace, Spot, Units
from bot.language.meanings import Circumstance, Meaning, Step, Unsupported
from bot.language.times import When
from bot.query.slots import Slots
from data.model import Key

# A place: by its key, by its number on the page (-1 is the last), or None for the one in hand.
Reference = Key | int | None


@dataclass(frozen=True)
class Refine:
    """Start a search, or change the one in force."""

    changes: Slots = field(default_factory=Slots)
    when: When | None = None
    step: Step | None = None
    circumstance: Circumstance | None = None
    declined: tuple[Meaning, ...] = ()
    fresh: bool = False  # a whole new question
    is_here: bool = False  # `near` is where the person is, and not only the centre of this search
    also: bool = False  # the words wanted are only allowed as well
    own_car: bool = False  # a plug that is named is the car's
    wants_verdict: bool = False
    wants_choice: bool = False  # of cuisine
    regional_ccs: bool = False
    on_the_way: bool = False  # to the destination in force, if the sentence names none
    bill: float | None = None


@dataclass(frozen=True)
class ShowPage:
    offset: int


@dataclass(frozen=True)
class ShowUnknown:
    """Switch between the matches, and the places that a filter cannot judge."""

    shown: bool


@dataclass(frozen=True)
class ShowPlace:
    place: Reference
    query: Query | None = None  # the search to return to, if not the one in force


@dataclass(frozen=True)
class AskAbout:
    """With no topics, several places are set side by side."""

    places: tuple[Reference, ...]
    question: Question
    charge: Slots = field(default_factory=Slots)  # what the sentence says of the stay or the budget


@dataclass(frozen=True)
class AskOfLandmark:
    """How far it is, or whether the car can reach it."""

    name: str
    question: Question


@dataclass(frozen=True)
class AskOfShop:
    """Of the nearest place that a word finds, where the word is no name that is in hand."""

    word: str
    question: Question


@dataclass(frozen=True)
class PickOne:
    among: tuple[Reference, ...]


@dataclass(frozen=True)
class Reject:
    places: tuple[Reference, ...]
    then: Refine = field(default_factory=Refine)


@dataclass(frozen=True)
class SearchBeside:
    place: Reference
    search: Refine


@dataclass(frozen=True)
class UseUnits:
    units: Units


@dataclass(frozen=True)
class EatWhileCharging:
    place: Reference
    meal: Refine = field(default_factory=Refine)


@dataclass(frozen=True)
class Watch:
    place: Reference
    search: Refine | None = None  # finds the station, where none is in hand


@dataclass(frozen=True)
class AskWait:
    place: Reference
    search: Refine | None = None


@dataclass(frozen=True)
class Unwatch:
    place: Key | None  # None is all of them


@dataclass(frozen=True)
class Move:
    to: Spot


@dataclass(frozen=True)
class CentreOn:
    spot: Spot


@dataclass(frozen=True)
class DescribeCar:
    facts: Slots


@dataclass(frozen=True)
class SavePlace:
    name: SavedPlace


@dataclass(frozen=True)
class Greet:
    occasion: Literal["start", "help"]


@dataclass(frozen=True)
class Say:
    """A button that stands for an example sentence."""

    text: str


@dataclass(frozen=True)
class Consent:
    """The answer to whether a voice note may erase something."""

    spoken_at: float
    is_given: bool


@dataclass(frozen=True)
class AskUnsupported:
    what: Unsupported
    search: Slots | None  # what can be looked for instead


@dataclass(frozen=True)
class Nothing:
    """No work is called for, and the person is told why."""

    told: Told


class Simple(Enum):
    """The acts that need no details."""

    SHOW_MAP = auto()
    SHOW_OPTIONS = auto()  # the same list, with the buttons that did not fit under it
    START_POLL = auto()
    UNDO_REJECTIONS = auto()
    LIST_WATCHES = auto()
    UPDATE_POSITION = auto()
    CORRECT_DATUM = auto()
    FORGET_CAR = auto()
    SHOW_PRIVACY = auto()
    FORGET = auto()
    FORGET_FOR_SURE = auto()
    KEEP_DATA = auto()
    NEVER_MIND = auto()
    START_OVER = auto()


Act = (
    Refine
    | ShowPage
    | ShowUnknown
    | ShowPlace
    | AskAbout
    | AskOfLandmark
    | AskOfShop
    | PickOne
    | Reject
    | SearchBeside
    | UseUnits
    | EatWhileCharging
    | Watch
    | AskWait
    | Unwatch
    | Move
    | CentreOn
    | DescribeCar
    | SavePlace
    | Greet
    | Say
    | Consent
    | AskUnsupported
    | Nothing
    | Simple
)


def setting(**slots: object) -> Refine:
    """The act of a button that sets slots."""
    return Refine(Slots.model_validate(slots))
