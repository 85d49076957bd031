"""GeoJSON features and Overpass elements. Their tags are read later, as columns."""

from collections.abc import Iterator
from typing import Any

from data.formats.record import as_text

CREDIT = "© OpenStreetMap contributors (ODbL)"


def _points(coordinates: Any) -> Iterator[tuple[float, float]]:
    if coordinates and not isinstance(coordinates[0], list):
        yield float(coordinates[0]), float(coordinates[1])
    else:
        for part in coordinates or ():
            yield from _points(part)


def _centre(points: list[tuple[float, float]]) -> dict[str, float]:
    """The middle of the bounding box, as Overpass's `out center` gives it."""
    if not points:
        return {}
    lngs, lats = zip(*points, strict=True)
    west, east = min(lngs), max(lngs)
    if east - west > 180:  # the shape crosses the date line
        west, east = min(lng % 360 for lng in lngs), max(lng % 360 for lng in lngs)
        return {"lng": ((west + east) / 2 + 180) % 360 - 180, "lat": (min(lats) + max(lats)) / 2}
    return {"lng": (west + east) / 2, "lat": (min(lats) + max(lats)) / 2}


def feature(item: dict[str, Any]) -> dict[str, Any]:
    properties = dict(item.get("properties") or {})
    if isinstance(properties.get("tags"), dict):
        properties |= properties.pop("tags")
    geometry = item.get("geometry") or {}
    shapes = geometry.get("geometries") or [geometry]
    centre = _centre([point for shape in shapes for point in _points(shape.get("coordinates"))])
    position = {f"geometry_{axis}": value for axis, value in centre.items()}
    return {"id": item.get("id")} | ({"datum": "wgs84"} if centre else {}) | properties | position


def element(item: dict[str, Any]) -> dict[str, Any] | None:
    if not item.get("tags"):
        return None  # a bare corner of some way
    outline = [*(item.get("geometry") or ()), item.get("center") or item]
    points = [(float(point["lon"]), float(point["lat"])) for point in outline if point and "lat" in point]
    if bounds := item.get("bounds"):
        points = [(bounds["minlon"], bounds["minlat"]), (bounds["maxlon"], bounds["maxlat"])]
    # A node and a way may share a number.
    identity = {"id": f"{item['type']}/{as_text(item['id'])}", "datum": "wgs84", "credit": CREDIT}
    return {"amenity": "", **item["tags"], **identity, **_centre(points)}
