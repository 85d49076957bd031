"""What is remembered between turns. These models are the JSON in `users.db`: add fields, never rename one."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from data.model import Key, Plug
from data.sphere import Point

SearchKind = Literal["charger", "restaurant"]
DEFAULT_RADIUS_M = {"charger": 3000, "restaurant": 1000}
_NOT_SLOTS = {"centre", "offset", "unknown", "context", "wants_verdict"}


class Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class Spot(Stored):
    lat: float
    lng: float
    name: str | None = None
    at: float | None = None  # when the person was there; None for a place that is only named
    pin: bool = False
    transient: bool = False  # from a service whose answers may not be stored

    @property
    def point(self) -> Point:
        return Point(self.lat, self.lng)


class Query(Stored):
    model_config = ConfigDict(frozen=True)

    kind: SearchKind | None = None
    radius_m: int | None = None
    near: str | None = None
    sort: str = "distance"
    open_now: bool | None = None
    charger_type: Literal["fast", "slow"] | None = None
    free_only: bool | None = None
    min_power_kw: float | None = None
    plug: Plug | None = None
    near_food: bool | None = None
    any_plug: bool | None = None  # also the plugs that the remembered car does not take
    charge_minutes: float | None = None
    need_kwh: float | None = None
    need_km: float | None = None
    battery_kwh: float | None = None
    soc_now: float | None = None
    soc_target: float | None = None
    wants: list[str] | None = None
    exclude: list[str] | None = None
    min_rating: float | None = None
    price_min: float | None = None
    price_max: float | None = None
    eat_within: int | None = None  # minutes of a charge to eat in
    centre: Spot | None = None
    offset: int = 0
    unknown: bool = False
    context: str | None = None
    wants_verdict: bool = False

    @property
    def radius(self) -> int:
        return self.radius_m or DEFAULT_RADIUS_M[self.kind or "restaurant"]

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def slots(self) -> dict[str, Any]:
        stated = {name: value for name, value in self if value is not None and name not in _NOT_SLOTS}
        return stated | {"radius_m": self.radius} if self.kind else stated

    def storable(self) -> Self:
        return self.changed(centre=None) if self.centre and self.centre.transient else self


class Car(Stored):
    model: str | None = None
    battery_kwh: float | None = None
    dc_kw: float | None = None
    ac_kw: float | None = None
    plug: Plug | None = None


class Profile(Stored):
    """Kept until /forget."""

    language: str | None = None
    car: Car | None = None
    places: dict[str, Spot] = {}


class Session(Stored):
    """One person in one chat; it expires."""

    position: Spot | None = None
    query: Query | None = None
    shown: list[Key] = []
    chosen: Key | None = None
    awaiting: str | None = None  # "location", or the slot that was asked for
    soc: tuple[float, float] | None = None  # percent, and when it was said
    asked_cuisine: bool = False


class Card(Stored):
    """The buttons of one reply. A button carries only the card's id and its own number."""

    query: Query | None = None
    actions: list[tuple[str, Any]] = []
