"""Travel time from straight-line distance. There is no routing, and replies say so."""

from math import ceil

METRES_PER_MINUTE = {"walk": 80, "cycle": 200, "drive": 300}


def minutes(metres: float, mode: str) -> int:
    return max(1, ceil(metres / METRES_PER_MINUTE[mode]))
