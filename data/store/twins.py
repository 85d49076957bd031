"""One site known from two sources: the better record is shown, the other hidden."""

import re
import sqlite3

from data.model import Key, Place, unpack_plugs
from data.sphere import Point, metres
from data.store.geometry import beside_sql
from data.store.rows import place_columns
from data.text import words

_SAME_NAME_M = 60
_SAME_POST_M = 25
_GENERIC = re.compile(
    r"\b(?:the|ev|charging|charger|station|restaurant)\b|电动汽车|汽车|充电[站桩]|餐厅|[站店]$"
)


def _core(name: str | None) -> str:
    return _GENERIC.sub("", words(name or "")).replace(" ", "")


def _same_name(short: str, long: str) -> bool:
    """One may be part of the other, unless only a number tells them apart."""
    if short == long:
        return bool(short)
    return len(short) > 1 and short in long and not long.removeprefix(short).isdigit()


def same_site(a: Place, b: Place) -> bool:
    """Whether two records, from different sources, are of one place."""
    apart = metres(Point(a.lat, a.lng), Point(b.lat, b.lng))
    if a.kind != b.kind or apart > _SAME_NAME_M:
        return False
    short, long = sorted((_core(a.name), _core(b.name)), key=len)
    if _same_name(short, long):
        return True
    if apart > _SAME_POST_M:
        return False
    if a.kind != "charger":
        return not long  # neither has a name
    same_operator = bool(a.operator) and _core(a.operator) == _core(b.operator)
    return not short or same_operator


def _merit(source: str, place: Place) -> tuple[object, ...]:
    has_power = any(group.kw for group in unpack_plugs(place.plugs))
    return place.listed is not None, has_power, sum(field is not None for field in place), source


def is_known(db: sqlite3.Connection, place: Place, band: int) -> bool:
    """Whether the store holds a record of this site."""
    near = db.execute(
        f"""select {place_columns("q")} from (select ? as band, ? as lat, ? as lng) p
        cross join places q on q.kind = ? and {beside_sql("q", "p", _SAME_NAME_M)}""",
        (band, place.lat, place.lng, place.kind),
    )
    return any(same_site(place, Place(*row)) for row in near.fetchall())


def rematch(db: sqlite3.Connection, source: str, ids: str) -> None:
    """Pair again the places of `source` whose ids the table `ids` lists, after they changed or went."""
    mine = f"(source = :source and id in {ids}) or (shown_source = :source and shown_id in {ids})"
    touched: set[Key] = set(
        db.execute(f"delete from twins where {mine} returning source, id", {"source": source})
    )
    others = (
        "select 1 from places where source < :source union all select 1 from places where source > :source"
    )
    if db.execute(f"{others} limit 1", {"source": source}).fetchone():
        _pair(db, source, f"{ids} k cross join places p on p.source = :source and p.id = k.id", touched)
    # A hidden place whose twin went may have another twin in a third source.
    for other, id_ in [key for key in touched if key[0] != source]:
        _pair(db, other, "(select * from places where source = :source and id = :id) p", touched, id_)
    db.executemany(
        """update places set hidden = exists (select 1 from twins t where t.source = ?1 and t.id = ?2)
        where source = ?1 and id = ?2""",
        touched,
    )


def _has_twin_in(db: sqlite3.Connection, key: Key, source: str) -> bool:
    paired = db.execute(
        """select 1 from twins where source = ?1 and id = ?2 and shown_source = ?3
        union all select 1 from twins where shown_source = ?1 and shown_id = ?2 and +source = ?3""",
        (*key, source),
    )
    return paired.fetchone() is not None


def _pair(db: sqlite3.Connection, source: str, places: str, touched: set[Key], id_: str = "") -> None:
    width = len(Place._fields)
    rows = db.execute(
        f"""select {place_columns("p")}, {place_columns("q")}, q.source from {places}
        cross join places q on q.kind = p.kind and {beside_sql("q", "p", _SAME_NAME_M)}
            and q.source != p.source
        where p.kind != 'restaurant' or instr(p.name_key, substr(q.name_key, 1, 2)) is not 0
            or instr(q.name_key, substr(p.name_key, 1, 2)) is not 0
        order by p.name is not q.name, abs(p.lat - q.lat) + abs(p.lng - q.lng), p.id, q.id""",
        {"source": source, "id": id_},
    )
    for row in rows:
        ours, theirs, other = Place(*row[:width]), Place(*row[width:-1]), row[-1]
        # Nearest first and one to one, so that two branches side by side stay two.
        if not same_site(ours, theirs):
            continue
        our_key, their_key = (source, ours.id), (other, theirs.id)
        if _has_twin_in(db, our_key, other) or _has_twin_in(db, their_key, source):
            continue
        ours_is_better = _merit(source, ours) > _merit(other, theirs)
        hidden, shown = (their_key, our_key) if ours_is_better else (our_key, their_key)
        db.execute("insert into twins values (?, ?, ?, ?)", (*hidden, *shown))
        touched.add(hidden)
