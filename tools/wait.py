"""How long a full site stays full, judged by its own past."""

from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple

from data.model import Key
from data.store.status import full_spells
from tools.context import Tools

FEWEST_SPELLS = 9  # with fewer, even the shortest and the longest bracket less than 80%


class Wait(NamedTuple):
    observations: int
    minutes: tuple[int, int] | None  # an 80% range; None with too few observations


def wait_range(spells: Sequence[float], waited: float) -> Wait:
    """Only the spells that lasted as long as this one already has say anything of its end."""
    remaining = sorted(seconds - waited for seconds in spells if seconds > waited)
    if len(remaining) < FEWEST_SPELLS:
        return Wait(len(remaining), None)
    # A new spell falls between the kth shortest and the kth longest of n with chance 1 - 2k / (n + 1).
    k = (len(remaining) + 1) // 10
    return Wait(len(remaining), (floor(remaining[k - 1] / 60), ceil(remaining[-k] / 60)))


async def wait_at(tools: Tools, key: Key) -> Wait:
    since, spells = await tools.store.read(full_spells, key)
    return wait_range(spells, 0 if since is None else tools.clock() - since)
