"""Which matches make up a page, and how many there are."""

from math import sqrt
from typing import Any, NamedTuple

from data.hours import follows_the_sun, is_open_at, local_time
from data.sphere import Point
from data.store.circle import STRIPS_UP_TO_M
from data.store.criteria import Search
from data.store.geometry import WHOLE_EARTH_M
from data.store.statement import UNRANKED, Statement
from data.store.tallies import count_around

_COUNT_UNBOUNDED_UP_TO = 20_000
_FIRST_CIRCLE_M = 150
_LOOK_AHEAD = 5  # times as many rows as a rearranged page needs, and again each time that is too few


class Ranked(NamedTuple):
    """A match, before its details are read."""

    source: str
    id: str
    meter: float | None = None
    rank: float | None = 0
    put_last: bool = False


def _count(statement: Statement) -> int | None:
    """None where it would take a scan of a large store."""
    search = statement.search
    if search.radius is None and search.trip is None:
        capped = "select count(*) from (select 1 from places where kind = ? limit ? + 1)"
        (stored,) = statement.db.execute(capped, [search.kind, _COUNT_UNBOUNDED_UP_TO]).fetchone()
        if stored > _COUNT_UNBOUNDED_UP_TO:
            return None
    counts_all = statement.lets_all_pass and not search.by_site
    if counts_all and search.centre and search.radius and search.radius <= STRIPS_UP_TO_M:
        return count_around(statement.db, search.kind, search.centre, search.radius)
    counted = "count(*) - count(p.site) + count(distinct p.site)" if search.by_site else "count(*)"
    ((total,),) = statement.run(counted, search.radius)
    return int(total)


def _columns(statement: Statement) -> str:
    return f"p.source, p.id, {statement.metres} as meter, {statement.rank} as rank"


def _order(statement: Statement, limit: int, offset: int) -> str:
    order = ["p.id", "p.source"]
    if statement.search.centre:
        order.insert(0, "meter")
    if statement.rank != UNRANKED:
        order.insert(0, "rank nulls last")
    return f"order by {', '.join(order)} limit {limit} offset {offset}"


def _first_circle(radius: float | None, wanted: int, total: int | None) -> float:
    """A third of one that would do if places were spread evenly: people mostly ask where they are dense."""
    return radius * sqrt(2 * wanted / total) / 3 if total and radius else _FIRST_CIRCLE_M


def _rows(statement: Statement, columns: str, limit: int, offset: int, total: int | None) -> list[Any]:
    search, order = statement.search, _order(statement, limit, offset)
    if search.sort == "distance" and search.centre:
        # The nearest lie in a small circle: measure that, and widen it only if it holds too few.
        widest = search.trip.length if search.trip else WHOLE_EARTH_M
        widest = widest if search.radius is None else search.radius
        radius = _first_circle(search.radius, offset + limit, total)
        while radius < widest and (total is None or offset + limit <= total):
            rows = statement.run(columns, int(radius), order)
            if len(rows) == limit:
                return rows
            radius = max(radius * (3 if rows else 6), 10)
    return statement.run(columns, search.radius, order)


def first_rows(statement: Statement, more: str) -> list[Any]:
    """The first matches, uncounted: the fields of `Ranked` up to its rank, and some more columns."""
    return _rows(statement, f"{_columns(statement)}, {more}", statement.search.limit, 0, None)


def _is_closed(search: Search, hours: str | None, zone: str, where: Point | None = None) -> bool:
    return bool(hours) and is_open_at(hours, search.open_at or local_time(zone, search.now), where) is False


def _arranged(rows: list[Any], search: Search) -> list[Ranked]:
    """What can be used first, and one post for each site."""
    closed = {(hours, zone): _is_closed(search, hours, zone) for hours, zone in {row[4:6] for row in rows}}
    matches = []
    for source, id_, meter, rank, hours, zone, site, broken, lat, lng in rows:
        is_sunlit = hours and follows_the_sun(hours)
        is_closed = _is_closed(search, hours, zone, Point(lat, lng)) if is_sunlit else closed[hours, zone]
        put_last = search.unusable != "in_order" and (is_closed or bool(broken))
        group = site if search.by_site and site else (source, id_)
        matches.append((group, Ranked(source, id_, meter, rank, put_last)))
    best_of_group: dict[object, Ranked] = {}
    for group, match in sorted(matches, key=lambda pair: pair[1].put_last):
        best_of_group.setdefault(group, match)
    return list(best_of_group.values())


def _counts_as_it_ranks(search: Search) -> bool:
    """Words match few places, so one pass over the circle can do both."""
    is_first_ranked_page = search.sort != "distance" and search.radius and not search.offset
    return bool(search.wanted and is_first_ranked_page and search.counted and not search.by_site)


def _counted_rows(statement: Statement, columns: str, limit: int) -> tuple[list[Any], int]:
    rows = statement.run(f"{columns}, count(*) over ()", statement.search.radius, _order(statement, limit, 0))
    total = rows[0][-1] if rows else 0
    return [row[:-1] for row in rows], total


def _rearranged_page(statement: Statement) -> tuple[list[Ranked], int | None]:
    """Only the first rows are judged, until enough of them can be used: SQL would have to judge them all."""
    search = statement.search
    broken = statement.of_fresh_status("broken") if search.kind == "charger" else "0"
    columns = f"{_columns(statement)}, p.hours, p.zone, p.site, {broken}, p.lat, p.lng"
    needed = search.offset + search.limit
    wanted = needed * _LOOK_AHEAD
    rows, total = _rows_and_total(statement, columns, wanted, 0)
    while True:
        matches = _arranged(rows, search)
        usable = sum(not match.put_last for match in matches)
        if len(rows) < wanted or usable >= needed:
            return matches[search.offset : needed], total
        wanted *= _LOOK_AHEAD if usable else _LOOK_AHEAD**3  # at night all may be closed
        rows = _rows(statement, columns, wanted, 0, total)


def _rows_and_total(
    statement: Statement, columns: str, limit: int, offset: int
) -> tuple[list[Any], int | None]:
    search = statement.search
    if _counts_as_it_ranks(search):
        return _counted_rows(statement, columns, limit)
    total = _count(statement) if search.counted else None
    if total is not None and total <= search.offset:
        return [], total
    return _rows(statement, columns, limit, offset, total), total


def page_and_total(statement: Statement) -> tuple[list[Ranked], int | None]:
    search = statement.search
    if search.by_site or search.unusable != "in_order":
        return _rearranged_page(statement)
    rows, total = _rows_and_total(statement, _columns(statement), search.limit, search.offset)
    return [Ranked(*row) for row in rows], total
