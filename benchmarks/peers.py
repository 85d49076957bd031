"""Other ways to count the restaurants in a circle and rank the nearest, each wholly in SQL."""

import csv
import sqlite3
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import closing
from math import cos, degrees, radians
from pathlib import Path
from typing import NamedTuple

import duckdb
from duckdb_extensions import import_extension

from data.sphere import EARTH_M, Point
from data.store.circle import centre_values
from data.store.geometry import haversine_sql

PAGE = 20
FirstPage = tuple[int, list[tuple[float, str]]]  # the total, and each place's metres and id


class Question(NamedTuple):
    radius: int
    min_rating: float | None = None


Peer = Callable[[Question, Point], Awaitable[FirstPage]]

_METRES = f"round({2 * EARTH_M} * asin(sqrt({haversine_sql('lat', 'lng', '$lat', '$lng', '$narrowing')})))"
_IN_THE_BOX = "lat between $south and $north and lng between $west and $east"
_IN_THE_TREE = "north >= $south and south <= $north and east >= $west and west <= $east"
# `ST_Intersects` on an R-tree takes five times as long, since it fetches so many rows one by one.
_MEETS_THE_BOX = "ST_Intersects_Extent(spot, ST_MakeEnvelope($west, $south, $east, $north))"
_RANKING = f"from measured where metres <= $radius order by metres, id limit {PAGE}"


def _in_sqlite(source: str) -> str:
    """Measuring once into a table is quicker here than a window function, or two statements."""
    return f"""with measured as materialized (select {_METRES} as metres, id from {source})
        select (select count(*) from measured where metres <= $radius), metres, id {_RANKING}"""


def _in_duckdb(source: str) -> str:
    measured = f"select {_METRES} as metres, id from {source}"
    return f"with measured as ({measured}) select count(*) over (), metres, id {_RANKING}"


def _peer(
    db: sqlite3.Connection | duckdb.DuckDBPyConnection, ranking: Callable[[str], str], source: str
) -> Peer:
    async def first_page(question: Question, centre: Point) -> FirstPage:
        radius, min_rating = question
        sql = ranking(f"{source} and rating >= {min_rating}" if min_rating else source)
        tall = degrees((radius + 1) / EARTH_M)
        wide = tall / cos(radians(abs(centre.lat) + tall))
        values = centre_values(centre) | {"radius": radius}
        values |= {"south": centre.lat - tall, "north": centre.lat + tall}
        values |= {"west": centre.lng - wide, "east": centre.lng + wide}
        rows = db.execute(sql, values).fetchall()
        total = rows[0][0] if rows else 0
        return total, [(metres, id_) for _, metres, id_ in rows]

    return first_page


def _sqlite(ours: Path, path: Path) -> sqlite3.Connection:
    is_new, db = not path.exists(), sqlite3.connect(path)
    if is_new:
        db.execute("attach ? as ours", [str(ours)])
        db.executescript(
            """create table plain as select id, lat, lng, rating from places where kind = 'restaurant';
            create index plain_by_position on plain (lat, lng, rating, id);
            create virtual table tree using rtree(number, south, north, west, east, +id, +lat, +lng, +rating);
            insert into tree select rowid, lat, lat, lng, lng, id, lat, lng, rating from plain;
            detach ours"""
        )
    return db


def _duckdb(source: sqlite3.Connection) -> duckdb.DuckDBPyConnection:
    """Wholly in memory, and free to use every core."""
    import_extension("spatial")
    db = duckdb.connect()
    db.load_extension("spatial")
    with tempfile.NamedTemporaryFile("w", newline="") as file, closing(source.cursor()) as rows:
        csv.writer(file).writerows([("id", "lat", "lng", "rating"), *rows.execute("select * from plain")])
        file.flush()
        db.execute("create table plain as select * from read_csv(?) order by lat, lng", [file.name])
    db.execute("create table spots as select *, ST_Point(lng, lat) as spot from plain")
    return db


def peers(ours: Path, path: Path) -> dict[str, Peer]:
    lite = _sqlite(ours, path)
    duck = _duckdb(lite)
    return {
        "SQLite, a covering index": _peer(lite, _in_sqlite, f"plain where {_IN_THE_BOX}"),
        "SQLite, an R\\*Tree": _peer(lite, _in_sqlite, f"tree where {_IN_THE_TREE}"),
        "DuckDB spatial": _peer(duck, _in_duckdb, f"spots where {_MEETS_THE_BOX}"),
        "DuckDB, a scan of sorted columns": _peer(duck, _in_duckdb, f"plain where {_IN_THE_BOX}"),
    }
