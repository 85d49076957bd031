"""What passes between the bot and the process that listens."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

LONGEST_NOTE_S = 30
LARGEST_NOTE_BYTES = 8_000_000  # 30 s of uncompressed stereo, or of a round video, are less

SpokenLanguage = Literal["zh", "en"]


class Unheard(StrEnum):
    """Why a recording gives no words."""

    OFF = "no_voice"
    NOT_FETCHED = "voice_not_fetched"
    NO_SPEECH = "voice_no_speech"
    TOO_LONG = "voice_too_long"
    DAMAGED = "voice_damaged"
    BUSY = "voice_busy"
    FAILED = "voice_failed"


class Guide(BaseModel):
    """What the speaker is likely to say."""

    prompts: dict[SpokenLanguage, str]
    usual: SpokenLanguage


class Request(BaseModel):
    """One line, which the bytes of the recording follow."""

    guide: Guide
    size: int


class Transcript(BaseModel):
    """The likeliest wording first, and then those that are almost as likely."""

    wordings: list[str]


class NotHeard(Exception):
    def __init__(self, why: Unheard) -> None:
        super().__init__(why)
        self.why = why
