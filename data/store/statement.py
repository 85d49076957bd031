"""A search as SQL.

Counting, filtering and ranking all happen in SQL, with no Python callback: a callback needs the
interpreter lock for every row, and crawls while the event loop is busy. A filter is true, false or
null, so the places that cannot be judged can be asked for apart.
"""

import json
import sqlite3
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property
from math import cos, radians
from typing import Any

from data.features import ALWAYS_OPEN, cuisine_mark, entry
from data.hours import follows_the_sun, is_always_open, is_open, is_open_at, local_time
from data.rates import minute_of
from data.sphere import Point, bands, midpoint, strips
from data.store import circle
from data.store.criteria import Search, Trip
from data.store.geometry import WHOLE_EARTH_M, beside_sql, haversine_sql, metres_sql

# Of a text of hours, in a time zone; and at a spot, where they follow the sun.
HoursJudge = Callable[[str | None, str, Point | None], bool | None]

UNRANKED = "0"
_ABOVE_ANY_PRICE = 1e9
_TRIP_STRIPS_UP_TO_M = 1_000_000
_METRES = metres_sql(circle.HAVERSINE)
_METRES_TO_END = metres_sql(haversine_sql("p.lat", "p.lng", ":end_lat", ":end_lng", ":end_narrowing"))
_DETOUR = f"round({_METRES} + {_METRES_TO_END} - :trip_length)"


