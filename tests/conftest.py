import csv
import io
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from bot.dialogue.events import Event
from bot.settings import Settings
from bot.wiring import open_dialogue
from data.importing.pipeline import run_import
from data.importing.report import ImportJob
from data.sphere import Point
from tests.doubles.bot_api import BotApi
from tests.doubles.process import Command, Served
from tests.doubles.server import serving
from tools import Tools, call

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="the shared material is not here")


def pytest_addoption(parser):
    parser.addoption(
        "--roads", action="store_true", help="fail the tests that need Valhalla, where they would skip"
    )
    parser.addoption("--voice-model", metavar="FOLDER", help="run the tests that need a real speech model")


HERE = Point(30.2741, 120.1551)
NOON_IN_HANGZHOU = datetime(2026, 3, 4, 4, tzinfo=UTC).timestamp()
CHARGERS = """id,name,lat,lng,type,power_kw,stalls,free
c1,西湖文化广场站,30.279041,120.163231,快充,,8,2
c2,城站充电场,30.2458,120.178,慢充,,12,0
c3,滨江宝龙站,30.1885,120.195,快充,,6,3
c4,宜昌东站,30.659,111.37,快充,,4,1
"""
RESTAURANTS = """id,name,lat,lng,cuisine,rating,price
r1,外婆家,30.271472,120.150775,杭帮菜,4.3,65
r2,新白鹿,30.265091,120.169384,杭帮菜,4.6,78
r3,外婆家老字号,39.899,116.398,杭帮菜,4.8,120
"""


def north(metres):
    """The cells `lat,lng` of a spot that far north of HERE."""
    return f"{HERE.lat + metres / 111_195.08:.7f},{HERE.lng}"


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


class Clock:
    def __init__(self):
        self.now = NOON_IN_HANGZHOU

    def __call__(self):
        return self.now

    def advance(self, minutes):
        self.now += minutes * 60


class Store:
    """A real store, loaded through the import pipeline and asked through the tool table."""

    def __init__(self, folder):
        self.folder, self.clock = folder, Clock()
        self.tools = Tools.open(folder, clock=self.clock)

    def load(self, content, source="test", **options):
        path = content
        if not isinstance(content, Path):
            path = self.folder / "input"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return run_import(
            self.tools.store, ImportJob(files=[path], source=source, now=self.clock(), **options)
        )

    def load_examples(self):
        self.load(CHARGERS, "chargers")
        self.load(RESTAURANTS, "restaurants")

    def run(self, work, *arguments):
        with self.tools.store.connection() as db:
            return work(db, *arguments)

    async def chargers(self, **arguments):
        return (await call(self.tools, "charger.find", arguments))["items"]

    async def restaurants(self, **arguments):
        return (await call(self.tools, "restaurant.nearby", HERE._asdict() | arguments))["items"]


def names(items):
    return [item["name"] if isinstance(item, dict) else item.name for item in items]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def store(folder):
    store = Store(folder)
    yield store
    store.tools.close()


class Talk:
    """One person at the dialogue."""

    def __init__(self, dialogue, user=7):
        self.dialogue, self.user, self.last = dialogue, user, None

    async def _send(self, **content):
        self.last = await self.dialogue.handle(Event(self.user, self.user, **content))
        return self.last

    async def __call__(self, text):
        return await self._send(text=text)

    async def at(self, position=HERE, **more):
        return await self._send(position=position, **more)

    async def press(self, label, reply=None):
        button = next(b for row in (reply or self.last).buttons for b in row if label in b.label)
        return await self._send(button=button.data)

    @property
    def labels(self):
        return self.last.as_json()["buttons"]


@pytest.fixture
async def open_talk(store):
    async with AsyncExitStack() as stack:

        async def start(demo=False, **settings):
            opening = open_dialogue(
                Settings(data_dir=store.folder, **settings), demo=demo, can_alert=True, clock=store.clock
            )
            return Talk(await stack.enter_async_context(opening))

        yield start


@pytest.fixture
async def talk(store, open_talk):
    """At HERE, with the examples loaded."""
    store.load_examples()
    talk = await open_talk()
    await talk.at()
    return talk


@pytest.fixture
def nearby(folder):
    return Command(folder)


@pytest.fixture
def examples(nearby, tmp_path):
    """The examples, imported by the command at the real time."""
    for name, content in (("chargers", CHARGERS), ("restaurants", RESTAURANTS)):
        (tmp_path / f"{name}.csv").write_text(content, "utf-8")
        nearby("import", tmp_path / f"{name}.csv")


@pytest.fixture
async def api():
    api = BotApi()
    async with serving(api.handle) as api.url:
        yield api


@pytest.fixture
async def served(api, folder):
    served = Served(api, folder)
    yield served
    await served.stop()
