"""Which column holds which field."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, cast

from data.datum import Datum
from data.errors import FileError
from data.importing import vocabulary
from data.importing.amenities import FeatureColumn, feature_column
from data.importing.vocabulary import UNKNOWN
from data.text import fold

_DATUMS = vocabulary.meanings("datums")
_DATUM = re.compile("|".join(map(re.escape, sorted(_DATUMS, key=len, reverse=True))))
_BRACKETS = re.compile(r"[(\[【][^)\]】]*[)\]】]")
_UNIT = re.compile(r"(?<=.)[\s_/]*(?:kw|千瓦|(?<![a-z])w|watts?|元|元/人|元/度)$")
_WATTS = re.compile(r"(?<![a-z千])(?:w|watts?|瓦)(?![a-z])")
_NUMBERED = re.compile(
    r"(?:(?P<plug>steckertyp(?:en)?|plug|connector|接口)|p|power|功率|nennleistungstecker|leistung)"
    r"(?P<number>\d\d?)(?:type|类型|(?P<power>power|功率|ratedoutput|output)(?:kw)?|kw)?"
)
_SOCKET = re.compile(r"socket[:_](\w+?)([:_]output)?")
_OSM_TAGS = frozenset(
    """amenity motorcar scooter bicycle motorcycle moped mobile_phones charging construction disused
    charging_station:battery_swapping place tourism railway leisure historic natural shop aeroway
    diet:vegetarian diet:vegan diet:halal branch brand""".split()
)
_NESTED = {"lat", "lng", "lnglat", "position", "address", "rating", "price", "phone"}
COMBINED = ("lnglat", "latlng", "position")


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text))


_ALIASES: dict[str, list[tuple[str, int]]] = {}
for _field, _names in vocabulary.lists("columns").items():
    for _rank, _name in enumerate([_field, *_names] if _field not in ("lat", "lng", "id") else _names):
        _ALIASES.setdefault(_squeezed(_name), []).append((_field, _rank))
FIELDS = tuple(vocabulary.lists("columns"))


def datum_named(text: str) -> Datum | None:
    match = _DATUM.search(fold(text))
    return cast(Datum, _DATUMS[match[0]]) if match else None


@lru_cache(maxsize=4096)
def _fields_of(column: str) -> list[tuple[str, int]]:
    whole = fold(column).strip()
    bare = _UNIT.sub("", _BRACKETS.sub("", whole).strip())
    inside = [_squeezed(part) for part in _BRACKETS.findall(whole) if "kw" not in part]
    plain = _squeezed(_DATUM.sub("", bare))
    # 坐标(纬度,经度) tells its order in the brackets.
    ordered = [key for key in inside if any(f in COMBINED[:2] for f, _ in _ALIASES.get(key, ()))]
    for key in (*ordered, _squeezed(whole), _squeezed(bare), plain, *inside):
        if key in _ALIASES:
            return _ALIASES[key]
    if not plain and datum_named(whole):
        return [("position", 50)]
    leaf = _ALIASES.get(_squeezed(bare.rpartition(".")[2]), [])
    return [
        (name, rank + 100)
        for name, rank in leaf
        if name in _NESTED or bare.startswith(("fields.", "properties."))
    ]


class PlugColumns(NamedTuple):
    """Columns that describe one plug each: `Steckertypen 1` with `P1`, or OpenStreetMap's `socket:*`."""

    plug: int | str | None = None  # a column, or the name in a tag
    power: int | None = None
    number: int | None = None


@dataclass(eq=False)
class Layout:
    header: tuple[str, ...]
    columns: list[tuple[str, int]] = field(default_factory=list)  # the best column of a field comes last
    tags: list[tuple[str, int]] = field(default_factory=list)
    plug_columns: list[PlugColumns] = field(default_factory=list)
    feature_columns: list[tuple[FeatureColumn, int]] = field(default_factory=list)
    datum: Datum | None = None
    watts: bool = False
    best: dict[str, str] = field(default_factory=dict)

    @property
    def positioned(self) -> bool:
        return ("lat" in self.best and "lng" in self.best) or any(name in self.best for name in COMBINED)

    def read(self, cells: Sequence[str]) -> dict[str, str]:
        return {name: text for name, index in self.columns if (text := cells[index].strip()) not in UNKNOWN}

    def read_tags(self, cells: Sequence[str]) -> dict[str, str]:
        return {tag: text for tag, i in self.tags if (text := cells[i].strip().lower()) not in UNKNOWN}


