"""What every decoder yields."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, Literal, NamedTuple

from data.model import PlugGroup

StallState = Literal["free", "busy", "broken", "unknown"]


class Record(NamedTuple):
    row: int
    header: tuple[str, ...]
    cells: Sequence[str]
    fault: str | None = None


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return ";".join(as_text(part) for part in value if not isinstance(part, dict))
    return value.isoformat() if isinstance(value, date) else str(value)


def from_mapping(row: int, mapping: dict[str, Any]) -> Record:
    """Nested objects become dotted columns."""
    flat: dict[str, str] = {}

    def add(prefix: str, values: dict[str, Any]) -> None:
        for key, value in values.items():
            if isinstance(value, dict):
                add(f"{prefix}{key}.", value)
            elif value is not None:
                flat[prefix + key] = as_text(value)

    add("", mapping)
    return Record(row, tuple(flat), list(flat.values()))


def plugs_text(groups: Iterable[PlugGroup]) -> str:
    """Plug groups as the `plugs` column writes them: `ccs2 dc 120kW x2; type2 ac 22kW`."""
    currents = {True: "dc", False: "ac", None: None}
    parts = (
        (plug, currents[dc], kw and f"{kw:g}kW", number and f"x{number}") for plug, dc, kw, number in groups
    )
    return "; ".join(filter(None, (" ".join(str(word) for word in part if word) for part in parts)))


def features_text(features: Mapping[str, bool | None]) -> str:
    """Those that are known, as the `features` column writes them: `toilets; no underground`."""
    known = {name: present for name, present in features.items() if present is not None}
    return "; ".join(name if present else f"no {name}" for name, present in known.items())


def tally(stalls: Sequence[tuple[StallState, bool]]) -> dict[str, Any]:
    """The status columns of a site, from each stall's state and whether it is fast."""
    states = [state for state, _ in stalls]
    known = "free" in states or (bool(states) and "unknown" not in states)
    return {
        "stalls": len(states) or None,
        "free": states.count("free") if known else None,
        "free_fast": stalls.count(("free", True)) if known else None,
        "status": "out of order" if set(states) == {"broken"} else None,
    }
