"""What a front end gives the conversation."""

from dataclasses import dataclass

from data.sphere import Point


@dataclass(frozen=True)
class Event:
    """One of `text` (a sentence or a /command), `position` and `button`."""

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
