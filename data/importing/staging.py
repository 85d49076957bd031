"""A file's places in a temporary table, where the rows of one site meet, with the store unlocked."""

import json
import sqlite3
from collections.abc import Iterable
from itertools import groupby, islice

from data.importing.reader import DERIVED_ID, Unplaced
from data.importing.report import ImportReport
from data.model import Place, Status, pack_plugs, unpack_plugs
from data.sphere import Point, metres
from data.store.rows import PLACE_COLUMNS, ROW_COLUMNS, insert_rows, to_row

_ONE_SITE_M = 300


def stage(
    db: sqlite3.Connection, outcomes: Iterable[tuple[int, Place | Unplaced]], report: ImportReport
) -> None:
    """Fill `staged` with one row a place, and `unplaced` with the ids of the records that gave none."""
    db.execute(f"create temp table staged as select 0 as row, {ROW_COLUMNS} from places where 0")
    db.execute("create temp table unplaced (id text, withheld integer)")
    remaining = iter(outcomes)
    while batch := list(islice(remaining, 2000)):
        insert_rows(
            db, "staged", "row", [(row, *to_row(place)) for row, place in batch if isinstance(place, Place)]
        )
        db.executemany(
            "insert into unplaced values (?, ?)", [o for _, o in batch if isinstance(o, Unplaced) and o.id]
        )
    _reject_mirrored(db, report)
    db.execute("create index temp.staged_by_id on staged (id)")
    _merge_sites(db, report)


def _reject_mirrored(db: sqlite3.Connection, report: ImportReport) -> None:
    """Where both numbers could be a latitude, a swap shows as a lone row that mirrors the others."""
    cell = "cast(round(lat / 2) as integer), cast(round(lng / 2) as integer)"
    counts = {
        (y, x): n
        for y, x, n in db.execute(f"select {cell}, count(*) from staged where abs(lng) <= 90 group by 1, 2")
    }

    def around(y: int, x: int) -> int:
        return sum(counts.get((y + dy, x + dx), 0) for dy in (-1, 0, 1) for dx in (-1, 0, 1))

    for y, x in counts:
        here = around(y, x)
        if (
            abs(y - x) > 4
            and around(x, y) >= 2 * here
            and (here == 1 or here * 10 <= sum(counts.values()))
            and here <= 20
        ):
            taken = db.execute(
                f"delete from staged where ({cell}) = (?, ?) returning row, id, lat, lng", (y, x)
            )
            for row, id_, lat, lng in taken.fetchall():
                report.reject(row, f"latitude {lat} and longitude {lng} look swapped, beside the other rows")
                db.execute("insert into unplaced values (?, 0)", [id_])


def _added(a: int | None, b: int | None) -> int | None:
    return None if a is None and b is None else (a or 0) + (b or 0)


def _merged_status(first: str | None, second: str | None) -> str | None:
    if not first or not second:
        known = Status(*json.loads(first or second or "[0]"))
        return (first or second) if known.free else None  # part of a site being full says little of the whole
    a, b = Status(*json.loads(first)), Status(*json.loads(second))
    at = min((at for at in (a.at, b.at) if at is not None), default=None)
    return json.dumps(
        Status(_added(a.free, b.free), _added(a.free_fast, b.free_fast), a.broken and b.broken, at)
    )


def _with_own_counts(place: Place) -> Place:
    """A row of one sort of plug tells how many of that sort the site has, and how many are free."""
    groups = unpack_plugs(place.plugs)
    if len(groups) != 1:
        return place
    if place.listed and groups[0].dc is not None:
        status = Status(*json.loads(place.listed))
        place = place._replace(
            listed=json.dumps(status._replace(free_fast=status.free if groups[0].dc else 0))
        )
    return place._replace(plugs=pack_plugs([groups[0]._replace(number=groups[0].number or place.stalls)]))


def _merged(site: Place, more: Place) -> Place:
    filled = Place(*(ours if ours is not None else theirs for ours, theirs in zip(site, more, strict=True)))  # type: ignore[arg-type]
    if site.kind != "charger":
        return filled
    site, more = _with_own_counts(site), _with_own_counts(more)
    return filled._replace(
        plugs=pack_plugs(unpack_plugs(site.plugs) + unpack_plugs(more.plugs)),
        stalls=_added(site.stalls, more.stalls),
        listed=_merged_status(site.listed, more.listed),
    )


def _merge_sites(db: sqlite3.Connection, report: ImportReport) -> None:
    repeated = "id in (select id from staged group by id having count(*) > 1)"
    db.execute(
        f"""create temp table repeats as select row, {PLACE_COLUMNS} from staged
        where {repeated} order by id, rowid"""
    )
    db.execute("delete from staged where id in (select id from repeats)")
    rows = ((row, Place(*fields)) for row, *fields in db.execute("select * from repeats order by rowid"))
    for _, group in groupby(rows, key=lambda pair: pair[1].id):
        (first_row, site), *others = group
        seen = {site}
        for row, more in others:
            if (
                more.kind != site.kind
                or metres(Point(site.lat, site.lng), Point(more.lat, more.lng)) > _ONE_SITE_M
            ):
                report.reject(
                    row, f"id {more.id!r} is already used in row {first_row}, for a place elsewhere"
                )
            # A register with no ids lists equal posts as equal rows; under one id, an equal row is a repeat.
            elif more not in seen or more.id.startswith(DERIVED_ID):
                seen.add(more)
                site = _merged(site, more)
        insert_rows(db, "staged", "row", [(first_row, *to_row(site))])
