"""What front ends give the dialogue, and what they get back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from data.sphere import Point
from tools.schemas import Charger, Restaurant


@dataclass(frozen=True)
class Event:
    """One of `text` (a sentence or a /command), `position` and `button`."""

    user: int
    chat: int
    text: str | None = None
    position: Point | None = None
    button: str | None = None
    place_name: str | None = None  # of a shared venue
    is_pin: bool = False  # from a phone's map, and so perhaps in the wrong datum
    silent: bool = False  # a live location that moved
    private: bool = True
    language_code: str | None = None


class Button(NamedTuple):
    label: str
    data: str | None = None
    url: str | None = None
    share: str | None = None  # the inline query that finds a place, to send it into another chat


class Heading(str):
    """A line that a front end may set in bold."""

    __slots__ = ()


@dataclass
class Reply:
    lines: list[str]
    buttons: list[list[Button]] = field(default_factory=list)
    asks_location: bool = False
    in_place: bool = False  # replaces the message whose button was pressed
    notice: bool = False  # a passing word to one person, which changes no message
    picture: bytes | None = None
    language: str | None = None
    query: dict[str, Any] = field(default_factory=dict)
    total: int | None = None
    items: list[Charger | Restaurant] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def as_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "buttons": [button.label for row in self.buttons for button in row],
            "query": self.query,
            "total": self.total,
            "items": [
                item.model_dump(
                    mode="json", exclude=None if getattr(item, "estimate", None) else {"estimate"}
                )
                for item in self.items
            ],
        }
