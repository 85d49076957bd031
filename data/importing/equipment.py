"""Plug groups from whatever a source says of plugs, currents, powers and counts."""

import re
from collections.abc import Iterator
from functools import lru_cache

from data.importing import cells, vocabulary
from data.model import MOST_AC_KW, PlugGroup
from data.regions import region_in
from data.text import fold, words

_PLUG_NAMES = {words(word): meaning for word, meaning in vocabulary.meanings("plugs").items()}
_PLUG = vocabulary.any_of(_PLUG_NAMES)
_CURRENT_NAMES = vocabulary.lists("currents")
# The longest first: "semi rapid" is not rapid.
_CURRENT = vocabulary.any_of(sorted({*_CURRENT_NAMES["dc"], *_CURRENT_NAMES["ac"]}, key=len, reverse=True))
_STATED_CURRENT = vocabulary.any_of(("dc", "ac"))
_POWER = re.compile(r"\d+(?:[.,]\d+)?\s*(?:kw|千瓦)")
_TIMES = re.compile(r"(?<![a-z])[x×*]\s*(\d+)\b(?!\s*kw|[.,]\d)|\b(\d+)\s*[x×*]|count\W{1,2}(\d+)")
_BRACED = re.compile(r"\{([^{}]*)\}")
_LEAST_WATTS = 1000
Side = tuple[int | None, tuple[float, ...]]  # how many fast or slow stalls, and their powers
_USUAL_AC_KW = 22.5


@lru_cache(maxsize=1024)
def currents_in(text: str) -> frozenset[bool]:
    """True for direct current."""
    plain = words(text)
    # "Fast AC" is alternating current: how fast "fast" is differs between countries.
    named = _STATED_CURRENT.findall(plain) or _CURRENT.findall(plain)
    return frozenset(
        dc for name in named for dc in (True, False) if name in _CURRENT_NAMES["dc" if dc else "ac"]
    )


def names_a_plug(text: str) -> bool:
    return bool(_PLUG.search(_listed(fold(text[:400]))))


def plug_in(heading: str) -> tuple[str, str] | None:
    """The one plug that a heading names, and its other words."""
    found = _PLUG.findall(heading)
    return (found[0], _PLUG.sub(" ", heading)) if len(found) == 1 else None


def _listed(text: str) -> str:
    """Words, with a mark between a list's entries: `CCS, Type 2` is two plugs and `CCS (Type 2)` one."""
    return " | ".join(map(words, re.split("[,;/|、+]", text.replace("gb/t", "gbt"))))


def _plugs_in(text: str) -> list[tuple[str | None, bool | None]]:
    meanings = (_PLUG_NAMES[name].partition(" ") for name in _PLUG.findall(_listed(text)))
    return list(
        dict.fromkeys((plug or None, current == "dc" if current else None) for plug, _, current in meanings)
    )


def _groups(
    text: str, currents: set[bool], powers: tuple[float, ...], sides: dict[bool, Side]
) -> Iterator[PlugGroup]:
    plugs = _plugs_in(text)
    stated = currents_in(_PLUG.sub("", _listed(text)))
    if len(stated) == 1 == len(plugs):  # "Type 2 DC" overrules what the plug usually carries
        plugs = [(plugs[0][0], True in stated)]
    natural = {dc for _, dc in plugs}
    open_question = not plugs or None in natural
    present = (
        {dc for dc in natural if dc is not None}
        | set(sides)
        | (currents | stated if open_question else set())
    )
    if not present and not powers:
        yield from (PlugGroup(plug) for plug, _ in plugs)
    present = present or {kw > _USUAL_AC_KW for kw in powers}
    for dc in sorted(present):
        number, own_powers = sides.get(dc, (None, ()))
        # A site's one figure belongs to the side that can deliver it, never to both.
        shared = [kw for kw in powers if len(present) == 1 or (kw > _USUAL_AC_KW) == dc]
        fitting = [plug for plug, its in plugs if its in (dc, None)] or [None]
        ratings: list[float | None] = [*dict.fromkeys(own_powers or shared)] or [None]
        for plug in fitting:
            for kw in ratings:
                too_strong_for_ac = (kw or 0) > MOST_AC_KW and bool(plugs)
                yield PlugGroup(
                    plug, dc or too_strong_for_ac, kw, number if len(fitting) * len(ratings) == 1 else None
                )


def entries_of(plugs: str) -> list[str]:
    return _BRACED.findall(plugs) or re.split(r"[;|\n、+]|,(?!\d)", plugs)


def _itemised(part: str, current: str, powers: tuple[float, ...]) -> list[PlugGroup]:
    """One entry of a list such as `ccs2 dc 120kW x2; type2 22kW`."""
    own = tuple(kw for text in _POWER.findall(part) for kw in cells.kilowatts(text))
    groups = list(_groups(_POWER.sub("", part), set(currents_in(current)), own or powers, {})) or [
        PlugGroup()
    ]
    times = _TIMES.search(_PLUG.sub("", part))
    return (
        [groups[0]._replace(number=int(times[1] or times[2] or times[3]))]
        if times and len(groups) == 1
        else groups
    )


def _as_sold_in(zone: str, group: PlugGroup) -> str | None:
    region = region_in(zone)
    if group.plug == "tesla":
        return region.tesla_dc if group.dc else region.tesla_ac
    return region.ccs if group.plug == "ccs" else group.plug


@lru_cache(maxsize=4096)
def plug_groups(
    plugs: str = "",
    current: str = "",
    powers: tuple[float, ...] = (),
    number: int | None = None,
    fast: Side = (None, ()),
    slow: Side = (None, ()),
    zone: str = "Europe/Berlin",
) -> tuple[PlugGroup, ...]:
    """`fast` and `slow` come from columns of their own. `zone` tells what a bare "CCS" or "Tesla" is."""
    sides = {
        dc: side for dc, side in ((True, fast), (False, slow)) if side[0] or (side[1] and side[0] is None)
    }
    plain = fold(plugs)
    if _POWER.search(plain) or not (powers or sides):
        parts = entries_of(plain)
        alone = len(parts) == 1
        groups = [
            g for part in parts for g in _itemised(part, current if alone else "", powers if alone else ())
        ]
    else:
        groups = list(_groups(plain, set(currents_in(current)), powers, sides))
    return tuple(
        group._replace(plug=_as_sold_in(zone, group), number=group.number or number) for group in groups
    )


def for_a_socket(plug: str, written: str, powers: tuple[float, ...]) -> tuple[float, ...]:
    """A bare 1400 could be kilowatts, but not at a plug for alternating current."""
    if max(powers, default=0) < _LEAST_WATTS or _POWER.search(fold(written)):
        return powers
    is_alternating = {dc for _, dc in _plugs_in(fold(plug))} == {False}
    return tuple(kw / 1000 if kw >= _LEAST_WATTS and is_alternating else kw for kw in powers)
