"""A search as SQL.

Counting, filtering and ranking all happen in SQL, with no Python callback: a callback needs the
interpreter lock for every row, and crawls while the event loop is busy. A filter is true, false or
null, so the places that cannot be judged can be asked for apart.
"""

import json
import sqlite3
from collections.abc import Callable, Sequence
from math import cos, radians
from typing import Any

from data.hours import is_open
from data.sphere import EARTH_M, Point, bands, strips
from data.store.criteria import Search
from data.store.geometry import WHOLE_EARTH_M, beside_sql, haversine_of, haversine_sql

UNRANKED = "0"
_STRIPS_UP_TO_M = 60_000
_HAVERSINE = haversine_sql("p.lat", "p.lng", ":lat", ":lng", ":narrowing")
_METRES = f"{2 * EARTH_M} * asin(sqrt(min(1, {_HAVERSINE})))"
_STRIPS = """strips(band, west, east, sure_west, sure_east) as materialized (
    select json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]'),
           json_extract(value, '$[3]'), json_extract(value, '$[4]') from json_each(:strips))"""


class Statement:
    """The SQL of one search, to be run for any radius."""

    def __init__(self, db: sqlite3.Connection, search: Search) -> None:
        self.db, self.search = db, search
        self.values: dict[str, Any] = {}
        self.tables: list[str] = []
        self.joins = ""
        self.filter = "1"  # while the tests are being made, one of which runs the statement
        self._strips: dict[float, str] = {}
        if search.centre:
            self.values |= search.centre._asdict() | {"narrowing": cos(radians(search.centre.lat))}
        self.group_test = self._group_test()
        passes = f"({' and '.join(self._tests()) or 1})"
        self.filter = f"{passes} is null" if search.unknown else passes

    @property
    def metres(self) -> str:
        """The distance from the centre, as a column."""
        return f"round({_METRES})" if self.search.centre else "null"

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

    def _open_in(self, zone: str, texts: list[str]) -> str:
        def hours_are(state: bool) -> str:
            chosen = [hours for hours in texts if is_open(hours, zone, self.search.now) is state]
            return f"p.hours in (select value from json_each({self.bind(json.dumps(chosen))}))"

        # Closed and unknown need telling apart only where the unknown are asked for.
        closed = f"when {hours_are(False)} then 0" if self.search.unknown else ""
        return f"case when {hours_are(True)} then 1 {closed} end"

    def _open_test(self) -> str:
        """Judged once for each distinct text of hours."""
        distinct = "json_group_array(distinct p.hours), json_group_array(distinct p.zone)"
        (row,) = self.run(distinct, self.search.radius)
        texts, zones = map(json.loads, row)
        if not zones:
            return "null"
        if len(zones) == 1:
            return self._open_in(zones[0], texts)
        by_zone = [f"when {self.bind(zone)} then {self._open_in(zone, texts)}" for zone in zones]
        return f"case p.zone {' '.join(by_zone)} end"

    def _plug_test(self) -> str:
        """Judged once for each distinct set of plugs."""
        has_group = "p.plugs in (select plugs from plug_groups where {})"
        passes, may_pass = has_group.format(self.group_test), has_group.format(f"({self.group_test}) is null")
        return f"case when {passes} then 1 when not {may_pass} then 0 end"

    def _vacancy_test(self) -> str:
        search = self.search
        free = {None: "free", True: "coalesce(free_fast, free)", False: "free - coalesce(free_fast, 0)"}
        since = 0 if search.stale_after is None else search.now - search.stale_after
        return (
            f"(select {free[search.dc]} > 0 from status s indexed by status_by_spot"
            " where (s.band, s.lng, s.source, s.id) = (p.band, p.lng, p.source, p.id)"
            f" and observed_at >= {self.bind(since)})"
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
            tests.append(self._plug_test())
        if search.open_now:
            tests.append(self._open_test())
        if search.wanted:
            tests.append(self._mentions(search.wanted))
        if search.unwanted:
            tests.append(f"not {self._mentions(search.unwanted)}")
        if search.vacant:
            tests.append(self._vacancy_test())
        if search.food_within:
            beside = beside_sql("r", "p", search.food_within)
            tests.append(f"exists (select 1 from places r where r.kind = 'restaurant' and {beside})")
        return tests

    def _minutes_to_finish(
        self, minutes_at: Callable[[bool | None, float | None], float | None], groups: str
    ) -> str:
        """Driving plus charging. The charge is worked out once for each distinct power."""
        powers = self.db.execute("select distinct dc, kw from plug_groups").fetchall()
        minutes = [(dc, kw, minutes_at(None if dc is None else bool(dc), kw)) for dc, kw in powers]
        self.tables.append(
            "times(is_dc, at_kw, minutes) as materialized (select json_extract(value, '$[0]'),"
            " json_extract(value, '$[1]'), json_extract(value, '$[2]')"
            f" from json_each({self.bind(json.dumps(minutes))})),"
            " quickest as materialized (select plugs, min(minutes) as minutes from plug_groups"
            f" join times on dc is is_dc and kw is at_kw {groups} group by plugs)"
        )
        self.joins = "left join quickest on quickest.plugs = p.plugs"
        return f"quickest.minutes + {self.metres} / {float(self.search.metres_per_minute)}"

    def rank(self) -> str:
        """What the order goes by before distance, as a column; lower comes first."""
        search = self.search
        groups = f"where ({self.group_test or 1}) is not 0"
        if search.sort == "power":
            return f"(select -max(kw) from plug_groups g {groups} and g.plugs = p.plugs)"
        if search.sort == "soonest" and search.charging_minutes:
            return self._minutes_to_finish(search.charging_minutes, groups)
        return {"rating": "-p.rating", "price": "p.price"}.get(search.sort, UNRANKED)

    def _circle(self, centre: Point, radius: float) -> tuple[list[str], str, str]:
        """The tables, the source and the test that keep to a circle."""
        reach = radius + 0.5  # what rounds to the radius is inside it
        self.values["reach"] = haversine_of(reach)
        if radius > _STRIPS_UP_TO_M:
            covered = bands(centre, reach)
            return [], "places p", f"p.band between {covered[0]} and {covered[-1]} and {_HAVERSINE} < :reach"
        if radius not in self._strips:
            self._strips[radius] = json.dumps(strips(centre, reach))
        self.values["strips"] = self._strips[radius]
        source = "strips cross join places p on p.band = strips.band and p.lng between west and east"
        return [_STRIPS], source, f"(p.lng between sure_west and sure_east or {_HAVERSINE} < :reach)"

    def run(self, columns: str, radius: float | None, tail: str = "") -> list[Any]:
        """The matches within a radius, which need not be the search's own."""
        search = self.search
        if search.centre and radius is not None and radius < WHOLE_EARTH_M:
            circle_tables, source, inside = self._circle(search.centre, radius)
        else:
            circle_tables, source, inside = [], "places p", "1"
        tables = self.tables + circle_tables
        opening = f"with {', '.join(tables)}" if tables else ""
        sql = (
            f"{opening} select {columns} from {source} {self.joins}"
            f" where p.kind = '{search.kind}' and not p.hidden and {inside} and {self.filter} {tail}"
        )
        return self.db.execute(sql, self.values).fetchall()
