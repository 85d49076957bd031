"""OCPI locations. One EVSE is one stall, whatever its connectors."""

from datetime import UTC, datetime
from math import sqrt
from typing import Any

from data.formats.record import StallState, features_text, plugs_text, tally
from data.model import PlugGroup

_STANDARDS = {
    "CHADEMO": ("chademo", True),
    "GBT_AC": ("gbt", False),
    "GBT_DC": ("gbt", True),
    "IEC_62196_T1": ("type1", None),
    "IEC_62196_T1_COMBO": ("ccs1", True),
    "IEC_62196_T2": ("type2", None),
    "IEC_62196_T2_COMBO": ("ccs2", True),
    "TESLA_S": ("nacs", None),
    "SAE_J3400": ("nacs", None),
}
_STATES: dict[str, StallState] = {
    "AVAILABLE": "free",
    "BLOCKED": "busy",
    "CHARGING": "busy",
    "RESERVED": "busy",
    "INOPERATIVE": "broken",
    "OUTOFORDER": "broken",
}
_IS_UNDERGROUND = {"UNDERGROUND_GARAGE": True} | dict.fromkeys(
    ("ALONG_MOTORWAY", "PARKING_LOT", "ON_DRIVEWAY", "ON_STREET"), False
)
_FACILITIES = {"WIFI": "wifi", "PARKING_LOT": "parking"}
_CARD_READERS = {"CREDIT_CARD_PAYABLE", "DEBIT_CARD_PAYABLE", "CHIP_CARD_SUPPORT", "CONTACTLESS_CARD_SUPPORT"}
_WEEK = ["", "Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"]


def _kilowatts(connector: dict[str, Any], dc: bool) -> float | None:
    if power := float(connector.get("max_electric_power") or 0):
        return power / 1000 if power >= 1000 else power  # watts by the spec; some feeds give kW
    volts = float(connector.get("max_voltage") or connector.get("voltage") or 0)
    amps = float(connector.get("max_amperage") or connector.get("amperage") or 0)
    phases = 1.0
    if not dc and connector.get("power_type") == "AC_3_PHASE":
        phases = sqrt(3) if volts > 300 else 3  # the spec means line to neutral; many give line to line
    return round(volts * amps * phases / 1000, 1) or None if volts >= 100 else None


def _group(connector: dict[str, Any]) -> PlugGroup:
    plug, dc = _STANDARDS.get(connector.get("standard") or "", (None, None))
    if dc is None:
        dc = connector.get("power_type") == "DC"
    return PlugGroup(plug, dc, _kilowatts(connector, dc), 1)


def _hours(times: dict[str, Any]) -> str:
    days: dict[str, list[str]] = {}
    for period in times.get("regular_hours") or ():
        days.setdefault(_WEEK[period["weekday"]], []).append(
            f"{period['period_begin']}-{period['period_end']}"
        )
    listed = "; ".join(f"{day} {','.join(periods)}" for day, periods in days.items())
    return "24/7" if times.get("twentyfourseven") else listed


def _utc(stamp: str) -> datetime:
    moment = datetime.fromisoformat(stamp)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _features(item: dict[str, Any], evses: list[dict[str, Any]]) -> str:
    """A facility that is not listed is unknown. Version 2.1.1 has `type` for `parking_type`."""
    listed = item.get("facilities") or ()
    takes_cards = any(_CARD_READERS.intersection(evse.get("capabilities") or ()) for evse in evses)
    return features_text(
        {
            "underground": _IS_UNDERGROUND.get(item.get("parking_type") or item.get("type") or ""),
            "cards": takes_cards or None,
            **{name: True for facility, name in _FACILITIES.items() if facility in listed},
        }
    )


def location(item: dict[str, Any]) -> dict[str, Any]:
    listed = item.get("evses") or []
    evses = [evse for evse in listed if evse.get("status") not in ("REMOVED", "PLANNED")]
    groups = [[_group(connector) for connector in evse.get("connectors") or ()] for evse in evses]
    stalls = [
        (_STATES.get(evse.get("status"), "unknown"), any(group.dc for group in plugs))
        for evse, plugs in zip(evses, groups, strict=True)
    ]
    party = [item.get("country_code"), item.get("party_id")]
    stamps = [_utc(part["last_updated"]) for part in (item, *listed) if part.get("last_updated")]
    position = item.get("coordinates") or {}
    columns = {
        "kind": "charger",
        "id": "/".join(map(str, [*party, item["id"]])) if all(party) else item["id"],
        "name": item.get("name"),
        "lat": position.get("latitude"),
        "lng": position.get("longitude"),
        "datum": "wgs84",
        "address": ", ".join(part.strip() for part in (item.get("address"), item.get("city")) if part),
        "operator": (item.get("operator") or {}).get("name"),
        "town": item.get("city"),
        "website": (item.get("operator") or {}).get("website"),
        "features": _features(item, evses),
        "hours": _hours(item.get("opening_times") or {}),
        "plugs": plugs_text(group for plugs in groups for group in plugs),
        "status_at": max(stamps, default=None),
        "access": "private" if item.get("publish") is False else None,
    } | tally(stalls)
    if listed and not evses:
        columns["status"] = "planned" if any(evse["status"] == "PLANNED" for evse in listed) else "closed"
    return columns
