"""The places within a circle, as SQL: runs of the primary key, and a test for the rows near its edge."""

from math import cos, degrees, inf, radians, tan
from typing import Any

from pydantic_core import to_json

from data.sphere import EARTH_M, Point, Strip
from data.store.geometry import haversine_of, haversine_sql

STRIPS_UP_TO_M = 60_000
HAVERSINE = haversine_sql("p.lat", "p.lng", ":lat", ":lng", ":narrowing")
STRIPS = """strips(band, west, east, sure_west, sure_east) as materialized (
    select json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]'),
           json_extract(value, '$[3]'), json_extract(value, '$[4]') from json_each(:strips))"""
PLACES_IN_STRIPS = "strips cross join places p on p.band = strips.band and p.lng between west and east"
# The square of the distance on a flat map, in degrees. It is cheap, and settles all but a thin ring.
_FLAT = "(p.lat - :lat) * (p.lat - :lat) + (p.lng - :lng) * (p.lng - :lng) * :squeeze"
IS_INSIDE = f"""(p.lng between sure_west and sure_east
    or ({_FLAT} < :outer and ({_FLAT} < :inner or {HAVERSINE} < :reach)))"""
_FLAT_UP_TO_DEGREES = 80
_ROUNDING = 1e-6
_SETTLES_NOTHING = (0, inf)  # a flat map fails near a pole, and across the date line


def reach_of(radius: float) -> float:
    """What rounds to the radius is inside it."""
    return radius + 0.5


def centre_values(centre: Point) -> dict[str, Any]:
    return {"lat": centre.lat, "lng": centre.lng, "narrowing": cos(radians(centre.lat))}


def _flat_ring(centre: Point, reach: float) -> tuple[float, float]:
    """The flat squares below which a place is surely inside, and above which surely outside."""
    angle = reach / EARTH_M
    farthest = abs(centre.lat) + degrees(angle)
    if farthest > _FLAT_UP_TO_DEGREES:
        return _SETTLES_NOTHING
    width = 2 * degrees(angle) / cos(radians(farthest))
    is_by_the_date_line = abs(centre.lng) + width > 180
    if is_by_the_date_line:
        return _SETTLES_NOTHING
    # Across the circle, a degree of longitude changes by tan(latitude) × angle of its length.
    doubt = 2 * (tan(radians(farthest)) + 1) * angle + _ROUNDING
    return degrees(angle) ** 2 * (1 - doubt), degrees(angle) ** 2 * (1 + doubt)


def edge_values(centre: Point, reach: float) -> dict[str, Any]:
    inner, outer = _flat_ring(centre, reach)
    squeeze = cos(radians(centre.lat)) ** 2
    return {"reach": haversine_of(reach), "squeeze": squeeze, "inner": inner, "outer": outer}


def packed(strips: list[Strip]) -> str:
    return to_json(strips).decode()  # quicker at figures than `json`
