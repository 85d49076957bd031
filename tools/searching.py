"""What both searches share: words into filters, the store merged with Amap, and the common fields."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Literal

import sqlite_utils

from data.cuisines import needles
from data.datum import on_mainland
from data.hours import is_open
from data.model import Key, Kind, Place
from data.sphere import Point, band_of
from data.store import twins
from data.store.criteria import Search
from data.store.migrations import PLACES
from data.store.rows import add_places
from data.store.search import Found, Hit, fetch, find
from tools.context import Tools
from tools.schemas import ChargerArgs, RestaurantArgs

AMAP_SOURCE = "amap:live"
Notices = list[Literal["amap_missing", "amap_partial"]]


def _listed(words: str | list[str] | None) -> list[str]:
    return [word for word in ([words] if isinstance(words, str) else words or ()) if word.strip()]


def base_search(tools: Tools, kind: Kind, args: ChargerArgs | RestaurantArgs, **filters: Any) -> Search:
    return Search(
        kind,
        tools.clock(),
        tools.stale_after,
        None if args.lat is None or args.lng is None else Point(args.lat, args.lng),
        None if args.radius is None else int(args.radius),
        args.sort,
        args.limit,
        args.offset,
        args.unknown,
        wanted=[needle for word in _listed(args.keyword) for needle in needles(word, serving=True)],
        unwanted=[needle for word in _listed(args.exclude) for needle in needles(word, serving=False)],
        price_max=args.price_max,
        open_now=args.open_now,
        **filters,
    )


def _merge(db: sqlite3.Connection, search: Search, live: list[Place]) -> Found:
    """Live places go through the same SQL as stored ones, in a database that exists only in memory."""
    both = replace(search, offset=0, limit=search.offset + search.limit)
    new = [place for place in live if not twins.is_known(db, place, band_of(place.lat))]
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as scratch:
        PLACES.apply(sqlite_utils.Database(scratch, execute_plugins=False))
        add_places(scratch, AMAP_SOURCE, new)
        theirs = find(scratch, both)
    ours = find(db, both)
    total = None if ours.total is None else ours.total + (theirs.total or 0)
    return Found(total, sorted(ours.hits + theirs.hits, key=Hit.order)[search.offset : both.limit])


async def run_search(tools: Tools, search: Search, keyword: str | list[str] | None) -> tuple[Found, Notices]:
    if not (tools.amap and search.centre and on_mainland(search.centre)):
        return await tools.store.read(find, search), []
    radius = int(search.radius or 50_000)
    answer = await tools.in_time(tools.amap.around(search.kind, search.centre, radius, _listed(keyword)))
    if answer is None:
        return await tools.store.read(find, search), ["amap_missing"]
    return await tools.store.read(_merge, search, answer[0]), ["amap_partial"] if answer[1] else []


async def look_up(tools: Tools, key: Key) -> Hit | None:
    if key[0] != AMAP_SOURCE:
        return await tools.store.read(fetch, key, tools.clock() if tools.stale_after is None else None)
    place = await tools.in_time(tools.amap.by_id(key[1])) if tools.amap else None
    return place and Hit(place, AMAP_SOURCE, None, None, None, False, place.credit, None)


def as_time(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(int(seconds), UTC)


def common_fields(hit: Hit, now: float) -> dict[str, Any]:
    place = hit.place
    return {
        "id": place.id,
        "source": hit.source,
        "name": place.label,
        "lat": place.lat,
        "lng": place.lng,
        "meter": hit.meter,
        "address": place.address,
        "phone": place.phone,
        "hours": place.hours,
        "open": is_open(place.hours, place.zone, now),
        "time_zone": place.zone,
        "price": place.price,
        "currency": place.currency,
        "attribution": hit.credit,
        "updated_at": as_time(hit.updated_at),
    }
