"""Failures that are told to a person in one line, never as a traceback."""

from typing import Literal

StoreFault = Literal["locked", "full", "damaged", "newer", "unwritable"]


class NearbyError(Exception):
    """The message names the cause, and holds no key, token or position."""


class StoreError(NearbyError):
    def __init__(self, fault: StoreFault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


class FileError(NearbyError):
    """A file that cannot be read as places at all."""


class ServiceError(NearbyError):
    """An outside service failed, or sent something unusable."""
