"""What `nearby doctor` checks. It changes nothing."""

import os
import shutil
import sqlite3
import time
from contextlib import closing

from bot.replies.catalogue import words_for
from bot.replies.reports import source_lines
from bot.settings import Settings
from bot.telegram.connection import check_token
from bot.wiring import with_unsynced
from data.errors import NearbyError
from data.store.backup import FILES, verify
from data.store.sources import list_sources
from tools import Tools

Finding = tuple[bool, str]
_LEAST_FREE_BYTES = 100_000_000


def _sqlite() -> Finding:
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("with t as materialized (select sin(1), json('1')) select * from t")
        except sqlite3.OperationalError:
            return (
                False,
                f"SQLite {sqlite3.sqlite_version}: 3.35 or later is needed, with its math and JSON functions",
            )
    return True, f"SQLite {sqlite3.sqlite_version}"


def _stores(settings: Settings) -> list[Finding]:
    folder, findings, listed = settings.data_dir, [], []
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    free, writable = shutil.disk_usage(existing).free, os.access(existing, os.W_OK) and existing.is_dir()
    room = f"{free / 1e9:.1f} GB free" if writable else "not a folder that can be written"
    findings.append((writable and free > _LEAST_FREE_BYTES, f"{folder}: {room}"))
    for name in FILES:
        try:
            if (folder / name).exists():
                verify(folder / name)
                if name == "places.db":
                    with Tools.open(folder) as tools, tools.store.connection() as db:
                        listed = list_sources(db)
            findings.append((True, f"{name}: {'whole' if (folder / name).exists() else 'not made yet'}"))
        except NearbyError as error:
            findings.append((False, str(error)))
    for source in with_unsynced(listed, settings):
        findings.append(
            (source.error is None, " ".join(source_lines(words_for("en"), [source], time.time())))
        )
    return findings


async def examine(settings: Settings) -> list[Finding]:
    findings = [_sqlite(), *_stores(settings)]
    if settings.telegram_bot_token is None:
        return [*findings, (True, "Telegram: TELEGRAM_BOT_TOKEN is not set; only `serve` needs it")]
    try:
        return [
            *findings,
            (True, f"Telegram: @{await check_token(settings)}, {len(settings.admin_ids)} admins"),
        ]
    except NearbyError as error:
        return [*findings, (False, str(error))]
