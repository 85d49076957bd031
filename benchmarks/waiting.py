"""How often the wait range holds, on a simulated queue whose truth is known.

python -m benchmarks.waiting
"""

import heapq
import random
import tempfile
from bisect import bisect_right
from pathlib import Path

from data.model import Place, Status
from data.store import status
from data.store.database import transaction
from data.store.rows import add_places
from tools import Tools
from tools.wait import wait_range

POLL_S = 60
KEY = ("simulation", "1")


def occupancy(stalls: int, load: float, days: int, dice: random.Random) -> list[tuple[float, int]]:
    """The times at which the count of free stalls changes. Cars come at random, and queue up to two deep."""
    events, present, changes = [(0.0, 1)], 0, []
    while events[0][0] < (days + 1) * 86_400:
        now, change = heapq.heappop(events)
        if change == 1:
            heapq.heappush(events, (now + dice.expovariate(load * stalls / 2100), 1))
            if present >= stalls + 2:
                continue
        present += change
        if (change == 1 and present <= stalls) or (change == -1 and present >= stalls):
            heapq.heappush(events, (now + dice.lognormvariate(7.55, 0.45), -1))  # about 35 minutes
        changes.append((now, max(0, stalls - present)))
    return changes


def simulate(folder: Path, stalls: int, load: float, days: int, seed: int) -> tuple[int, float]:
    """Polls go through the real store. Gives the ranges quoted, and the share that held."""
    changes = occupancy(stalls, load, days, random.Random(seed))
    times, frees = [at for at, _ in changes], [at for at, free in changes if free]
    held = []
    with Tools.open(folder) as tools, tools.store.connection() as db, transaction(db):
        add_places(db, KEY[0], [Place("charger", KEY[1], 30, 120, "UTC")])
        for now in range(0, days * 86_400, POLL_S):
            free = changes[bisect_right(times, now) - 1][1]
            status.observe(db, KEY, Status(free), now, live=True, current=True)
            if not free and now % 600 == 0:
                since, spells = status.full_spells(db, KEY)
                if minutes := wait_range(spells, now - since).minutes:
                    held.append(minutes[0] <= (frees[bisect_right(frees, now)] - now) / 60 <= minutes[1])
    return len(held), sum(held) / len(held)


if __name__ == "__main__":
    print("| stalls | load | ranges quoted | held |\n|---|---|---|---|")
    for stalls, load in ((2, 0.6), (4, 0.8), (8, 0.9)):
        with tempfile.TemporaryDirectory() as scratch:
            count, share = simulate(Path(scratch), stalls, load, 28, seed=stalls)
        print(f"| {stalls} | {load:.0%} | {count:,} | {share:.0%} |")
