"""The table of kinds: what there is to search for, and how each is searched."""

from dataclasses import dataclass
from typing import Literal

from tools.schemas import MAX_RADIUS_M, ChargerArgs, RestaurantArgs
from tools.travel import Mode

SearchKind = Literal["charger", "restaurant"]
Sort = Literal["distance", "rating", "price", "power", "soonest"]

RADII_M = (100, 300, 500, 1000, 2000, 3000, 5000, 10_000, 20_000)  # what the buttons step through


@dataclass(frozen=True)
class Kind:
    tool: str
    arguments: type[ChargerArgs] | type[RestaurantArgs]
    default_radius_m: int
    max_radius_m: int
    sorts: tuple[Sort, ...]
    usual_mode: Mode  # of "within ten minutes"

    @property
    def radii_m(self) -> list[int]:
        return [radius for radius in RADII_M if radius <= self.max_radius_m]


KINDS: dict[SearchKind, Kind] = {
    "charger": Kind(
        tool="charger.find",
        arguments=ChargerArgs,
        default_radius_m=3000,
        max_radius_m=MAX_RADIUS_M["charger"],
        sorts=("distance", "power", "price", "soonest"),
        usual_mode="drive",
    ),
    "restaurant": Kind(
        tool="restaurant.nearby",
        arguments=RestaurantArgs,
        default_radius_m=1000,
        max_radius_m=MAX_RADIUS_M["restaurant"],
        sorts=("distance", "rating", "price"),
        usual_mode="walk",
    ),
}
