"""What a front end gets back."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from bot.dialogue.acts import Act
from bot.dialogue.outcomes import Found

# What sort of reply it is, for programs. docs/commands.md says what each means.
ReplyAct = Literal["list", "detail", "answer", "unknown", "question", "done", "cannot", "not_understood"]


class Button(NamedTuple):
    label: str
    data: str | None = None  # what a press sends back
    url: str | None = None
    share: str | None = None  # the inline query that finds a place, to send it into another chat
    act: Act | None = None  # what a press does; it is stored, and `data` then points to it


class Fact(NamedTuple):
    """One topic of one place, in words."""

    said: str
    more: str | None = None  # for a second line, where there is room


class Heading(str):
    """A line that a front end may set in bold."""

    __slots__ = ()


class Advice(str):
    """A line that names commands of ours, and holds no outside text that could pass for one."""

    __slots__ = ()


@dataclass
class Reply:
    lines: list[str]
    buttons: list[list[Button]] = field(default_factory=list)
    act: ReplyAct = "done"
    asks_location: bool = False
    in_place: bool = False  # replaces the message whose button was pressed
    notice: bool = False  # a passing word to one person, which changes no message
    picture: bytes | None = None
    poll: list[str] | None = None  # its options; the last line is its question
    language: str | None = None
    query: dict[str, Any] = field(default_factory=dict)
    unparsed: list[str] = field(default_factory=list)
    total: int | None = None
    items: list[Found] = field(default_factory=list)
    heard: str | None = None  # of a voice note; empty where it gave no words

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def as_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "buttons": [button.label for row in self.buttons for button in row],
            "query": self.query,
            "total": self.total,
            "items": [_item_json(item) for item in self.items],
            "act": self.act,
            "language": self.language,
            "unparsed": self.unparsed,
        } | ({} if self.heard is None else {"heard": self.heard})


def _item_json(item: Found) -> dict[str, Any]:
    has_estimate = getattr(item, "estimate", None) is not None
    return item.model_dump(mode="json", exclude=None if has_estimate else {"estimate"})


def rows(buttons: list[Button], width: int) -> list[list[Button]]:
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]
