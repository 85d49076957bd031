"""What a reply depends on besides its outcome."""

from dataclasses import dataclass

from bot.dialogue.turn import Options
from bot.replies.catalogue import Words


@dataclass(frozen=True)
class Scene:
    words: Words
    now: float
    options: Options
    private: bool
