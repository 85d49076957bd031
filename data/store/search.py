"""Searches of the catalogue.

Counting, filtering and ranking all happen in SQL, with no Python callback: a callback needs the
interpreter lock for every row, and crawls while the event loop is busy. A filter is true, false or
null, so the places that cannot be judged can be asked for apart.
"""

import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import cos, pi, radians, sin, sqrt
from typing import Any, NamedTuple

from data.hours import is_open
from data.model import Key, Kind, Place, PlugGroup, Status, unpack_plugs
from data.sphere import BANDS_PER_DEGREE, EARTH_M, Point, bands, strips
from data.store.database import transaction
from data.store.rows import place_columns

WHOLE_EARTH_M = pi * EARTH_M
_STRIPS_UP_TO_M = 60_000
_COUNT_UNBOUNDED_UP_TO = 20_000


def _haversine_sql(lat: str, lng: str, to_lat: str, to_lng: str, narrowing: str) -> str:
    """It grows with distance, so a test against a radius needs no arcsine."""
    half_degree = pi / 360
    return (
        f"(pow(sin(({lat} - {to_lat}) * {half_degree}), 2) + {narrowing} * cos({lat} * {2 * half_degree})"
        f" * pow(sin(({lng} - {to_lng}) * {half_degree}), 2))"
    )


def _haversine_of(metres: float) -> float:
    return sin(min(metres, WHOLE_EARTH_M) / EARTH_M / 2) ** 2


def beside_sql(other: str, place: str, metres: int) -> str:
    """Joins the places within a short walk of `place`, by the spatial index."""
    degrees = metres / EARTH_M * 180 / pi
    reach = int(degrees * BANDS_PER_DEGREE) + 1
    rows = ", ".join(f"{place}.band + {step}" for step in range(-reach, reach + 1))
    width = f"{degrees * 1.01} / cos(radians({place}.lat))"
    apart = _haversine_sql(
        f"{other}.lat", f"{other}.lng", f"{place}.lat", f"{place}.lng", f"cos(radians({place}.lat))"
    )
    return (
        f"{other}.band in ({rows}) and {other}.lng between {place}.lng - {width} and {place}.lng + {width}"
        f" and {apart} <= {_haversine_of(metres)}"
    )


_HAVERSINE = _haversine_sql("p.lat", "p.lng", ":lat", ":lng", ":narrowing")
_METRES = f"{2 * EARTH_M} * asin(sqrt(min(1, {_HAVERSINE})))"
_STRIPS = """strips(band, west, east, sure_west, sure_east) as materialized (
    select json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]'),
           json_extract(value, '$[3]'), json_extract(value, '$[4]') from json_each(:strips))"""


@dataclass(frozen=True)
class Search:
    kind: Kind
    now: float
    stale_after: float | None  # None: every status counts as observed just now
    centre: Point | None = None
    radius: float | None = None
    sort: str = "distance"
    limit: int = 20
    offset: int = 0
    unknown: bool = False  # the places that no filter excludes, but that some filter cannot judge
    counted: bool = True
    wanted: Sequence[str] = ()
    unwanted: Sequence[str] = ()
    min_rating: float | None = None
    price_min: float | None = None
    price_max: float | None = None
    open_now: bool = False
    dc: bool | None = None
    min_kw: float | None = None
    plugs: Sequence[str] = ()
    fits: Sequence[str] = ()  # unlike `plugs`, lets a plug of unknown sort through
    vacant: bool = False
    food_within: int | None = None
    charging_minutes: Callable[[bool | None, float | None], float | None] | None = None
    metres_per_minute: float = 1.0

    def best_group(self, place: Place) -> PlugGroup:
        """The plug group that answers this search at a site."""

        def merit(group: PlugGroup) -> tuple[object, ...]:
            tests = [
                None if group.dc is None else group.dc == self.dc if self.dc is not None else True,
                None if group.kw is None else group.kw >= (self.min_kw or 0),
                None if group.plug is None else group.plug in (self.plugs or [group.plug]),
                group.plug is None or group.plug in (self.fits or [group.plug]),
            ]
            asked = (self.dc is not None, self.min_kw is not None, bool(self.plugs), True)
            judged = [test for test, was_asked in zip(tests, asked, strict=True) if was_asked]
            return False not in judged, None not in judged, bool(group.dc), group.kw or 0

        return max(unpack_plugs(place.plugs), key=merit, default=PlugGroup())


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


