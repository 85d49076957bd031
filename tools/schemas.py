"""The tools' arguments and results. Each description states its unit and range, and errors quote it."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from data.features import features
from data.model import Plug, Vacancy
from data.sphere import Point
from data.store.criteria import Unusable
from tools.travel import Mode

MIN_RADIUS_M = 100
MAX_RADIUS_M = {"charger": 20_000, "restaurant": 5_000}
MAX_MINUTES = 240
MAX_WORDS = 12
MAX_SKIPPED = 50

ChargerType = Literal["快充", "慢充", "fast", "slow"]
Notice = Literal[
    "amap_missing", "amap_partial", "off_the_map", "roads_missing", "roads_partial", "some_off_road"
]
Word = Annotated[str, Field(max_length=100)]
Words = Word | Annotated[list[Word], Field(max_length=MAX_WORDS)]
_LAT = "WGS-84 latitude in degrees, -90 to 90"
_LNG = "WGS-84 longitude in degrees, -180 to 180"
_WORDS = f"text of up to 100 characters, or a list of up to {MAX_WORDS}"
_TYPE = "快充 or fast (direct current), 慢充 or slow"

_LOCAL_TIME = "YYYY-MM-DDTHH:MM in the place's local time"
_BY_ROAD = "null where no road map covers the way"


def _a_local_time(text: str) -> str:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo or "T" not in text or not 1970 <= moment.year < 9000:
        raise ValueError(text)
    return text


def _a_feature(name: str) -> str:
    if name not in features():
        raise ValueError(name)
    return name


LocalTime = Annotated[str, AfterValidator(_a_local_time)]
FeatureName = Annotated[str, AfterValidator(_a_feature)]


def _both_or_neither(lat: float | None, lng: float | None) -> None:
    if (lat is None) != (lng is None):
        raise ValueError("lat, lng: give both (degrees, -90 to 90 and -180 to 180) or neither")


def is_fast(type_: ChargerType | None) -> bool | None:
    return None if type_ is None else type_ in ("快充", "fast")


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)


class Result(BaseModel):
    model_config = ConfigDict(defer_build=True, json_schema_serialization_defaults_required=True)


class Charge(Arguments):
    """What is known of a car and its stay."""

    minutes: float | None = Field(None, ge=0, le=2880, description="time plugged in, in minutes, 0 to 2880")
    need_kwh: float | None = Field(None, ge=0, le=1000, description="energy wanted, in kWh, 0 to 1000")
    need_km: float | None = Field(
        None, gt=0, le=2000, description="range wanted on leaving, in km, up to 2000"
    )
    battery_kwh: float | None = Field(None, ge=1, le=1000, description="battery size, in kWh, 1 to 1000")
    soc_now: float | None = Field(None, ge=0, le=100, description="charge now, in percent, 0 to 100")
    soc_target: float | None = Field(None, ge=0, le=100, description="charge wanted, in percent, 0 to 100")
    car_max_kw: float | None = Field(
        None, ge=1, le=1500, description="the most the car takes, in kW, 1 to 1500"
    )
    car_max_ac_kw: float | None = Field(
        None, ge=1, le=44, description="the most the car takes at a slow post, in kW, 1 to 44"
    )
    kwh_per_100km: float = Field(16, ge=5, le=200, description="consumption, in kWh per 100 km, 5 to 200")

    @property
    def asks_something(self) -> bool:
        return (self.minutes, self.need_kwh, self.need_km, self.soc_target) != (None,) * 4


class EstimateArgs(Charge):
    power_kw: float | None = Field(None, ge=1, le=1500, description="the post's power, in kW, 1 to 1500")
    type: ChargerType | None = Field(None, description=_TYPE)

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.asks_something:
            raise ValueError("minutes: required (0 to 2880), unless need_kwh, need_km or soc_target is given")
        return self


Verdict = Literal["enough", "marginal", "short"]
NarrowingFact = Literal["soc_now", "battery_kwh", "car_max_ac_kw"]


class Estimate(Result):
    minutes: float | None = Field(description="minutes plugged in, as given")
    kwh: float | None = Field(
        description="kWh as power × time, capped by the car and the battery; an upper bound unless rough"
    )
    power_kw: float = Field(description="kW as used: the lower of the post's and the car's")
    rough: bool = Field(description="true where the post's power was assumed: 60 kW fast, 7 kW slow")
    likely_kwh: float | None = Field(description="kWh that a real session most likely delivers")
    low_kwh: float | None = Field(description="lower end of the 80% range, in kWh")
    high_kwh: float | None = Field(description="upper end of the 80% range, in kWh")
    knowledge: Literal["power_unknown", "post", "post_and_car"]
    need_kwh: float | None = Field(description="kWh needed, as given or worked out")
    enough: bool | None = Field(description="whether likely_kwh meets the need; null where none is known")
    verdict: Verdict | None = Field(description="marginal: the need is in the range")
    shortfall_kwh: float | None = Field(description="kWh by which likely_kwh misses the need")
    minutes_needed: int | None = Field(description="likely minutes to meet the need; null if it may not fit")
    minutes_low: int | None = Field(description="lower end of the 80% range, in minutes")
    minutes_high: int | None = Field(description="upper end of the 80% range, in minutes")
    missing: Literal["need_kwh", "battery_kwh", "soc_now", "soc_target"] | None = Field(
        description="the one fact to ask for next, where the need cannot be worked out"
    )
    narrowed_by: NarrowingFact | None = Field(
        None,
        description="the unknown argument that would narrow the range most; null if none would by a tenth",
    )


class Position(Arguments):
    lat: float = Field(ge=-90, le=90, description=_LAT)
    lng: float = Field(ge=-180, le=180, description=_LNG)


class PlaceId(Arguments):
    source: str = Field(max_length=1000, description="an item's source")
    id: str = Field(max_length=1000, description="an item's id")


class SearchArgs(Arguments):
    keyword: Words | None = Field(
        None, description=f"in the name, cuisine or operator (any of them): {_WORDS}"
    )
    exclude: Words | None = Field(None, description=f"words that rule a place out: {_WORDS}")
    open_now: bool = Field(False, description="true or false: only places known to be open")
    open_at: LocalTime | None = Field(None, description=f"only places known to be open at {_LOCAL_TIME}")
    features: dict[FeatureName, bool] = Field(
        {},
        description="an object of name to true (known to have it) or false (not known to); "
        f"the names are {', '.join(features())}",
    )
    to: Position | None = Field(
        None, description="an object of lat and lng in WGS-84 degrees: only places on the way there"
    )
    mode: Mode | None = Field(None, description="walk, cycle or drive, for max_minutes and an item's minutes")
    max_minutes: float | None = Field(
        None, ge=1, le=MAX_MINUTES, description="travel time in minutes, 1 to 240: by road where a map has it"
    )
    max_meter: float | None = Field(
        None, ge=0, description="in metres, 0 or more: how far a car's range reaches, whatever the radius"
    )
    skip: list[PlaceId] = Field(
        [], max_length=MAX_SKIPPED, description=f"up to {MAX_SKIPPED} objects of source and id to leave out"
    )
    unusable: Unusable = Field(
        "in_order", description="for places closed or out of order: in_order, last or closed_left_out"
    )
    unknown: bool = Field(
        False, description="true or false: list instead the places that a filter cannot judge"
    )
    limit: int = Field(20, ge=1, le=200, description="items to return, 1 to 200")
    offset: int = Field(0, ge=0, le=10_000_000, description="items to skip, 0 to 10000000")

    @model_validator(mode="after")
    def _has_a_way_to_leave(self) -> Self:
        if self.to is None and getattr(self, "sort", None) == "detour":
            raise ValueError("sort: detour needs to")
        return self


class ChargerArgs(SearchArgs):
    lat: float | None = Field(None, ge=-90, le=90, description=_LAT)
    lng: float | None = Field(None, ge=-180, le=180, description=_LNG)
    radius: float | None = Field(
        None,
        ge=MIN_RADIUS_M,
        le=MAX_RADIUS_M["charger"],
        description="in metres, 100 to 20000; no cap when omitted",
    )
    type: ChargerType | None = Field(None, description=_TYPE)
    free_only: bool = Field(
        False, description="true or false: only sites with a fresh count of vacant stalls"
    )
    min_power_kw: float | None = Field(None, ge=0, le=1500, description="in kW, 0 to 1500")
    plug: Plug | None = Field(None, description="gbt, ccs1, ccs2, chademo, type1, type2 or nacs")
    fits: list[Plug] = Field(
        [], description="a list of the plugs that a car takes; unknown plugs are let through"
    )
    price_max: float | None = Field(
        None, ge=0, description="price per kWh in the place's currency, 0 or more"
    )
    food_within: int | None = Field(
        None, ge=50, le=1000, description="a restaurant within metres, 50 to 1000"
    )
    charge: Charge | None = Field(
        None, description="an object of charge.estimate's facts, to estimate each site"
    )
    budget: float | None = Field(
        None, gt=0, le=1e9, description="money for one charge in the place's currency, above 0"
    )
    price_at: LocalTime | None = Field(None, description=f"prices as at {_LOCAL_TIME}, and not as now")
    by_site: bool = Field(False, description="true or false: give the posts of one site as one item")
    sort: Literal["distance", "power", "price", "soonest", "time", "detour"] = Field(
        "distance", description="distance, power, price, soonest (driving plus charging), time or detour"
    )

    @model_validator(mode="after")
    def _positioned(self) -> Self:
        _both_or_neither(self.lat, self.lng)
        if self.lat is None and self.radius is not None:
            raise ValueError("radius: metres (100 to 20000) from a position, so it needs lat and lng")
        if self.lat is None and self.sort in ("soonest", "time"):
            raise ValueError(f"sort: {self.sort} needs lat and lng")
        for name in ("to", "max_minutes", "max_meter"):
            if self.lat is None and getattr(self, name) is not None:
                raise ValueError(f"{name}: is from a position, so it needs lat and lng")
        return self


class RestaurantArgs(SearchArgs):
    lat: float = Field(ge=-90, le=90, description=_LAT)
    lng: float = Field(ge=-180, le=180, description=_LNG)
    radius: float = Field(
        1000, ge=MIN_RADIUS_M, le=MAX_RADIUS_M["restaurant"], description="in metres, 100 to 5000"
    )
    min_rating: float | None = Field(None, ge=0, le=5, description="in stars, 0 to 5")
    price_min: float | None = Field(None, ge=0, description="per person in the place's currency, 0 or more")
    price_max: float | None = Field(None, ge=0, description="per person in the place's currency, 0 or more")
    sort: Literal["distance", "rating", "price", "time", "detour"] = Field(
        "distance", description="distance, rating, price, time or detour"
    )


class LocateArgs(Arguments):
    name: str = Field(
        min_length=1, max_length=100, pattern=r"\S", description="a place's name, of 1 to 100 characters"
    )
    lat: float | None = Field(None, ge=-90, le=90, description=f"to prefer places near: {_LAT}")
    lng: float | None = Field(None, ge=-180, le=180, description=f"to prefer places near: {_LNG}")
    language: Literal["zh-Hans", "zh-Hant", "en"] | None = Field(
        None, description="for a geocoder's names: zh-Hans, zh-Hant or en"
    )

    @model_validator(mode="after")
    def _positioned(self) -> Self:
        _both_or_neither(self.lat, self.lng)
        return self


class Contribution(Result):
    source: str
    id: str
    fields: list[str] = Field(description="those that it gave, or added to")
    attribution: str | None


class Item(Result):
    id: str = Field(description="unique within its source")
    source: str
    name: str | None
    lat: float = Field(description="WGS-84 degrees")
    lng: float = Field(description="WGS-84 degrees")
    meter: int | None = Field(description="whole metres on the sphere; null without a position")
    address: str | None
    phone: str | None
    hours: str | None
    open: bool | None
    time_zone: str
    price: float | None = Field(description="per person; at a charger, per kWh now, with any service fee")
    currency: str | None
    attribution: str | None
    updated_at: datetime | None = Field(description="when the source was last imported or synced")
    town: str | None = None
    website: str | None = None
    parking_fee: str | None = Field(None, description="as the source words it")
    features: dict[str, bool] = Field({}, description="those known to be there, or known not to be")
    detour_meter: int | None = Field(None, description="with `to`: metres added, in straight lines")
    minutes: int | None = Field(None, description=f"minutes by road; {_BY_ROAD}")
    mode: Mode | None = Field(None, description=f"of minutes and road_meter; {_BY_ROAD}")
    road_meter: int | None = Field(None, description=f"metres by road; {_BY_ROAD}")
    detour_minutes: int | None = Field(None, description=f"minutes added by road; {_BY_ROAD}")
    merged_from: list[Contribution] = Field([], description="other sources' records that filled its gaps")

    @property
    def position(self) -> Point:
        return Point(self.lat, self.lng)


class Restaurant(Item):
    cuisine: str | None
    rating: float | None = Field(description="stars, 0 to 5")
    price_level: float | None = Field(None, description="1 to 4, as in $ to $$$$")


class Plugs(Result):
    plug: str | None
    type: Literal["快充", "慢充"] | None
    power_kw: float | None
    count: int | None


class Rate(Result):
    minute: int = Field(description="of the local day, from which it holds until the next rate")
    price: float = Field(description="per kWh, with the service fee")
    service_fee: float | None = Field(description="per kWh")


class Bought(Result):
    kwh: float
    km: int = Field(description="range that it adds, at kwh_per_100km")
    fills_battery: bool = Field(description="true where the battery is full before the budget is spent")


class Charger(Item):
    type: Literal["快充", "慢充"] | None = Field(description="of the best plug group that matches the search")
    power_kw: float | None = Field(description="kW of that plug group")
    stalls: int | None
    free: int | None = Field(description="vacant stalls; null where unknown or stale")
    status_at: datetime | None = Field(description="when the status was observed")
    vacancy: Vacancy
    live: bool = Field(description="whether a live source keeps the status fresh")
    operator: str | None
    tariff: str | None = Field(description="the source's words, where the price is not one figure per kWh")
    plugs: list[Plugs]
    estimate: Estimate | None
    rates: list[Rate] = Field([], description="the price through the day; empty where it is unknown")
    cost: float | None = Field(None, description="of the estimated charge, across the rates that it meets")
    bought: Bought | None = Field(None, description="what the budget buys")
    offline: int | None = Field(None, description="stalls whose state is unknown, and which free leaves out")
    other_fees: str | None = Field(
        None, description="in words: fees by time or by visit, which cost leaves out"
    )


class Page(Result):
    total: int | None = Field(description="every match; null where no radius bounds a large store")
    notices: list[Notice] = Field(description="what the answer lacks")
    by_road: bool = Field(False, description="false where times, detours and ranges are by straight line")


class Chargers(Page):
    items: list[Charger]


class Restaurants(Page):
    items: list[Restaurant]


class Location(Result):
    name: str | None
    lat: float = Field(description="WGS-84 degrees")
    lng: float = Field(description="WGS-84 degrees")
    meter: int | None = Field(description="whole metres on the sphere; null without a position")
    address: str | None
    town: str | None
    source: str
    attribution: str | None
    too_wide: bool = Field(
        description="true for a city or a region, whose middle is no spot to search around"
    )


class Locations(Result):
    total: int = Field(description="the items; more than one means that the name is ambiguous")
    notices: list[Literal["service_missing"]] = Field(
        description="a service did not answer, so the place may exist"
    )
    items: list[Location]
