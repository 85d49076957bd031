"""Copies of both databases, taken while they are in use and checked before they are put back."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from data.errors import NearbyError, StoreError
from data.store.database import check_format, explained
from data.store.migrations import PLACES, USERS

FILES = {"places.db": PLACES, "users.db": USERS}


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Held by `serve` and `restore`. The system drops the lock when its holder dies."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "serve.lock"
    with explained(path), closing(sqlite3.connect(path, timeout=2, isolation_level=None)) as lock:
        try:
            lock.execute("begin exclusive")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise NearbyError(f"`nearby serve` is running on {folder}; stop it first.") from error
        yield


def verify(path: Path) -> None:
    with explained(path), closing(sqlite3.connect(path)) as db:
        check_format(db, FILES[path.name], path)
        if db.execute("pragma quick_check").fetchone() != ("ok",):
            raise StoreError("damaged", f"{path} is damaged. Nothing was changed.")


def back_up(folder: Path, target: Path) -> list[Path]:
    names = [name for name in FILES if (folder / name).exists()]
    if not names:
        raise NearbyError(f"{folder} holds no database to back up.")
    if any((target / name).exists() for name in FILES):
        raise NearbyError(f"{target} already holds a backup; name a new folder.")
    target.mkdir(0o700, parents=True, exist_ok=True)
    for name in names:
        partial = target / f"{name}.partial"
        try:
            with explained(folder / name), closing(sqlite3.connect(folder / name)) as db:
                partial.touch(0o600)
                with closing(sqlite3.connect(partial)) as copy:
                    db.backup(copy)
            partial.replace(target / name)
        finally:
            partial.unlink(missing_ok=True)
        verify(target / name)
    return [target / name for name in names]


def restore(backup: Path, folder: Path, aside: Path) -> None:
    """Put a backup in place. What it replaces is moved to `aside`, never deleted."""
    names = [name for name in FILES if (backup / name).is_file()]
    if not names:
        raise NearbyError(f"{backup} holds neither places.db nor users.db.")
    with sole_use(folder):
        for name in names:
            verify(backup / name)
        for name in names:
            shutil.copy(backup / name, folder / f"{name}.partial")
        aside.mkdir(0o700)
        for name in names:
            for old in (folder / f"{name}{suffix}" for suffix in ("", "-wal", "-shm")):
                if old.exists():
                    old.replace(aside / old.name)
            (folder / f"{name}.partial").replace(folder / name)
