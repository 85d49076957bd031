"""Searches of the catalogue: a page with its total, one place, and places by name."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from math import sqrt
from typing import NamedTuple

from data.model import Key, Kind, Place, Status
from data.store.criteria import Search
from data.store.database import transaction
from data.store.geometry import WHOLE_EARTH_M
from data.store.rows import place_columns
from data.store.statement import UNRANKED, Statement

_COUNT_UNBOUNDED_UP_TO = 20_000
_FIRST_CIRCLE_M = 150


class Hit(NamedTuple):
    place: Place
    source: str
    meter: int | None
    rank: float | None  # what the order goes by, before distance; lower comes first
    status: Status | None  # as last observed, however long ago
    live: bool
    credit: str | None
    updated_at: float | None

    def order(self) -> tuple[object, ...]:
        return self.rank is None, self.rank or 0, self.meter or 0, self.place.id, self.source


class Found(NamedTuple):
    total: int | None
    hits: list[Hit]


class _Ranked(NamedTuple):
    """A match, before its details are read."""

    source: str
    id: str
    meter: float | None
    rank: float | None


def _count(statement: Statement) -> int | None:
    """None where it would take a scan of a large store."""
    search = statement.search
    if search.radius is None:
        capped = "select count(*) from (select 1 from places where kind = ? limit ? + 1)"
        (stored,) = statement.db.execute(capped, [search.kind, _COUNT_UNBOUNDED_UP_TO]).fetchone()
        if stored > _COUNT_UNBOUNDED_UP_TO:
            return None
    ((total,),) = statement.run("count(*)", search.radius)
    return int(total)


def _columns_and_order(statement: Statement) -> tuple[str, str]:
    search, rank = statement.search, statement.rank()
    order = ["p.id", "p.source"]
    if search.centre:
        order.insert(0, "meter")
    if rank != UNRANKED:
        order.insert(0, "rank nulls last")
    columns = f"p.source, p.id, {statement.metres} as meter, {rank} as rank"
    return columns, f"order by {', '.join(order)} limit {search.limit} offset {search.offset}"


def _page(statement: Statement, total: int | None) -> list[_Ranked]:
    search = statement.search
    columns, order = _columns_and_order(statement)
    if search.sort == "distance" and search.centre:
        # The nearest lie in a small circle: measure that, and widen it only if it holds too few.
        widest = WHOLE_EARTH_M if search.radius is None else search.radius
        needed = search.offset + search.limit
        radius = widest * sqrt(2 * needed / total) if total and search.radius else _FIRST_CIRCLE_M
        while radius < widest:
            rows = statement.run(columns, int(radius), order)
            if len(rows) == search.limit:
                return [_Ranked(*row) for row in rows]
            radius = max(radius * (3 if rows else 6), 10)
    return [_Ranked(*row) for row in statement.run(columns, search.radius, order)]


def _page_and_total(statement: Statement) -> tuple[list[_Ranked], int | None]:
    search = statement.search
    if search.wanted and search.sort != "distance" and search.radius and not search.offset:
        # Words match few places, so one pass both ranks and counts.
        columns, order = _columns_and_order(statement)
        rows = statement.run(f"count(*) over (), {columns}", search.radius, order)
        total = max((count for count, *_ in rows), default=0)
        return [_Ranked(*ranked) for _, *ranked in rows], total
    total = _count(statement) if search.counted else None
    if total is not None and total <= search.offset:
        return [], total
    return _page(statement, total), total


def _hits(db: sqlite3.Connection, matches: Sequence[_Ranked], frozen_at: float | None) -> list[Hit]:
    """Read the details of matches. `frozen_at` stands for the time of every status, where none ages."""
    if not matches:
        return []
    by_key = {(match.source, match.id): match for match in matches}
    details = db.execute(
        f"""select p.source, free, free_fast, broken, observed_at, live, attribution, updated_at,
        {place_columns("p")}
        from (values {", ".join(["(?, ?)"] * len(by_key))}) k
        cross join places p on p.source = k.column1 and p.id = k.column2
        left join status s on s.source = p.source and s.id = p.id
        left join sources on sources.name = p.source""",
        [part for key in by_key for part in key],
    )
    hits = []
    for source, free, free_fast, broken, at, live, attribution, updated_at, *fields in details:
        place = Place(*fields)
        match = by_key[source, place.id]
        status = None if at is None else Status(free, free_fast, bool(broken), frozen_at or at)
        meter = None if match.meter is None else int(match.meter)
        credit = attribution or place.credit
        hits.append(Hit(place, source, meter, match.rank, status, bool(live), credit, updated_at))
    return sorted(hits, key=Hit.order)


def find(db: sqlite3.Connection, search: Search) -> Found:
    """One page of the matches, and how many there are."""
    with transaction(db, "deferred"):  # the count and the page see one state, whatever an import does
        matches, total = _page_and_total(Statement(db, search))
        return Found(total, _hits(db, matches, search.now if search.stale_after is None else None))


def fetch(db: sqlite3.Connection, key: Key, frozen_at: float | None = None) -> Hit | None:
    return next(iter(_hits(db, [_Ranked(*key, None, 0)], frozen_at)), None)


def categories(db: sqlite3.Connection, search: Search) -> dict[str, int]:
    """How many matches each category text has."""
    statement = Statement(db, search)
    return dict(statement.run("p.category, count(*)", search.radius, "and p.category not null group by 1"))


def prices(db: sqlite3.Connection, search: Search) -> list[float]:
    """The matches' prices that are known, lowest first."""
    return [
        price
        for (price,) in Statement(db, search).run("p.price", search.radius, "and p.price > 0 order by 1")
    ]


def nearest_names(db: sqlite3.Connection, around: Search) -> list[str]:
    """The distinct names, aliases, categories and operators of the nearest matches, nearest first."""
    places = [hit.place for hit in find(db, around).hits]
    texts = (text for place in places for text in (place.name, place.aliases, place.category, place.operator))
    return list(dict.fromkeys(filter(None, texts)))


def named(db: sqlite3.Connection, name_key: str, around: Search, limit: int) -> list[Hit]:
    """Places whose name is, starts with, or (around the centre) holds the words. Nearest first."""
    statement = Statement(db, around)
    columns = f"p.source, p.id, {statement.metres} as meter, {UNRANKED}"
    starts = "name_key >= :key and name_key < :key || char(1114111)"
    tests = [f"{starts} and kind = 'landmark'", "name_key = :key"]
    kinds_to_scan: tuple[Kind, ...] = ("landmark", "charger", "restaurant")
    if around.centre is None:  # with no circle, only the landmarks are few enough to scan
        tests.append(starts)
        kinds_to_scan = ("landmark",)
    order = "meter" if around.centre else "name_key"
    rows = []
    for test in tests:
        rows += db.execute(
            f"select {columns} from places p indexed by places_by_name where {test} and not hidden"
            f" order by {order} limit {limit}",
            statement.values | {"key": name_key},
        ).fetchall()
    for kind in kinds_to_scan:
        holding = Statement(db, replace(around, kind=kind, wanted=[name_key]))
        rows += holding.run(columns, around.radius, f"order by meter, p.id limit {limit}")
    return _hits(db, [_Ranked(*row) for row in rows], None)
