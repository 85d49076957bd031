"""Vacancy: the latest status of each charger, and how long it has stayed full before."""

import sqlite3
from collections.abc import Iterable

from data.model import Key, Status
from data.store.database import transaction

HISTORY_S = 28 * 24 * 3600
# Across a longer silence a stall may have freed and filled again unseen.
_LONGEST_GAP_S = 15 * 60


def observe(
    db: sqlite3.Connection, key: Key, status: Status, now: float, *, live: bool, current: bool
) -> bool:
    """Record a status unless a newer one is held. `current`: it still holds now, whenever it was stated."""
    stated_at = now if status.at is None else min(status.at, now)
    observed_at = now if current else stated_at
    held = db.execute(
        """select stated_at, observed_at, full_since, saw_filling, free from status
        where source = ? and id = ?""",
        key,
    ).fetchone()
    if held and (stated_at < held[0] or observed_at < held[1]):
        return False
    full = status.free == 0 and not status.broken
    full_since, saw_filling = observed_at if full else None, False
    if held and observed_at - held[1] <= _LONGEST_GAP_S:
        if held[2] is None:
            saw_filling = full and bool(held[4])
        elif full:
            full_since, saw_filling = held[2], held[3]
        elif status.free and held[3]:
            db.execute("insert into full_spells values (?, ?, ?, ?)", (*key, held[2], observed_at))
    db.execute(
        """insert or replace into status select source, id, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, band, lng
        from places where source = ?1 and id = ?2""",
        (
            *key,
            status.free,
            status.free_fast,
            status.broken,
            stated_at,
            observed_at,
            live,
            full_since,
            saw_filling,
        ),
    )
    return True


def follow_moves(db: sqlite3.Connection, source: str, ids: str) -> None:
    """A status carries its place's position, so that a search finds neighbours' statuses side by side."""
    db.execute(
        f"""update status set (band, lng) = (
            select band, lng from places p where p.source = status.source and p.id = status.id
        ) where source = ? and id in {ids}""",
        [source],
    )


def confirm(db: sqlite3.Connection, source: str, now: float) -> None:
    """A feed has reported every change up to now, so what it left out still holds."""
    db.execute(
        """update status set observed_at = max(observed_at, :now), live = 1,
            saw_filling = saw_filling and :now - observed_at <= :gap where source = :source""",
        {"now": now, "source": source, "gap": _LONGEST_GAP_S},
    )


def report(db: sqlite3.Connection, statuses: Iterable[tuple[Key, Status]], now: float) -> list[str]:
    """Take live counts. Gives each one's outcome: `accepted`, `outdated`, or why it was refused."""
    outcomes = []
    with transaction(db):
        for key, status in statuses:
            row = db.execute(
                "select stalls from places where source = ? and id = ? and kind = 'charger'", key
            )
            place = row.fetchone()
            if place is None:
                outcomes.append("no such charger")
            elif place[0] is not None and (status.free or 0) > place[0]:
                outcomes.append(f"free is above the site's {place[0]} stalls")
            else:
                taken = observe(db, key, status, now, live=True, current=False)
                outcomes.append("accepted" if taken else "outdated")
                shown = db.execute(
                    "select shown_source, shown_id from twins where source = ? and id = ?", key
                )
                for twin in shown.fetchall():
                    observe(db, twin, status, now, live=True, current=False)
    return outcomes


def full_spells(db: sqlite3.Connection, key: Key) -> tuple[float | None, list[float]]:
    """Since when a site has been full, and how many seconds its earlier full spells lasted."""
    since = db.execute("select full_since from status where source = ? and id = ?", key).fetchone()
    spells = db.execute("select ended - started from full_spells where source = ? and id = ?", key)
    return since and since[0], [seconds for (seconds,) in spells]


def prune(db: sqlite3.Connection, now: float) -> None:
    db.execute("delete from full_spells where ended < ?", [now - HISTORY_S])
