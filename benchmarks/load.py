"""1,000 people at once: `nearby serve` beside a bare echo bot, against the loopback Bot API. Linux only.

python -m benchmarks.load [DATA_DIR]    DATA_DIR is the `large` store that `benchmarks.search --keep` leaves
"""

import asyncio
import random
import re
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.country import CITIES, write_country
from benchmarks.measure import run
from tests.doubles.bot_api import BotApi, Person
from tests.doubles.process import NEARBY, Served
from tests.doubles.server import serving

PEOPLE = 1000
WAVES = 5


async def converse(person: Person, checked: bool) -> None:
    """Three updates sent without waiting. The radius is this person's own, and must come back, in order."""
    dice = random.Random(person.chat)
    city, radius = dice.choice(CITIES), 100 + person.chat % 899
    position = {"latitude": city.lat + dice.gauss(0, 0.03), "longitude": city.lng + dice.gauss(0, 0.03)}
    person.send(location=position)
    person.send(f"{radius}米内有什么吃的")
    person.send("便宜点")
    texts = [(await person.hear(300)).text for _ in range(3)]
    if checked and not (
        "收到位置" in texts[0]
        and f"{radius} 米内 · 按距离" in texts[1]
        and f"{radius} 米内 · 按价格" in texts[2]
    ):
        raise RuntimeError(f"a wrong or misordered answer: {texts}")


async def wave(api: BotApi, number: int, checked: bool) -> float:
    started = time.perf_counter()
    crowd = [Person(api, 10 + number * PEOPLE + n) for n in range(PEOPLE)]
    await asyncio.gather(*(converse(person, checked) for person in crowd))
    rate = 3 * PEOPLE / (time.perf_counter() - started)
    await asyncio.gather(*(person.say("地图") for person in crowd[:5]))  # for the memory that a picture takes
    if number >= WAVES - 1:  # and for that of the libraries which mend a typo
        await asyncio.gather(crowd[0].say("寿思"), crowd[1].say("vegan resturant"))
    return rate


def resident_mb(pid: int) -> int:
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


async def measure(folder: Path, name: str, waves: int, **how: object) -> None:
    api = BotApi()
    async with serving(api.handle) as api.url:
        served = Served(api, folder)
        await served.start(**how)
        try:
            results = [
                (await wave(api, n, "command" not in how), resident_mb(served.process.pid))
                for n in range(waves)
            ]
        finally:
            await served.stop()
    rates, sizes = zip(*results, strict=True)
    print(f"| {name} | {sorted(rates)[len(rates) // 2]:.0f} | {', '.join(map(str, sizes))} |", flush=True)


async def main(folder: Path) -> None:
    if not (folder / "places.db").exists():
        write_country(folder.parent / "country.csv", 1_000_000)
        run([NEARBY, "import", folder.parent / "country.csv"], folder)
    print(f"| bot | updates a second | MB after each {PEOPLE:,} new people |\n|---|---|---|")
    echo = (sys.executable, str(Path(__file__).with_name("echo.py")))
    for at_once in ("1", "8"):
        await measure(folder, f"echo, {at_once} at once", 3, command=echo, ECHO_AT_ONCE=at_once)
    await measure(folder, "`nearby serve`", WAVES)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch) / "data"
        if len(sys.argv) > 1:  # a folder of its own, so that no users.db is touched
            store.mkdir()
            (store / "places.db").symlink_to(Path(sys.argv[1]).resolve() / "places.db")
        asyncio.run(main(store))