class _Statement:
    """The SQL of one search, to be run for any radius."""

    def __init__(self, db: sqlite3.Connection, search: Search) -> None:
        self.db, self.search = db, search
        self.values: dict[str, Any] = {}
        self.tables: list[str] = []
        self.joins = ""
        self.filter = "1"
        self._strips: dict[float, str] = {}
        if search.centre:
            self.values |= search.centre._asdict() | {"narrowing": cos(radians(search.centre.lat))}
        self.group_test = self._group_test()
        if tests := self._tests():
            self.filter = f"({' and '.join(tests)})" + (" is null" if search.unknown else "")
        elif search.unknown:
            self.filter = "0"

    def bind(self, value: object) -> str:
        name = f"v{len(self.values)}"
        self.values[name] = value
        return f":{name}"

    def _group_test(self) -> str:
        """Every condition on plugs applies to one and the same group."""
        search, tests = self.search, []
        if search.dc is not None:
            tests.append(f"dc = {int(search.dc)}")
        if search.min_kw is not None:
            tests.append(f"kw >= {self.bind(search.min_kw)}")
        if search.plugs:
            tests.append(f"plug in ({', '.join(map(self.bind, search.plugs))})")
        if search.fits:
            tests.append(f"(plug is null or plug in ({', '.join(map(self.bind, search.fits))}))")
        return " and ".join(tests)

    def _mentions(self, needles: Sequence[str]) -> str:
        return "(" + " or ".join(f"instr(p.terms, {self.bind(needle)})" for needle in needles) + ")"

    def _open_test(self) -> str:
        distinct = "json_group_array(distinct p.hours), json_group_array(distinct p.zone)"
        texts, zones = map(json.loads, self.run(distinct, self.search.radius)[0])

        def verdict_in(zone: str) -> str:
            def among(state: bool) -> str:
                chosen = [hours for hours in texts if is_open(hours, zone, self.search.now) is state]
                return f"p.hours in (select value from json_each({self.bind(json.dumps(chosen))}))"

            closed = f"when {among(False)} then 0" if self.search.unknown else ""
            return f"case when {among(True)} then 1 {closed} end"

        if len(zones) < 2:
            return verdict_in(zones[0]) if zones else "null"
        return (
            f"case p.zone {' '.join(f'when {self.bind(zone)} then {verdict_in(zone)}' for zone in zones)} end"
        )

    def _tests(self) -> list[str]:
        search, tests = self.search, []
        for column, bound in (
            ("rating >=", search.min_rating),
            ("price >=", search.price_min),
            ("price <=", search.price_max),
        ):
            if bound is not None:
                tests.append(f"p.{column} {self.bind(bound)}")
        if self.group_test:
            among = "p.plugs in (select plugs from plug_groups where {})".format
            unknown = f"({self.group_test}) is null"
            tests.append(f"case when {among(self.group_test)} then 1 when not {among(unknown)} then 0 end")
        if search.open_now:
            tests.append(self._open_test())
        if search.wanted:
            tests.append(self._mentions(search.wanted))
        if search.unwanted:
            tests.append(f"not {self._mentions(search.unwanted)}")
        if search.vacant:
            free = {None: "free", True: "coalesce(free_fast, free)", False: "free - coalesce(free_fast, 0)"}
            since = 0 if search.stale_after is None else search.now - search.stale_after
            tests.append(
                f"(select {free[search.dc]} > 0 from status s indexed by status_by_spot"
                " where (s.band, s.lng, s.source, s.id) = (p.band, p.lng, p.source, p.id)"
                f" and observed_at >= {self.bind(since)})"
            )
        if search.food_within:
            beside = beside_sql("r", "p", search.food_within)
            tests.append(f"exists (select 1 from places r where r.kind = 'restaurant' and {beside})")
        return tests

    def rank(self) -> str:
        search = self.search
        matching = f"where ({self.group_test or 1}) is not 0"
        if search.sort == "power":
            return f"(select -max(kw) from plug_groups g {matching} and g.plugs = p.plugs)"
        if search.sort == "soonest" and search.charging_minutes:
            powers = self.db.execute("select distinct dc, kw from plug_groups").fetchall()
            minutes = [
                (dc, kw, search.charging_minutes(None if dc is None else bool(dc), kw)) for dc, kw in powers
            ]
            self.tables.append(
                "times(is_dc, at_kw, minutes) as materialized (select json_extract(value, '$[0]'),"
                " json_extract(value, '$[1]'), json_extract(value, '$[2]')"
                f" from json_each({self.bind(json.dumps(minutes))})),"
                " quickest as materialized (select plugs, min(minutes) as minutes from plug_groups"
                f" join times on dc is is_dc and kw is at_kw {matching} group by plugs)"
            )
            self.joins = "left join quickest on quickest.plugs = p.plugs"
            return f"quickest.minutes + round({_METRES}) / {float(search.metres_per_minute)}"
        return {"rating": "-p.rating", "price": "p.price"}.get(search.sort, "0")

    def run(self, columns: str, radius: float | None, tail: str = "") -> list[Any]:
        search, tables = self.search, list(self.tables)
        source, inside = "places p", "1"
        if search.centre and radius is not None and radius < WHOLE_EARTH_M:
            reach = radius + 0.5  # what rounds to the radius is inside it
            self.values["reach"] = _haversine_of(reach)
            if radius <= _STRIPS_UP_TO_M:
                if radius not in self._strips:
                    self._strips[radius] = json.dumps(strips(search.centre, reach))
                self.values["strips"] = self._strips[radius]
                tables.append(_STRIPS)
                source = "strips cross join places p on p.band = strips.band and p.lng between west and east"
                inside = f"(p.lng between sure_west and sure_east or {_HAVERSINE} < :reach)"
            else:
                covered = bands(search.centre, reach)
                inside = f"p.band between {covered[0]} and {covered[-1]} and {_HAVERSINE} < :reach"
        sql = (
            f"{'with ' if tables else ''}{', '.join(tables)} select {columns} from {source} {self.joins}"
            f" where p.kind = '{search.kind}' and not p.hidden and {inside} and {self.filter} {tail}"
        )
        return self.db.execute(sql, self.values).fetchall()

    def count(self) -> int | None:
        search = self.search
        if search.radius is None:
            capped = "select count(*) from (select 1 from places where kind = ? limit ? + 1)"
            if (
                self.db.execute(capped, [search.kind, _COUNT_UNBOUNDED_UP_TO]).fetchone()[0]
                > _COUNT_UNBOUNDED_UP_TO
            ):
                return None
        return int(self.run("count(*)", search.radius)[0][0])

    def answer(self) -> tuple[int | None, list[Any]]:
        search = self.search
        if search.wanted and search.sort != "distance" and search.radius and not search.offset:
            # Words match few places, so one pass both ranks and counts.
            rows = self.page(None, ", count(*) over ()")
            return rows[0][-1] if rows else 0, [row[:-1] for row in rows]
        total = self.count() if search.counted else None
        return total, [] if total is not None and total <= search.offset else self.page(total)

    def page(self, total: int | None, more_columns: str = "") -> list[Any]:
        search, needed = self.search, self.search.offset + self.search.limit
        rank = self.rank()
        columns = f"p.source, p.id, {f'round({_METRES})' if search.centre else 'null'}, {rank}{more_columns}"
        by = ([] if rank == "0" else ["4 nulls last"]) + (["3"] if search.centre else []) + ["p.id, p.source"]
        tail = f"order by {', '.join(by)} limit {search.limit} offset {search.offset}"
        if search.sort != "distance" or not search.centre:
            return self.run(columns, search.radius, tail)
        # The nearest lie in a small circle: measure that, and widen it only if it holds too few.
        widest = WHOLE_EARTH_M if search.radius is None else search.radius
        radius = widest * sqrt(2 * needed / total) if total and search.radius else 150
        while radius < widest:
            rows = self.run(columns, int(radius), tail)
            if len(rows) == search.limit:
                return rows
            radius = max(radius * (3 if rows else 6), 10)
        return self.run(columns, search.radius, tail)


