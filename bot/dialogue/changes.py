"""The one way in which a search changes: a Patch applied to a Query."""

from typing import Any, NamedTuple

from bot.dialogue.state import Query
from bot.language.patch import CHARGER_SLOTS, RESTAURANT_SLOTS, Patch
from tools.schemas import MAX_RADIUS_M, MAX_WORDS, MIN_RADIUS_M

RADII_M = (100, 300, 500, 1000, 2000, 3000, 5000, 10_000, 20_000)
POWERS_KW = (60, 120, 180, 250, 350)
CHEAPER = 0.75
SORTS = {"charger": ("distance", "power", "price", "soonest"), "restaurant": ("distance", "rating", "price")}
RANGES = {
    "charge_minutes": (1, 2880),
    "need_kwh": (0, 1000),
    "need_km": (1, 2000),
    "battery_kwh": (1, 1000),
    "car_max_kw": (1, 1500),
    "min_power_kw": (0, 1500),
    "soc_now": (0, 100),
    "soc_target": (0, 100),
}
_NEEDS = ("need_kwh", "need_km", "soc_target")


class Note(NamedTuple):
    """Something that the reply must say about how the question was taken."""

    key: str
    values: dict[str, Any]


def _stepped(query: Query, patch: Patch, before: Query) -> dict[str, Any]:
    """A relative wish first changes the order; said again, it tightens the filter."""
    if patch.step == "farther" and "radius_m" not in patch.slots:
        return {"radius_m": query.radius * 2}
    if patch.step == "farthest":
        return {"radius_m": MAX_RADIUS_M[query.kind or "restaurant"]}
    if patch.step == "nearer" and before.kind and before.sort == "distance" and "radius_m" not in patch.slots:
        return {"radius_m": query.radius // 2}
    if (
        patch.step == "cheaper"
        and before.sort == "price"
        and before.price_max
        and "price_max" not in patch.slots
    ):
        return {"price_max": round(before.price_max * CHEAPER, 2), "price_min": None}
    if patch.step == "faster" and query.kind == "restaurant":
        return {"sort": "distance"}
    if patch.step == "faster" and before.charger_type != "fast":
        return {"charger_type": "fast"}
    if patch.step == "faster" and "min_power_kw" not in patch.slots:
        return {
            "min_power_kw": next((kw for kw in POWERS_KW if kw > (query.min_power_kw or 60)), POWERS_KW[-1])
        }
    return {}


def in_range(slots: dict[str, Any], notes: list[Note]) -> dict[str, Any]:
    kept = {}
    for slot, value in slots.items():
        low, high = RANGES.get(slot, (None, None))
        if low is None or value is None or low <= value <= high:
            kept[slot] = value
        else:
            notes.append(Note("out_of_range", {"slot": slot, "value": value, "low": low, "high": high}))
    return kept


def _starting_point(current: Query | None, patch: Patch) -> Query:
    if current is None:
        return Query()
    if current.kind is None:
        return current
    kind = patch.slots.get("kind", current.kind)
    if patch.fresh:
        return Query()
    if kind != current.kind:  # the place stays; the other kind's filters do not
        return Query() if current.eat_within else Query(near=current.near, centre=current.centre)
    return current


def _word_lists(before: Query, slots: dict[str, Any]) -> dict[str, Any]:
    """Wants are replaced and exclusions add up; a word is never on both lists."""
    wants, newly_excluded = slots.get("wants", before.wants) or [], slots.get("exclude") or []
    still_excluded = [] if slots.get("exclude", True) is None else before.exclude or []
    excluded = [
        word for word in still_excluded if word not in wants and word not in newly_excluded
    ] + newly_excluded
    return {
        "wants": [w for w in wants if w not in newly_excluded] or None,
        "exclude": excluded[-MAX_WORDS:] or None,
    }


def apply(current: Query | None, patch: Patch, notes: list[Note]) -> Query:
    before = _starting_point(current, patch)
    slots: dict[str, Any] = dict.fromkeys(patch.clear) | in_range(patch.slots, notes)
    kind = slots.get("kind") or before.kind or ("charger" if slots.keys() & CHARGER_SLOTS else None)
    foreign = {"charger": RESTAURANT_SLOTS, "restaurant": CHARGER_SLOTS}.get(kind or "", frozenset())
    for slot in [slot for slot in slots if slot in foreign or slot not in Query.model_fields]:
        if slots.pop(slot) is not None and slot in foreign:
            notes.append(Note("not_for_kind", {"slot": slot}))
    if kind and slots.get("sort", before.sort) not in SORTS[kind]:
        notes.append(Note("no_such_order", {"order": slots.pop("sort", before.sort)}))
        before = before.changed(sort=before.sort if before.sort in SORTS[kind] else "distance")
    if any(slots.get(need) is not None for need in _NEEDS):
        slots = dict.fromkeys(_NEEDS) | slots
    if slots.get("price_max") is not None and (before.price_min or 0) >= slots["price_max"]:
        slots.setdefault("price_min", None)
    if slots.get("price_min") and before.price_max is not None and slots["price_min"] >= before.price_max:
        slots.setdefault("price_max", None)
    if "near" in slots:
        slots |= {"centre": None, "eat_within": None}
    if patch.context == "low_battery":
        slots = {"free_only": True, "sort": "distance", "context": patch.context} | slots
    elif patch.context and "sort" not in slots:
        slots |= {"sort": "distance", "context": patch.context}
    elif slots.get("sort", "distance") != "distance" or slots.get("free_only", True) is None:
        slots["context"] = None
    query = before.changed(
        **{"offset": 0, "unknown": False} | slots | _word_lists(before, slots) | {"kind": kind}
    )
    query = query.changed(**_stepped(query, patch, before))
    if kind and query.radius_m is not None:
        allowed = min(max(query.radius_m, MIN_RADIUS_M), MAX_RADIUS_M[kind])
        if allowed != query.radius_m:
            notes.append(Note("clamped", {"asked": query.radius_m, "used": allowed}))
            query = query.changed(radius_m=allowed)
    return query
