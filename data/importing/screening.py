"""What a record is, and whether a driver or diner may be sent there."""

from functools import lru_cache
from typing import cast

from data.importing import vocabulary
from data.importing.columns import Layout
from data.importing.equipment import currents_in
from data.model import Kind
from data.text import fold, words

_KINDS = vocabulary.meanings("kinds")
_KIND_WORD = vocabulary.any_of(word for word, kind in _KINDS.items() if kind != "landmark" and word != "bar")
_STATES = vocabulary.meanings("states")
_PRIVATE = vocabulary.meanings("access")
_NOT_FOR_CARS, _DESPITE = map(vocabulary.any_of, vocabulary.lists("not_for_cars").values())
_CHARGER_FIELDS = {"power", "plugs", "fast_stalls", "slow_stalls", "fast_power", "slow_power", "fuel"}
_SMALL_VEHICLES = ("scooter", "bicycle", "motorcycle", "moped", "mobile_phones")
LANDMARK_TAGS = (
    "place",
    "tourism",
    "railway",
    "leisure",
    "historic",
    "natural",
    "aeroway",
    "shop",
    "amenity",
)
_NOT_LANDMARKS = {"fuel", "parking", "bench", "toilets", "atm", "bicycle_parking", "vending_machine"}


@lru_cache(maxsize=1024)
def kind_hinted(text: str) -> Kind | None:
    hinted = {_KINDS[word] for word in _KIND_WORD.findall(fold(text))}
    return cast(Kind, hinted.pop()) if len(hinted) == 1 else None


def kind_stated(fields: dict[str, str], tags: dict[str, str]) -> Kind | None:
    stated = fields.get("kind") or tags.get("amenity")
    return cast(Kind | None, _KINDS.get(fold(stated))) if stated else None


def is_landmark(fields: dict[str, str], tags: dict[str, str]) -> bool:
    return "name" in fields and any(tags.get(tag) not in (None, *_NOT_LANDMARKS) for tag in LANDMARK_TAGS)


@lru_cache(maxsize=4096)
def kind_from_columns(layout: Layout, type_: str, category: str) -> Kind | None:
    if layout.plug_columns or not _CHARGER_FIELDS.isdisjoint(layout.best):
        return "charger"
    headings = f"{layout.best.get('name')} {layout.best.get('category')}"
    if hinted := kind_hinted(headings) or kind_hinted(f"{type_} {category}"):
        return hinted
    if currents_in(type_) or ("category" not in layout.best and layout.best.keys() & {"stalls", "free"}):
        return "charger"
    return "restaurant" if layout.best.keys() & {"category", "rating", "price"} else None


@lru_cache(maxsize=1024)
def state_of(text: str) -> str | None:
    return _STATES.get(fold(text))


def _not_for_cars(fields: dict[str, str], tags: dict[str, str], has_car_plug: bool) -> bool:
    if tags.get("motorcar") == "no" or tags.get("charging_station:battery_swapping") == "only":
        return True
    if tags.get("motorcar") in ("yes", "designated") or has_car_plug:
        return False
    if "charging" in tags or any(tags.get(tag, "no") != "no" for tag in _SMALL_VEHICLES):
        return True
    names = words(
        " ".join([fields.get(f, "") for f in ("name", "operator", "aliases")] + [tags.get("brand", "")])
    )
    return fold(fields.get("plugs", "")) == "usb" or bool(
        _NOT_FOR_CARS.search(names) and not _DESPITE.search(names)
    )


def reason_withheld(
    kind: Kind, fields: dict[str, str], tags: dict[str, str], has_car_plug: bool
) -> str | None:
    if "fuel" in fields and not fold(fields["fuel"]).startswith(("elec", "电", "ev")):
        return "other_fuel"
    if "access" in fields and fold(fields["access"]).split(" - ")[0] in _PRIVATE:
        return "private"
    if "status" in fields and (state := state_of(fields["status"])) in ("planned", "closed"):
        return state
    if tags.get("construction", "no") != "no":
        return "planned"
    if tags.get("disused") == "yes":
        return "closed"
    return "not_for_cars" if kind == "charger" and _not_for_cars(fields, tags, has_car_plug) else None