class Statement:
    """The SQL of one search, to be run for any radius."""

    def __init__(self, db: sqlite3.Connection, search: Search) -> None:
        self.db, self.search = db, search
        self.values: dict[str, Any] = {}
        self.tables: list[str] = []
        self.joins = ""
        self.filter = "1"  # while the tests are being made, one of which runs the statement
        self._strips: dict[tuple[Point, float], str] = {}
        if search.centre:
            self.values |= circle.centre_values(search.centre)
        if search.trip:
            end = search.trip.end
            self.values |= {"end_lat": end.lat, "end_lng": end.lng, "end_narrowing": cos(radians(end.lat))}
            self.values["trip_length"] = search.trip.length
        # Words can always be judged, and rule out most rows, so they are tested before all else.
        self._has_words = self._mentions(search.wanted) if search.wanted else "1"
        self.group_test = self._group_test()
        tests = self._tests()
        self.lets_all_pass = not (tests or search.wanted or search.unknown)
        passes = f"({' and '.join(tests) or 1})"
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

    def _hours_test_in(self, zone: str, texts: list[str], judge: HoursJudge) -> str:
        verdicts = {hours: judge(hours, zone, None) for hours in texts}

        def hours_are(state: bool) -> str:
            chosen = [hours for hours, verdict in verdicts.items() if verdict is state]
            return f"p.hours in (select value from json_each({self.bind(json.dumps(chosen))}))"

        # Most searches need not tell false from unknown, and are spared the second look.
        tells_apart = self.search.unknown or self.search.unusable == "closed_left_out"
        fails = f"when {hours_are(False)} then 0" if tells_apart else ""
        return f"case when {hours_are(True)} then 1 {fails} end"

    @cached_property
    def _hours_and_zones(self) -> tuple[list[str], list[str]]:
        distinct = "json_group_array(distinct p.hours), json_group_array(distinct p.zone)"
        ((texts, zones),) = self.run(distinct, self.search.radius)
        return json.loads(texts), json.loads(zones)

    def _hours_test(self, judge: HoursJudge) -> str:
        """Judged once for each distinct text of hours."""
        texts, zones = self._hours_and_zones
        if not zones:
            return "null"
        if len(zones) == 1:
            test = self._hours_test_in(zones[0], texts, judge)
        else:
            by_zone = [
                f"when {self.bind(zone)} then {self._hours_test_in(zone, texts, judge)}" for zone in zones
            ]
            test = f"case p.zone {' '.join(by_zone)} end"
        by_the_sun = [hours for hours in texts if hours and follows_the_sun(hours)]
        return self._with_the_sun(by_the_sun, judge, test) if by_the_sun else test

    def _with_the_sun(self, texts: list[str], judge: HoursJudge, otherwise: str) -> str:
        """The few places with such hours are judged one by one."""
        is_sunlit = f"p.hours in (select value from json_each({self.bind(json.dumps(texts))}))"
        places = self.run(
            "p.source, p.id, p.hours, p.zone, p.lat, p.lng", self.search.radius, f"and {is_sunlit}"
        )
        verdicts = {(source, id_): judge(hours, zone, Point(*at)) for source, id_, hours, zone, *at in places}

        def is_judged(state: bool) -> str:
            keys = self.bind(json.dumps([key for key, verdict in verdicts.items() if verdict is state]))
            pairs = f"select json_extract(value, '$[0]'), json_extract(value, '$[1]') from json_each({keys})"
            return f"(p.source, p.id) in ({pairs})"

        judged = f"case when {is_judged(True)} then 1 when {is_judged(False)} then 0 end"
        return f"case when {is_sunlit} then {judged} else {otherwise} end"

    def _plug_test(self) -> str:
        """Judged once for each distinct set of plugs."""
        has_group = "p.plugs in (select plugs from plug_groups where {})"
        passes, may_pass = has_group.format(self.group_test), has_group.format(f"({self.group_test}) is null")
        return f"case when {passes} then 1 when not {may_pass} then 0 end"

    def _vacancy_test(self) -> str:
        search = self.search
        free = {None: "free", True: "coalesce(free_fast, free)", False: "free - coalesce(free_fast, 0)"}
        return self.of_fresh_status(f"{free[search.dc]} > 0")

    def of_fresh_status(self, column: str) -> str:
        """As `Status.holds` judges it. All that a search asks of a status is in the index."""
        since, until = self.bind(self.search.fresh_since), self.bind(self.search.fresh_until)
        return (
            f"(select {column} from status s indexed by status_by_spot"
            " where (s.band, s.lng, s.source, s.id) = (p.band, p.lng, p.source, p.id)"
            f" and (observed_at between {since} and {until} or (free = 0 and broken)))"
        )

    def _feature_test(self, name: str) -> str:
        if name == ALWAYS_OPEN:
            return self._hours_test(lambda hours, zone, at: is_always_open(hours, zone, self.search.now, at))
        has, lacks = (f"instr(p.features, {self.bind(entry(name, present))})" for present in (True, False))
        mark = cuisine_mark(name)
        by_cuisine = f"when {self._mentions([mark])} then 1" if mark else ""
        return f"case when {has} then 1 when {lacks} then 0 {by_cuisine} end"

    def _skip_test(self) -> str:
        """The other posts of a site go with the one that is skipped."""
        keys = ", ".join(f"({self.bind(source)}, {self.bind(id_)})" for source, id_ in self.search.skipped)
        sites = f"select site from (values {keys}) k cross join places on (source, id) = (column1, column2)"
        return f"(p.source, p.id) not in (values {keys}) and (p.site in ({sites})) is not 1"

    @cached_property
    def price(self) -> str:
        """The price in force, as a column."""
        minute = self._minute_of_the_day() if self.search.kind == "charger" else None
        if minute is None:
            return "p.price"
        in_force = (
            f"from rate_bands b where b.rates = p.rates and b.minute <= {minute} order by b.minute desc"
        )
        return f"coalesce(p.price, (select b.price {in_force} limit 1))"

    def _minute_of_the_day(self) -> str | None:
        """At each place; None where no place in reach has bands."""
        search = self.search
        if search.price_at:
            return str(minute_of(search.price_at))
        if not self.db.execute("select 1 from rate_bands limit 1").fetchone():
            return None
        zones = self.run("distinct p.zone", search.radius, "and p.rates not null and p.price is null")
        cases = [
            f"when {self.bind(zone)} then {minute_of(local_time(zone, search.now))}" for (zone,) in zones
        ]
        return f"case p.zone {' '.join(cases)} end" if cases else None

    def _table(self, name: str, columns: Sequence[str], rows: Sequence[object]) -> str:
        cells = ", ".join(f"json_extract(value, '$[{index}]')" for index in range(len(columns)))
        listed = f"json_each({self.bind(json.dumps(rows))})"
        return f"{name}({', '.join(columns)}) as materialized (select {cells} from {listed})"

    def _time_tests(self) -> list[str]:
        search, tests = self.search, []
        moment: datetime | None = search.open_at

        def now(hours: str | None, zone: str, where: Point | None) -> bool | None:
            return is_open(hours, zone, search.now, where)

        if search.open_now:
            tests.append(self._hours_test(now))
        if moment:
            tests.append(self._hours_test(lambda hours, _, where: is_open_at(hours, moment, where)))
        if search.unusable == "closed_left_out" and not tests:
            tests.append(f"({self._hours_test(now)}) is not 0")
        return tests

    def _tests(self) -> list[str]:
        search, tests = self.search, []
        if search.min_rating is not None:
            tests.append(f"p.rating >= {self.bind(search.min_rating)}")
        for comparison, bound in ((">=", search.price_min), ("<=", search.price_max)):
            if bound is not None:
                tests.append(f"{self.price} {comparison} {self.bind(bound)}")
        if self.group_test:
            tests.append(self._plug_test())
        tests += self._time_tests()
        for name, wanted in search.features.items():
            tests.append(self._feature_test(name) if wanted else f"({self._feature_test(name)}) is not 1")
        if search.skipped:
            tests.append(self._skip_test())
        if search.unwanted:
            tests.append(f"not {self._mentions(search.unwanted)}")
        if search.trip:
            tests.append(f"{_DETOUR} <= {search.trip.longest_detour}")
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
        self.tables.append(self._table("times", ("is_dc", "at_kw", "minutes"), minutes))
        self.tables.append(
            "quickest as materialized (select plugs, min(minutes) as minutes from plug_groups"
            f" join times on dc is is_dc and kw is at_kw {groups} group by plugs)"
        )
        self.joins += " left join quickest on quickest.plugs = p.plugs"
        return f"quickest.minutes + {self.metres} / {float(self.search.metres_per_minute)}"

    @cached_property
    def rank(self) -> str:
        """What the order goes by before distance, as a column; lower comes first."""
        search = self.search
        groups = f"where ({self.group_test or 1}) is not 0"
        if search.sort == "power":
            return f"(select -max(kw) from plug_groups g {groups} and g.plugs = p.plugs)"
        if search.sort == "soonest" and search.charging_minutes:
            return self._minutes_to_finish(search.charging_minutes, groups)
        if search.sort == "price":
            # A level cannot be set against a sum, so those with only a level follow, in their own order.
            return (
                self.price
                if search.kind == "charger"
                else f"coalesce(p.price, {_ABOVE_ANY_PRICE} + p.price_level)"
            )
        return {"rating": "-p.rating", "detour": _DETOUR}.get(search.sort, UNRANKED)

    def _strips_of(self, centre: Point, radius: float) -> str:
        if (centre, radius) not in self._strips:
            self._strips[centre, radius] = circle.packed(strips(centre, radius))
        self.values["strips"] = self._strips[centre, radius]
        return circle.PLACES_IN_STRIPS

    def _around_trip(self, trip: Trip) -> tuple[list[str], str, str]:
        """All that is on the way lies in one circle, about the middle of the trip."""
        radius = (trip.length + trip.longest_detour) / 2 + 1
        if radius > _TRIP_STRIPS_UP_TO_M:
            return [], "places p", "1"
        return [circle.STRIPS], self._strips_of(midpoint(trip.start, trip.end), radius), "1"

    def _circle(self, centre: Point, radius: float) -> tuple[list[str], str, str]:
        """The tables, the source and the test that keep to a circle."""
        reach = circle.reach_of(radius)
        self.values |= circle.edge_values(centre, reach)
        if radius > circle.STRIPS_UP_TO_M:
            covered = bands(centre, reach)
            in_bands = f"p.band between {covered[0]} and {covered[-1]}"
            return [], "places p", f"{in_bands} and {circle.HAVERSINE} < :reach"
        return [circle.STRIPS], self._strips_of(centre, reach), circle.IS_INSIDE

    def run(self, columns: str, radius: float | None, tail: str = "") -> list[Any]:
        """The matches within a radius, which need not be the search's own."""
        search = self.search
        if search.centre and radius is not None and radius < WHOLE_EARTH_M:
            circle_tables, source, inside = self._circle(search.centre, radius)
        elif search.trip:
            circle_tables, source, inside = self._around_trip(search.trip)
        else:
            circle_tables, source, inside = [], "places p", "1"
        tables = self.tables + circle_tables
        opening = f"with {', '.join(tables)}" if tables else ""
        sql = (
            f"{opening} select {columns} from {source} {self.joins}"
            f" where p.kind = '{search.kind}' and {self._has_words} and not p.hidden and {inside}"
            f" and {self.filter} {tail}"
        )
        return self.db.execute(sql, self.values).fetchall()
