"""Logging that cannot leak: libraries put URLs, tokens and whole updates into their records."""

import logging
import traceback
import warnings
from pathlib import Path

from data.errors import NearbyError

log = logging.getLogger("nearby")


def describe(error: BaseException) -> str:
    """Our own errors are safe to quote. Of any other, only its type and where it arose."""
    if isinstance(error, NearbyError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    trail = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed(frames))
    return f"{type(error).__name__} at {trail}"


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info and record.exc_info[1]
        foreign = f"{record.name}: {describe(error) if error else 'a message was withheld'}"
        message = record.getMessage() if record.name == log.name else foreign
        return f"{self.formatTime(record)} {record.levelname} {message}"


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    warnings.filterwarnings("ignore", module="telegram|bot.telegram")  # notes to developers, not operators
    log.setLevel(logging.INFO)
    # What these report reaches our own handlers too, with its cause.
    for name in ("telegram", "geopy"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
