"""Searches in a million places, beside SQLite's indexes and DuckDB.

python -m benchmarks.search [--keep FOLDER]
"""

import argparse
import asyncio
import compileall
import random
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import chain, product
from pathlib import Path
from statistics import median

from benchmarks.country import CITIES, somewhere_in, write_country
from benchmarks.measure import milliseconds, p99, run
from benchmarks.peers import PAGE, FirstPage, Question, peers
from bot.dialogue.events import Event
from bot.settings import Settings
from bot.wiring import open_dialogue
from data.sphere import Point
from data.store.criteria import Search
from data.store.paging import page_and_total
from data.store.statement import Statement
from tests.doubles.process import NEARBY
from tools import Tools, call

WIDEST = [
    *(("restaurant.nearby", {"radius": 5000, "sort": sort}) for sort in ("distance", "rating", "price")),
    ("restaurant.nearby", {"radius": 5000, "keyword": "没有这家店"}),
    ("restaurant.nearby", {"radius": 5000, "keyword": "墨西哥菜"}),
    ("restaurant.nearby", {"radius": 5000, "keyword": "中餐", "sort": "rating"}),
    ("restaurant.nearby", {"radius": 5000, "open_now": True, "sort": "rating"}),
    *(
        ("charger.find", {"radius": 20000, "sort": sort})
        for sort in ("distance", "power", "price", "soonest")
    ),
    ("charger.find", {"radius": 20000, "min_power_kw": 900}),
    ("charger.find", {"radius": 20000, "free_only": True, "type": "fast"}),
]
SENTENCES = [
    "附近有没有空闲的快充桩，我这车还要充四十分钟",
    "走两步有什么吃的，便宜点",
    "附近评分最高的火锅",
    "cheap sushi near me",
    "附近有什么吃的",
]
FOLLOW_UPS = ["第二家几点关门", "哪个最便宜", "帮我选一个", "不要这家", "明天中午营业的"]


def build(folder: Path) -> None:
    """`small` holds two cities; `large` holds the same two, and nine times as many places elsewhere."""
    write_country(folder / "two.csv", 100_000, CITIES[:2])
    write_country(folder / "rest.csv", 900_000, CITIES[2:], seed=2)
    for store, file in (("small", "two"), ("large", "two"), ("large", "rest")):
        run([NEARBY, "import", folder / f"{file}.csv", "--source", "country"], folder / store)


def centres(count: int, cities: list[Point] = CITIES) -> list[Point]:
    dice = random.Random(3)
    chosen = (cities[number % len(cities)] for number in range(count))
    return [
        Point(lat + dice.uniform(-0.002, 0.002), lng + dice.uniform(-0.002, 0.002)) for lat, lng in chosen
    ]


def spread(count: int) -> list[Point]:
    """As the places are."""
    dice = random.Random(4)
    return [somewhere_in(dice.choice(CITIES), dice) for _ in range(count)]


async def ours(tools: Tools, tool: str, arguments: dict, centre: Point) -> FirstPage:
    page = await call(tools, tool, centre._asdict() | arguments)
    return page["total"], [(item["meter"], item["id"]) for item in page["items"]]


async def by_turns(searches: list[Callable], points: list[Point]) -> list[float]:
    """Median milliseconds of each search. They take turns, so that drift in the machine hits all."""
    times = [[(await milliseconds(search, [point]))[0] for search in searches] for point in points]
    return [median(column) for column in zip(*times, strict=True)]


async def our_search(tools: Tools, question: Question, centre: Point) -> FirstPage:
    """The same answer as the peers give: no details are read."""
    search = Search("restaurant", tools.clock(), tools.stale_after, centre, limit=PAGE, **question._asdict())
    ranked, total = await tools.store.read(lambda db: page_and_total(Statement(db, search)))
    return total, [(match.meter, match.id) for match in ranked]


async def our_tool(tools: Tools, question: Question, centre: Point) -> FirstPage:
    return await ours(tools, "restaurant.nearby", question._asdict(), centre)


