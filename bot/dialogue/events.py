"""What a front end gives the conversation."""

from dataclasses import dataclass

from data.speech.messages import Unheard
from data.sphere import Point


@dataclass(frozen=True)
class Event:
    """One of `text` (a sentence or a /command), `position`, `button`, and `spoken` or `unheard`."""

    user: int
    chat: int
    text: str | None = None
    position: Point | None = None
    button: str | None = None
    replies_to: str | None = None  # a button of the bot's message that this one answers
    place_name: str | None = None  # of a shared venue
    is_pin: bool = False  # from a phone's map, and so perhaps in the wrong datum
    silent: bool = False  # a live location that moved
    private: bool = True
    language_code: str | None = None
    message: int | None = None  # the number in its chat of what was sent, or of what bore the button
    edited: bool = False
    topic: int | None = None
    user_name: str | None = None  # None for one who writes in a chat's name
    inbox_number: int | None = None  # under which the message waits until it is answered
    spoken: tuple[str, ...] = ()  # the wordings of a voice note, the likeliest first; `text` is its caption
    unheard: Unheard | None = None

    @property
    def card(self) -> str | None:
        """That the pressed button belongs to."""
        return self.button and self.button.partition(":")[0]

    @property
    def is_anonymous(self) -> bool:
        """Written in the name of a group or a channel, which cannot press a button."""
        return self.user < 0
