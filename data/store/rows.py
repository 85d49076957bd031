"""How a place lies in the `places` table."""

import sqlite3

from data.model import Place, unpack_plugs
from data.sphere import band_of
from data.text import words

PLACE_COLUMNS = ", ".join(Place._fields)
ROW_COLUMNS = f"{PLACE_COLUMNS}, band, name_key, terms"
ROW_MARKS = ", ".join("?" * (len(Place._fields) + 3))


def place_columns(table: str) -> str:
    return ", ".join(f"{table}.{field}" for field in Place._fields)


def to_row(place: Place) -> tuple[object, ...]:
    name = words(place.name) if place.name else ""
    others = (place.aliases, place.operator, place.category)
    rest = " | ".join([words(text) for text in others if text])
    return (*place, band_of(place.lat), name or None, f" {name} | {rest} ")


def register_plugs(db: sqlite3.Connection, table: str) -> None:
    """Unpack into `plug_groups` the equipment in `table` that is new to the store."""
    new = db.execute(f"select plugs from {table} where plugs not null except select plugs from plug_groups")
    db.executemany(
        "insert into plug_groups values (?, ?, ?, ?)",
        [(plugs, *group[:3]) for (plugs,) in new.fetchall() for group in unpack_plugs(plugs)],
    )