async def first_pages(folder: Path, tools: Tools) -> None:
    searches = {"Nearby": partial(our_search, tools), "Nearby's whole tool call": partial(our_tool, tools)}
    searches |= peers(folder / "large" / "places.db", folder / "peers.db")
    cases = {
        "1 km": (Question(1000), centres(100)),
        "3 km": (Question(3000), centres(100)),
        "3 km, rated 4.5 or more": (Question(3000, min_rating=4.5), centres(100)),
        "3 km, away from the centre": (Question(3000), spread(100)),
    }
    columns = {}
    for case, (question, points) in cases.items():
        asking, totals = [partial(search, question) for search in searches.values()], []
        for point in points[:20]:
            answers = [await search(point) for search in asking]
            if any(answer != answers[0] for answer in answers):
                raise RuntimeError(f"the results differ at {point}")
            totals.append(answers[0][0])
        columns[case] = [f"{median(totals):,.0f}", *(f"{ms:.1f}" for ms in await by_turns(asking, points))]
    print(f"| search | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for row, name in enumerate(["(matches)", *searches]):
        print(f"| {name} | {' | '.join(cells[row] for cells in columns.values())} |")


async def widest(tools: Tools) -> None:
    print("\n| widest search | matches | median ms | p99 ms |\n|---|---|---|---|")
    for tool, arguments in WIDEST:
        search = partial(ours, tools, tool, arguments)
        times, (total, _) = await milliseconds(search, centres(200)), await search(CITIES[0])
        described = ", ".join(f"{name} {value}" for name, value in arguments.items())
        print(f"| `{tool}` {described} | {total:,} | {median(times):.0f} | {p99(times):.0f} |")


async def growth(folder: Path, large: Tools) -> None:
    with Tools.open(folder / "small") as small:
        searches = [partial(ours, tools, "restaurant.nearby", {"radius": 3000}) for tools in (small, large)]
        before, after = await by_turns(searches, centres(300, CITIES[:2]))
    print(f"\n3 km in 100,000: {before:.1f} ms; in 1,000,000: {after:.1f} ms ({after / before:.2f} times)")


async def banded_prices(folder: Path) -> None:
    """The worst case for prices by the hour: no two chargers have one tariff."""
    dice, file = random.Random(6), folder / "banded.csv"
    rows = [
        f"{number},{lat},{lng},120,00:00-08:00 0.3; 08:00-24:00 {1 + number / 10_000}"
        for number, (lat, lng) in enumerate(somewhere_in(CITIES[0], dice) for _ in range(10_000))
    ]
    file.write_text("\n".join(["id,lat,lng,power_kw,tariff", *rows]), "utf-8")
    run([NEARBY, "import", file], folder / "banded")
    with Tools.open(folder / "banded") as tools:
        orders = [{"radius": 20_000, "sort": sort} for sort in ("price", "power")]
        searches = [partial(ours, tools, "charger.find", arguments) for arguments in orders]
        by_price, by_power = await by_turns(searches, centres(50, CITIES[:1]))
    print(f"10,000 chargers with a tariff each: by price {by_price:.0f} ms; by power {by_power:.0f} ms")


async def replies(folder: Path) -> None:
    async with open_dialogue(
        Settings(data_dir=folder / "large", stale_minutes=1e6), remember=False
    ) as dialogue:
        for where, points in (
            ("spread as the places are", spread(200)),
            ("at the very centre", centres(200)),
        ):
            for user, point in enumerate(points):
                await dialogue.handle(Event(user, user, position=point, silent=True))
            for what, texts in (("sentence", SENTENCES), ("follow-up", FOLLOW_UPS)):
                times = {text: [] for text in texts}
                for user, text in product(range(len(points)), texts):
                    times[text] += await milliseconds(dialogue.handle, [Event(user, user, text)])
                every = sorted(chain(*times.values()))
                print(
                    f"{what} to reply, people {where}: median {median(every):.1f} ms, p99 {p99(every):.0f} ms"
                )
                print("".join(f"    {median(own):.1f} ms: {text}\n" for text, own in times.items()), end="")
    for package in ("bot", "tools", "data"):  # as an installed copy is
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)
    ask = [NEARBY, "ask", "--at", ",".join(map(str, CITIES[0])), SENTENCES[0]]
    print(
        f"nearby ask, start to finish: {median(run(ask, folder / 'large').seconds for _ in range(9)):.2f} s"
    )


async def main(folder: Path) -> None:
    if not (folder / "large").exists():
        folder.mkdir(exist_ok=True)
        build(folder)
    with Tools.open(folder / "large", stale_minutes=1e6) as tools:
        await first_pages(folder, tools)
        await widest(tools)
        await growth(folder, tools)
    await banded_prices(folder)
    await replies(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="build the stores here, or use those built here before")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args().keep or Path(scratch)))
