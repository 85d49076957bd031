"""JSON and JSON Lines, streamed: find the list of records, and give each to the decoder that knows it."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, TextIO

import ijson

from data.errors import FileError
from data.formats import amap, ocm, ocpi, osm, tcec
from data.formats.record import Record, as_text, from_mapping
from data.formats.tables import HeaderScore, below_header

MAX_NESTING = 64
_LISTS = (
    "features",
    "elements",
    "StationInfos",
    "pois",
    "data",
    "fuel_stations",
    "results",
    "records",
    "items",
)
_OWN_LISTS = {"evses", "Connections", "EquipmentInfos", "geometry"}
_PLAIN_CRS = ("CRS84", "4326", "4490", "4258", "4269")
_Decoder = Callable[[dict[str, Any]], dict[str, Any] | None]
_DECODERS: list[tuple[set[str], _Decoder]] = [
    ({"type", "geometry", "properties"}, osm.feature),
    ({"ID", "AddressInfo"}, ocm.site),
    ({"id", "evses"}, ocpi.location),
    ({"id", "party_id", "coordinates"}, ocpi.location),
    ({"StationID", "StationLng", "EquipmentInfos"}, tcec.station),
    ({"id", "typecode", "location", "biz_ext"}, amap.poi),
]


class _Utf8:
    """The parser wants bytes."""

    def __init__(self, text: TextIO) -> None:
        text.seek(0)
        self._text = text

    def read(self, size: int) -> bytes:
        return self._text.read(size).encode()


def _survey(text: TextIO) -> str:
    """Read the whole once, so that a cut-off or failed reply is refused; give the path to its records."""
    lists: dict[str, int] = {}
    facts: dict[str, Any] = {}
    keys: set[str] = set()
    depth = documents = 0
    for path, event, value in ijson.parse(_Utf8(text), multiple_values=True, use_float=True, buf_size=4096):
        if event in ("start_map", "start_array"):
            documents += not depth
            depth += 1
            if depth > MAX_NESTING:
                raise FileError(f"The JSON is nested deeper than the limit of {MAX_NESTING} levels.")
            if (
                depth < 5
                and (path == "item" or path.endswith(".item"))
                and "item" not in path.split(".")[:-1]
            ):
                lists[path] = lists.get(path, 0) + 1
        elif event in ("end_map", "end_array"):
            depth -= 1
        elif depth == 1 and event == "map_key":
            keys.add(value)
        elif path in ("remark", "status_code", "crs.properties.name", "infocode"):
            facts[path] = value
    if "elements" in keys and "error" in str(facts.get("remark")):
        raise FileError(f"Overpass did not finish, so this reply is partial: {str(facts['remark'])[:200]}")
    if "timestamp" in keys and not str(facts.get("status_code", 1)).startswith("1"):
        raise FileError(f"This is an OCPI error reply (status_code {str(facts['status_code'])[:10]}).")
    if not any(name in str(facts.get("crs.properties.name", "4326")) for name in _PLAIN_CRS):
        raise FileError(f"The GeoJSON is projected ({facts['crs.properties.name']}); export it as WGS-84.")
    if "item" in lists or not keys:
        return "item"
    if known := [f"{name}.item" for name in _LISTS if f"{name}.item" in lists]:
        return known[0]
    if keys & _OWN_LISTS or documents > 1:
        return ""
    if "status_code" in keys and "data.evses.item" in lists:
        return "data"
    return max(lists, key=lists.__getitem__, default="item" if keys & set(_LISTS) else "")


def decode(row: int, item: Any) -> Record | None:
    if not isinstance(item, dict):
        return Record(row, (), (), "not a JSON object")
    decoder: _Decoder
    is_bare_node = item.get("type") in ("node", "way", "relation") and "name" not in item
    if {"type", "id"} <= item.keys() and (
        is_bare_node or (isinstance(item.get("tags"), dict) and "name" not in item)
    ):
        decoder = osm.element
    else:
        decoder = next((decoder for keys, decoder in _DECODERS if keys <= item.keys()), dict)
    try:
        columns = decoder(item)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        return Record(row, (), (), f"malformed record ({type(error).__name__}: {str(error)[:80]})")
    return None if columns is None else from_mapping(row, columns)


def read_json(text: TextIO, score: HeaderScore) -> Iterator[Record]:
    try:
        path = _survey(text)
    except ijson.JSONError as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        raise FileError(f"The JSON is invalid or cut off: {' '.join(cause.split())[:160]}") from error
    items = enumerate(ijson.items(_Utf8(text), path, multiple_values=True, use_float=True), 1)
    for row, item in items:
        if row == 1 and isinstance(item, list):  # a table, as a list of rows
            rows = ((n, list(map(as_text, r))) for n, r in chain([(row, item)], items) if isinstance(r, list))
            yield from below_header(rows, score)
        elif record := decode(row, item):
            yield record