def _hits(db: sqlite3.Connection, rows: Sequence[Sequence[Any]], frozen_at: float | None) -> list[Hit]:
    """Fill in ranked (source, id, metres, rank) rows."""
    if not rows:
        return []
    keys = ", ".join(["(?, ?)"] * len(rows))
    details = db.execute(
        f"""select p.source, free, free_fast, broken, observed_at, live, attribution, updated_at,
        {place_columns("p")}
        from (values {keys}) k cross join places p on p.source = k.column1 and p.id = k.column2
        left join status s on s.source = p.source and s.id = p.id
        left join sources on sources.name = p.source""",
        [part for row in rows for part in row[:2]],
    )
    ranked = {(row[0], row[1]): row for row in rows}
    hits = []
    for source, free, free_fast, broken, at, live, attribution, updated_at, *fields in details:
        place = Place(*fields)
        _, _, meter, rank = ranked[source, place.id]
        status = None if at is None else Status(free, free_fast, bool(broken), frozen_at or at)
        meter = None if meter is None else int(meter)
        hits.append(
            Hit(place, source, meter, rank, status, bool(live), attribution or place.credit, updated_at)
        )
    return sorted(hits, key=Hit.order)


def find(db: sqlite3.Connection, search: Search) -> Found:
    with transaction(db, "deferred"):  # the count and the page see one state, whatever an import does
        statement = _Statement(db, search)
        total, rows = statement.answer()
        return Found(total, _hits(db, rows, search.now if search.stale_after is None else None))


