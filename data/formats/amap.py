"""Amap's points of interest. A missing value is `[]`, which reads as an empty cell."""

from typing import Any

CREDIT = "高德地图"
_KINDS = {"05": "restaurant", "0111": "charger"}


def poi(item: dict[str, Any]) -> dict[str, Any]:
    code, extra = str(item.get("typecode")), item.get("biz_ext") or {}
    kind = next((kind for prefix, kind in _KINDS.items() if code.startswith(prefix)), "landmark")
    return {
        "kind": kind,
        "id": item["id"],
        "name": item.get("name"),
        "gcj02_lnglat": item.get("location"),
        "address": item.get("address"),
        "phone": item.get("tel"),
        "category": item.get("type"),
        "rating": extra.get("rating"),
        "price": extra.get("cost") if kind == "restaurant" else None,
        "hours": extra.get("open_time"),
        "credit": CREDIT,
    }
