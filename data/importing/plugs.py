"""A charger's plug groups, from the columns that its table has for them."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from data.formats.record import ENTRY_SEPARATOR
from data.importing import cells, states
from data.importing.equipment import Side, for_a_socket, names_a_plug, plug_groups
from data.importing.layout import PlugColumns, cell_at
from data.importing.row import Row
from data.importing.vocabulary import ANSWERS
from data.model import MOST_AC_KW, PlugGroup
from data.text import fold

_LIST_SEPARATOR = re.compile(r"[;|、+]|,(?!\d)")
_MOST_ENTRIES = 200


class Equipment(NamedTuple):
    groups: tuple[PlugGroup, ...]
    stalls: int | None = None  # where the plugs' own counts tell


class _Entry(NamedTuple):
    plug: str
    powers: tuple[float, ...]
    number: int | None
    current: str = ""


def _powers(row: Row, name: str, text: str | None = None, *, watts: bool = False) -> tuple[float, ...]:
    return row.value(name, partial(cells.kilowatts, watts=watts), text) or ()


def _number(text: str) -> int | None:
    whole = text.removesuffix(".0")
    return int(whole) if whole.isdecimal() and len(whole) < 5 else None


def _in_step(texts: list[str]) -> list[list[str]]:
    """Lists of one length are paired, as in `4;2` with `300 kW;75 kW`. A single entry goes with each."""
    lists = [[entry.strip() for entry in text.split(ENTRY_SEPARATOR)] for text in texts]
    length = max(map(len, lists))
    if any(1 < len(entries) < length for entries in lists):
        return [texts]
    rows = zip(*(entries * (length // len(entries)) for entries in lists), strict=True)
    return [list(row) for row in rows][:_MOST_ENTRIES]


def _entries(row: Row, columns: PlugColumns) -> Iterator[_Entry]:
    texts = [
        cell_at(row.cells, at)
        for at in (columns.plugs, columns.power, columns.stalls, columns.type, columns.status)
    ]
    is_paired = columns.is_a_list or ENTRY_SEPARATOR in texts[2]
    for plug, power, number, current, status in _in_step(texts) if is_paired else [texts]:
        if not (plug or power or (number and columns.named) or (current and columns.is_a_list)):
            continue
        is_absent = ANSWERS.get(fold(number or (plug if columns.named else ""))) is False
        if is_absent or (status and states.state_of(status) in ("planned", "closed")):
            continue
        name = columns.named or plug
        powers = for_a_socket(
            name, power, _powers(row, "power", power, watts=columns.power in row.layout.watts)
        )
        is_one_plug = not columns.named and columns.stalls is None and bool(plug or columns.is_a_list)
        if powers or not columns.named or plug or number:
            yield _Entry(name, powers, 1 if is_one_plug else _number(number), current)


def _groups_of(row: Row, entry: _Entry, zone: str) -> tuple[PlugGroup, ...]:
    read = partial(
        plug_groups, current=entry.current[:200], powers=entry.powers, number=entry.number, zone=zone
    )
    return row.value("plugs", read, entry.plug) or read("")


def _with_site_powers(
    row: Row, entries: list[_Entry], powers: tuple[float, ...], zone: str
) -> tuple[PlugGroup, ...]:
    """A site's figure goes to the plugs that can deliver it."""
    groups = plug_groups(" / ".join(entry.plug for entry in entries)[:2000], "", powers, zone=zone)
    numbers = {g.plug: entry.number for entry in entries for g in _groups_of(row, entry, zone)}
    is_each_once = len({group.plug for group in groups}) == len(groups) == len(entries)
    return (
        tuple(group._replace(number=numbers.get(group.plug)) for group in groups) if is_each_once else groups
    )


def _paired(row: Row, powers: tuple[float, ...], zone: str) -> tuple[PlugGroup, ...] | None:
    """`CCS; CHAdeMO; Type 2` with `150; 50; 43`, unless that would give a slow plug a fast one's power."""
    plugs = _LIST_SEPARATOR.split(row.fields.get("plugs", "")[:2000])
    if not 1 < len(plugs) == len(powers) or not all(map(names_a_plug, plugs)):
        return None
    for plug, kw in zip(plugs, powers, strict=True):
        if kw > MOST_AC_KW and any(
            group.dc is False for group in _groups_of(row, _Entry(plug, (), None), zone)
        ):
            return None
    entries = (_Entry(plug, (kw,), None) for plug, kw in zip(plugs, powers, strict=True))
    return tuple(group for entry in entries for group in _groups_of(row, entry, zone))


def _side(row: Row, side: str) -> Side:
    return row.value(f"{side}_stalls", cells.count), _powers(row, f"{side}_power")


def _of_the_site(row: Row, powers: tuple[float, ...], zone: str) -> tuple[PlugGroup, ...]:
    if len(powers) > 1 and (paired := _paired(row, powers, zone)):
        return paired
    current = row.fields.get("type", "")[:200]
    read = partial(
        plug_groups,
        current=current,
        powers=powers,
        fast=_side(row, "fast"),
        slow=_side(row, "slow"),
        zone=zone,
    )
    return row.value("plugs", read) or read("")


def equipment_of(row: Row, zone: str) -> Equipment:
    powers = _powers(row, "power", watts=row.layout.is_power_in_watts)
    if not row.layout.plug_columns:
        return Equipment(_of_the_site(row, powers, zone))
    listed = [entries for columns in row.layout.plug_columns if (entries := list(_entries(row, columns)))]
    entries = [entry for own in listed for entry in own]
    # Plugs of two sorts may share a post, so only those of one sort count its stalls.
    has_counts = any(columns.stalls is not None for columns in row.layout.plug_columns)
    is_counted = has_counts and len(listed) == 1 and len({entry.plug for entry in entries}) == 1
    stalls = sum(entry.number or 0 for entry in entries) or None if is_counted else None
    if "plugs" in row.fields and not any(entry.plug for entry in entries):
        powers, entries = powers or tuple(kw for entry in entries for kw in entry.powers), []
    if len(entries) > 1 and powers and not any(entry.powers for entry in entries):
        return Equipment(_with_site_powers(row, entries, powers, zone), stalls)
    if entries:
        if len(entries) == 1:
            entries = [entries[0]._replace(powers=entries[0].powers or powers)]
        return Equipment(tuple(group for entry in entries for group in _groups_of(row, entry, zone)), stalls)
    return Equipment(_of_the_site(row, powers, zone))
