"""Travel time from straight-line distance. There is no routing, and replies say so."""

from math import ceil
from typing import Literal

Mode = Literal["walk", "cycle", "drive"]
METRES_IN_A_MILE = 1609
METRES_PER_MINUTE: dict[Mode, int] = {"walk": 80, "cycle": 200, "drive": 300}


def minutes(metres: float, mode: Mode) -> int:
    return max(1, ceil(metres / METRES_PER_MINUTE[mode]))
