"""T/CEC 102 stations, with their `ConnectorStatusInfos` where a feed has added them."""

from typing import Any

from data.formats.record import StallState, plugs_text, tally
from data.model import PlugGroup

_CONNECTORS = {"2": ("gbt", False), "3": ("gbt", False), "4": ("gbt", True), "1": (None, False)}
_STATES: dict[str, StallState] = {"1": "free", "2": "busy", "3": "busy", "4": "busy", "255": "broken"}
_STATION_STATES = {"1": "planned", "5": "closed", "6": "out of order"}
_OPEN_TO_ALL = {"1", "255", "None"}


def station(item: dict[str, Any]) -> dict[str, Any]:
    states = {str(s["ConnectorID"]): str(s.get("Status")) for s in item.get("ConnectorStatusInfos") or ()}
    groups, stalls = [], []
    for post in item.get("EquipmentInfos") or ():
        for connector in post.get("ConnectorInfos") or ():
            plug, dc = _CONNECTORS.get(str(connector.get("ConnectorType")), (None, None))
            groups.append(PlugGroup(plug, dc, float(connector.get("Power") or 0) or None, 1))
            stalls.append(
                (_STATES.get(states.get(str(connector.get("ConnectorID")), ""), "unknown"), bool(dc))
            )
    counts = tally(stalls)
    return counts | {
        "kind": "charger",
        "id": item["StationID"],
        "name": item.get("StationName"),
        "gcj02_lat": item.get("StationLat"),
        "gcj02_lng": item.get("StationLng"),
        "address": item.get("Address"),
        "phone": item.get("StationTel") or item.get("ServiceTel"),
        "hours": item.get("BusineHours") or ("24/7" if str(item.get("OpenAllDay")) == "1" else None),
        "parking_fee": item.get("ParkFee"),
        "free_parking": item.get("ParkFree"),
        "facilities": item.get("SupportFacility"),
        "tariff": item.get("ElectricityFee"),
        "service_fee": item.get("ServiceFee"),
        "plugs": plugs_text(groups),
        "access": None if str(item.get("StationType")) in _OPEN_TO_ALL else "private",
        "status": _STATION_STATES.get(str(item.get("StationStatus")), counts["status"]),
    }
