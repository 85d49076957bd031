"""1,000 people at once: `nearby serve` beside a bare echo bot, against the loopback Bot API. Linux only.

python -m benchmarks.load [DATA_DIR]    DATA_DIR is the `large` store that `benchmarks.search --keep` leaves
python -m benchmarks.load --voice MODEL [DATA_DIR]    typed questions, while ten voice notes are heard
"""

import argparse
import asyncio
import random
import re
import sys
import tempfile
import time
from collections.abc import Awaitable, Iterator
from contextlib import AsyncExitStack
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.country import CITIES, write_country
from benchmarks.measure import p99, run
from data.speech.recogniser import WORKER
from data.sphere import Point
from tests.doubles.bot_api import BotApi, Person
from tests.doubles.process import NEARBY, Served, engines_of
from tests.doubles.server import eventually, serving

ROOT = Path(__file__).parent.parent
PEOPLE = 1000
WAVES = 5
NOTES = [ROOT / f"tests/fixtures/notes/{name}.ogg" for name in ["hotpot-zh"] * 8 + ["long-zh"] * 2]
NOTES_AT_ONCE = len(NOTES)


def whereabouts(person: Person) -> Point:
    dice = random.Random(person.chat)
    city = dice.choice(CITIES)
    return Point(city.lat + dice.gauss(0, 0.03), city.lng + dice.gauss(0, 0.03))


async def converse(person: Person, checked: bool) -> None:
    """Three updates sent without waiting. The radius is this person's own, and must come back, in order."""
    position, radius = whereabouts(person), 100 + person.chat % 899
    person.send(location={"latitude": position.lat, "longitude": position.lng})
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


class Contender(NamedTuple):
    name: str
    served: Served
    is_ours: bool
    rates: list[float]
    sizes: list[int]


async def started(
    stack: AsyncExitStack, folder: Path, name: str, *, is_ours: bool = True, **how: object
) -> Contender:
    api = BotApi()
    api.url = await stack.enter_async_context(serving(api.handle))
    served = Served(api, folder)
    stack.push_async_callback(served.stop)
    await served.start(**how)
    return Contender(name, served, is_ours, [], [])


async def typed_ms(typists: Iterator[Person], until: Awaitable[object]) -> list[float]:
    """A question every 50 ms or so."""
    ending, times = asyncio.ensure_future(until), []
    while not ending.done():
        started = time.perf_counter()
        reply = await next(typists).say("附近有什么吃的")
        times.append((time.perf_counter() - started) * 1000)
        if "按距离" not in reply.text:
            raise RuntimeError(f"a wrong answer: {reply.text}")
        await asyncio.sleep(0.05)
    await ending
    return times


async def all_speak(speakers: list[Person]) -> None:
    replies = await asyncio.gather(*map(Person.speak, speakers, map(Path.read_bytes, NOTES)))
    if not all("听到：" in reply.text and "火锅" in reply.text for reply in replies):
        raise RuntimeError("a note was not heard")


async def beside_notes(folder: Path, model: str) -> None:
    """Each wave of notes finds the listener gone, and so includes its start."""
    settings = {"NEARBY_VOICE_MODEL": str(Path(model).resolve()), "NEARBY_VOICE_IDLE_MINUTES": "0.02"}
    quiet, busy, waits, sizes = [], [], [], []
    async with AsyncExitStack() as stack:
        served = (await started(stack, folder, "", **settings)).served
        listeners = partial(engines_of, served.process.pid, WORKER)
        crowd = [Person(served.api, 10 + n) for n in range(PEOPLE // 5)]
        for person in crowd:
            await person.share(*whereabouts(person))
        speakers, typists = crowd[:NOTES_AT_ONCE], cycle(crowd[NOTES_AT_ONCE:])
        await typed_ms(typists, asyncio.sleep(2))
        for _ in range(WAVES):
            quiet += await typed_ms(typists, asyncio.sleep(10))
            began = time.perf_counter()
            busy += await typed_ms(typists, all_speak(speakers))
            waits.append(time.perf_counter() - began)
            sizes += map(resident_mb, listeners())
            await eventually(lambda: not listeners())
        bots_size = resident_mb(served.process.pid)
    print("| typed questions | count | median ms | p99 ms | most ms |\n|---|---|---|---|---|")
    for name, times in (("alone", sorted(quiet)), (f"beside {NOTES_AT_ONCE} notes", sorted(busy))):
        print(f"| {name} | {len(times)} | {median(times):.0f} | {p99(times):.0f} | {times[-1]:.0f} |")
    print(
        f"The last note took {median(waits):.0f} s. The listener: {max(sizes)} MB; the bot: {bots_size} MB."
    )


async def beside_echoes(folder: Path) -> None:
    echo = (sys.executable, str(ROOT / "benchmarks/echo.py"))
    on_httpx = (sys.executable, str(ROOT / "benchmarks/on_httpx.py"), "serve")
    async with AsyncExitStack() as stack:
        contenders = [
            await started(
                stack,
                folder,
                f"echo on {client}, {count} at once",
                is_ours=False,
                command=echo,
                ECHO_CLIENT=client,
                ECHO_AT_ONCE=count,
            )
            for client in ("httpx", "aiohttp")
            for count in ("1", "8")
        ]
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # a folder serves one bot
        (copy / "places.db").symlink_to((folder / "places.db").resolve())
        contenders.append(await started(stack, copy, "`nearby serve` on httpx", command=on_httpx))
        contenders.append(await started(stack, folder, "`nearby serve`"))
        for number in range(WAVES):  # in turns, since a shared machine's speed drifts
            for one in contenders:
                one.rates.append(await wave(one.served.api, number, one.is_ours))
                one.sizes.append(resident_mb(one.served.process.pid))
                one.served.api.calls.clear()
                one.served.api.delivered.clear()
    best_echo = max(median(one.rates) for one in contenders if not one.is_ours)
    print(f"| bot | updates a second | of the fastest echo | MB after each {PEOPLE:,} new people |")
    print("|---|---|---|---|")
    for one in contenders:
        rate = median(one.rates)
        print(f"| {one.name} | {rate:.0f} | {rate / best_echo:.2f} | {', '.join(map(str, one.sizes))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data_dir", nargs="?", type=Path)
    parser.add_argument("--voice", metavar="MODEL")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch) / "data"
        if given.data_dir:  # a folder of its own, so that no users.db is touched
            store.mkdir()
            (store / "places.db").symlink_to(given.data_dir.resolve() / "places.db")
        else:
            write_country(store.parent / "country.csv", 1_000_000)
            run([NEARBY, "import", store.parent / "country.csv"], store)
        asyncio.run(beside_notes(store, given.voice) if given.voice else beside_echoes(store))
