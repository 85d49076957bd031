"""The table of kinds: what there is to search for, and how each is searched."""

from dataclasses import dataclass
from typing import Literal

from tools.schemas import MAX_RADIUS_M, ChargerArgs, RestaurantArgs
from tools.travel import METRES_IN_A_MILE, Mode

SearchKind = Literal["charger", "restaurant"]
Sort = Literal["distance", "rating", "price", "power", "soonest", "detour"]

PAGE_SIZE = 5

# What the buttons step through.
_RADII_M = (100, 300, 500, 1000, 2000, 3000, 5000, 10_000, 20_000)
_RADII_IN_MILES_M = tuple(round(miles * METRES_IN_A_MILE) for miles in (0.1, 0.3, 0.5, 1, 3, 5, 12))


@dataclass(frozen=True)
class Kind:
    tool: str
    arguments: type[ChargerArgs] | type[RestaurantArgs]
    default_radius_m: int
    max_radius_m: int
    sorts: tuple[Sort, ...]
    usual_mode: Mode  # of "within ten minutes"

    def radii_m(self, *, miles: bool) -> list[int]:
        return [
            radius for radius in (_RADII_IN_MILES_M if miles else _RADII_M) if radius <= self.max_radius_m
        ]


KINDS: dict[SearchKind, Kind] = {
    "charger": Kind(
        tool="charger.find",
        arguments=ChargerArgs,
        default_radius_m=3000,
        max_radius_m=MAX_RADIUS_M["charger"],
        sorts=("distance", "power", "price", "soonest", "detour"),
        usual_mode="drive",
    ),
    "restaurant": Kind(
        tool="restaurant.nearby",
        arguments=RestaurantArgs,
        default_radius_m=1000,
        max_radius_m=MAX_RADIUS_M["restaurant"],
        sorts=("distance", "rating", "price", "detour"),
        usual_mode="walk",
    ),
}
