"""Distances on the sphere, as SQL."""

from math import pi, sin

from data.sphere import BANDS_PER_DEGREE, EARTH_M

WHOLE_EARTH_M = pi * EARTH_M


def haversine_sql(lat: str, lng: str, to_lat: str, to_lng: str, narrowing: str) -> str:
    """It grows with distance, so a test against a radius needs no arcsine."""
    half_degree = pi / 360
    return (
        f"(pow(sin(({lat} - {to_lat}) * {half_degree}), 2) + {narrowing} * cos({lat} * {2 * half_degree})"
        f" * pow(sin(({lng} - {to_lng}) * {half_degree}), 2))"
    )


def metres_sql(haversine: str) -> str:
    return f"{2 * EARTH_M} * asin(sqrt(min(1, {haversine})))"


def haversine_of(metres: float) -> float:
    return sin(min(metres, WHOLE_EARTH_M) / EARTH_M / 2) ** 2


def beside_sql(other: str, place: str, metres: int) -> str:
    """Joins the places within a short walk of `place`, by the spatial index."""
    degrees = metres / EARTH_M * 180 / pi
    reach = int(degrees * BANDS_PER_DEGREE) + 1
    rows = ", ".join(f"{place}.band + {step}" for step in range(-reach, reach + 1))
    width = f"{degrees * 1.01} / cos(radians({place}.lat))"
    apart = haversine_sql(
        f"{other}.lat", f"{other}.lng", f"{place}.lat", f"{place}.lng", f"cos(radians({place}.lat))"
    )
    return (
        f"{other}.band in ({rows}) and {other}.lng between {place}.lng - {width} and {place}.lng + {width}"
        f" and {apart} <= {haversine_of(metres)}"
    )