def _mapped(header: tuple[str, ...], mapping: Mapping[str, str]) -> dict[str, int]:
    positions = {fold(column).strip(): index for index, column in enumerate(header)}
    return {
        name: positions[key] for name, column in mapping.items() if (key := fold(column).strip()) in positions
    }


def _choose_position(found: dict[str, list[tuple[int, int]]], layout: Layout) -> None:
    """Keep one pair of columns in one datum; a table may list a place in several."""
    choices = []
    for names in (("lat", "lng"), *((name,) for name in COMBINED)):
        for rank, index in found.get(names[0], ()):
            datum = datum_named(layout.header[index])
            partners = sorted(
                (datum_named(layout.header[i]) != datum, r, i) for r, i in found.get(names[-1], ())
            )
            if partners:
                indexes = (index, partners[0][2])
                preference = (rank >= 0, not layout.header[index].startswith("geometry_"), len(names) < 2)
                datum = datum or datum_named(layout.header[indexes[1]])
                choices.append(((*preference, datum != "wgs84", not datum, rank), names, indexes, datum))
    for name in ("lat", "lng", *COMBINED):
        found.pop(name, None)
    if choices:
        _, names, indexes, layout.datum = min(choices, key=lambda choice: choice[0])
        found |= {name: [(0, index)] for name, index in zip(names, indexes, strict=False)}


def layout_of(header: tuple[str, ...], mapping: Mapping[str, str]) -> Layout:
    layout, mapped = Layout(header), _mapped(header, mapping)
    found: dict[str, list[tuple[int, int]]] = {}
    plugs: dict[str, PlugColumns] = {}
    for index, column in enumerate(header):
        if index in mapped.values() or len(column) > 80:
            continue
        tag = column.strip().lower()
        if tag in _OSM_TAGS:
            layout.tags.append((tag, index))
        if feature := feature_column(column):  # it may be a field too: `location` mostly holds a position
            layout.feature_columns.append((feature, index))
        if (socket := _SOCKET.fullmatch(tag)) and socket[1] != "type":
            plug = plugs.get(socket[1], PlugColumns(socket[1]))
            plugs[socket[1]] = plug._replace(power=index) if socket[2] else plug._replace(number=index)
        elif numbered := _NUMBERED.fullmatch(_squeezed(_BRACKETS.sub("", fold(column)))):
            plug = plugs.get(numbered["number"], PlugColumns())
            is_plug = numbered["plug"] and not numbered["power"]
            plugs[numbered["number"]] = plug._replace(plug=index) if is_plug else plug._replace(power=index)
        else:
            for name, rank in _fields_of(column):
                found.setdefault(name, []).append((rank, index))
    found |= {name: [(-1, index)] for name, index in mapped.items()}
    _choose_position(found, layout)
    for name, candidates in found.items():
        # A second id column numbers something else, and must not stand in for a missing id.
        ranked = sorted(set(candidates))[: 1 if name == "id" else None]
        layout.columns += [(name, index) for _, index in reversed(ranked)]
        layout.best[name] = header[ranked[0][1]]
    layout.plug_columns = list(plugs.values())
    layout.watts = bool(_WATTS.search(fold(layout.best.get("power", ""))))
    return layout


def check_mapping(mapping: Mapping[str, str]) -> dict[str, str]:
    """The mapping by fields' own names; any of a field's column names stands for it."""
    unknown = [name for name in mapping if not _fields_of(name)]
    if unknown:
        raise FileError(f"--map names no field {unknown[0]!r}. The fields are: {', '.join(FIELDS)}.")
    return {name if name in FIELDS else _fields_of(name)[0][0]: column for name, column in mapping.items()}
