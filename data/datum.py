"""WGS-84 to and from the shifted datums that maps of the Chinese mainland use."""

from typing import Literal

import prcoords
import tzfpy

from data.sphere import Point

Datum = Literal["wgs84", "gcj02", "bd09"]
MAINLAND_ZONES = frozenset({"Asia/Shanghai", "Asia/Urumqi"})


def zone_at(lat: float, lng: float) -> str:
    return tzfpy.get_tz(lng, lat) or "UTC"


def on_mainland(point: Point) -> bool:
    # The box spares the rest of the world the loading of the zone map.
    return 17 < point.lat < 55 and 72 < point.lng < 136 and zone_at(*point) in MAINLAND_ZONES


def to_wgs84(point: Point, datum: Datum) -> Point:
    if datum == "wgs84" or not on_mainland(point):
        return point
    exact = (prcoords.gcj_wgs_bored if datum == "gcj02" else prcoords.bd_wgs_bored)(point, False)
    return Point(round(exact.lat, 7), round(exact.lon, 7))


def to_gcj02(point: Point) -> Point:
    return Point(*prcoords.wgs_gcj(point, False)) if on_mainland(point) else point
