"""What an import is asked to do, and what it found."""

from pathlib import Path

from pydantic import BaseModel

from data.datum import Datum
from data.model import Kind

MAX_PROBLEMS = 1000


class ImportJob(BaseModel):
    files: list[Path]
    source: str
    now: float
    kind: Kind | None = None
    datum: Datum | None = None
    encoding: str | None = None
    mapping: dict[str, str] = {}
    attribution: str | None = None
    replace: bool = False
    remove_most: bool = False  # leave to remove more than half of the source
    dry_run: bool = False
    synced: bool = False  # from a feed, so not for `undo` to take back
    live: bool = False  # the statuses hold now, and will be kept fresh


class Problem(BaseModel):
    row: int
    reason: str


class ImportReport(BaseModel):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    rejected: int = 0
    problems: list[Problem] = []
    problems_left_out: int = 0
    skipped: dict[str, int] = {}
    source: str = ""
    columns: dict[str, str] = {}
    samples: list[str] = []
    assumed_wgs84: int = 0  # mainland rows whose datum nothing stated
    unreadable_hours: int = 0
    at_sea: int = 0
    removes_most: bool = False
    applied: bool = False

    def add_problem(self, row: int, reason: str) -> None:
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(Problem(row=row, reason=reason))
        else:
            self.problems_left_out += 1

    def reject(self, row: int, reason: str) -> None:
        self.rejected += 1
        self.add_problem(row, reason)