def fetch(db: sqlite3.Connection, key: Key, frozen_at: float | None = None) -> Hit | None:
    return next(iter(_hits(db, [(*key, None, 0)], frozen_at)), None)


def categories(db: sqlite3.Connection, search: Search) -> dict[str, int]:
    """How many matches each category text has."""
    rows = _Statement(db, search).run(
        "p.category, count(*)", search.radius, "and p.category not null group by 1"
    )
    return dict(rows)


def named(db: sqlite3.Connection, name_key: str, around: Search, limit: int) -> list[Hit]:
    """Places whose name is, starts with, or (around the centre) holds the words. Nearest first."""
    statement = _Statement(db, around)
    columns = f"p.source, p.id, {f'round({_METRES})' if around.centre else 'null'}, 0"
    rows: list[Any] = []
    starts = "name_key >= :key and name_key < :key || char(1114111)"
    tests = [f"{starts} and kind = 'landmark'", "name_key = :key", *([] if around.centre else [starts])]
    for test in tests:
        rows += db.execute(
            f"select {columns} from places p indexed by places_by_name where {test} and not hidden"
            f" order by {'3' if around.centre else 'name_key'} limit {limit}",
            statement.values | {"key": name_key},
        )
    for kind in ("landmark", "charger", "restaurant"):
        if around.centre or kind == "landmark":
            holding = _Statement(db, replace(around, kind=kind, wanted=[name_key]))
            rows += holding.run(columns, around.radius, f"order by 3, 2 limit {limit}")
    return _hits(db, list(set(rows)), None)
