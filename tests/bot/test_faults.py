"""Load and faults, with the real process."""

import asyncio
import random
import resource
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from functools import partial

import pytest

from benchmarks.country import CITIES, write_country
from benchmarks.load import converse
from bot.dialogue.watching import due_alerts
from bot.replies.waiting import alert
from bot.telegram.ordering import FLOOD_BURST
from bot.telegram.pacing import Allowance
from data.model import Status
from data.store import people, status, watches
from data.store.backup import verify
from data.store.sources import list_sources
from tests.conftest import CHARGERS, names
from tests.doubles.bot_api import TOKEN, Person, Refusal
from tests.doubles.process import ADMIN, NEARBY, environment
from tests.doubles.server import eventually

pytestmark = pytest.mark.drill


async def test_a_thousand_people_each_get_their_own_answers_in_order(api, served):
    await served.start()
    crowd = [Person(api, 10 + number) for number in range(1000)]
    await asyncio.gather(*(converse(person, checked=True) for person in crowd))
    assert all(person.heard_nothing() for person in crowd) and api.refusals == []


async def test_telegrams_rate_limits_are_kept(api, served):
    await served.start(NEARBY_SEND_RATE="30")
    crowd = [Person(api, 10 + number) for number in range(70)]
    times = sorted(sent.at for sent in await asyncio.gather(*(person.say("/help") for person in crowd)))
    assert times[-1] - times[0] >= 2
    times = [(await crowd[0].say("/help")).at for _ in range(8)]
    assert times[-1] - times[0] >= 2.5


def test_an_allowance_gives_its_burst_then_its_rate():
    allowance = Allowance(4, 5)
    waits = [allowance.take("group") for _ in range(21)]
    assert waits[:5] == [0] * 5 and sum(wait < 60 for wait in waits) <= 20 and allowance.wait("other") == 0


async def test_telegram_faltering(api, served):
    api.faults["getUpdates"] = [
        Refusal("Conflict: terminated by other getUpdates request", 409),
        Refusal("Bad Gateway", 502),
    ]
    await served.start()
    person, blocker = Person(api, 7), Person(api, 8)
    api.blocked.add(8)
    blocker.send("/help")
    await api.until(lambda: api.refusals)
    api.faults["sendMessage"] = [
        Refusal("Too Many Requests", 429, retry_after=1),
        Refusal("Bad Gateway", 502),
    ]
    started = time.monotonic()
    assert (await person.say("/help")).at - started >= 1
    api.faults["sendMessage"] = [asyncio.Event()]  # no answer until the bot gives up and tries again
    assert "/car" in (await person.say("/help")).text and person.heard_nothing()
    assert "409" in served.log and TOKEN not in served.log and "Traceback" not in served.log
    api.faults["getUpdates"] = [Refusal("Unauthorized", 401)]
    person.send("/help")
    assert await asyncio.wait_for(served.process.wait(), 30) == 1 and "refused" in served.log


async def test_a_flood_gets_one_notice(api, served):
    await served.start()
    flooder = Person(api, 7)
    for _ in range(300):
        flooder.send("/help")
    await Person(api, 8).say("/help")
    await served.stop()
    texts = [sent["text"] for sent in api.called("sendMessage") if sent["chat_id"] == "7"]
    assert sum("太快" in text for text in texts) == 1 and FLOOD_BURST < len(texts) < FLOOD_BURST + 10


async def test_sigterm_finishes_what_is_in_hand(api, served):
    await served.start()
    person = Person(api, 7)
    api.open.clear()
    person.send("/help")
    person.send("/car 60度")
    await api.until(lambda: api.called("sendMessage") and not api.unconfirmed)
    served.process.terminate()
    await eventually(lambda: "Stopping" in served.log)
    api.open.set()
    assert await served.process.wait() == 0
    assert ["/car" in (await person.hear(1)).text, "60 度" in (await person.hear(1)).text] == [True, True]


async def test_whatever_was_confirmed_survives_sigkill(api, served, store, nearby):
    store.clock.now = time.time()
    store.load(CHARGERS, "chargers")
    store.run(status.report, [(("chargers", "c2"), Status(0))], store.clock())
    dice, admin, cars, watchers, imports = random.Random(8), Person(api, ADMIN), [], [], []

    async def drivers():
        while True:
            driver = Person(api, 100 + api.next_id())
            await driver.say("/car 66度")
            cars.append(driver)
            await driver.share(30.2458, 120.178)
            assert "就叫你" in (await driver.say("有空位叫我")).text
            watchers.append(driver.chat)

    async def uploads():
        while True:
            name = f"s{api.next_id()}"
            preview = await admin.upload(f"{name}.csv", b"name,lat,lng,cuisine\nA,1,2,x\n")
            if name in preview.text and name in (await admin.press(preview, "确认导入")).text:
                imports.append(name)

    for round_ in range(3):
        await served.start()
        work = [asyncio.create_task(job()) for job in (drivers, drivers, *[uploads] * (round_ == 2))]
        await api.until(lambda round_=round_: watchers and (round_ < 2 or imports))
        goal = len(api.calls) + dice.randrange(1, 60)
        await api.until(lambda goal=goal: len(api.calls) >= goal)
        assert not any(task.done() for task in work)
        await served.stop(signal.SIGKILL)
        for task in work:
            task.cancel()
        for name in ("places.db", "users.db"):
            verify(store.folder / name)
    with closing(sqlite3.connect(store.folder / "users.db")) as db:
        assert {watch.chat for watch in watches.held(db)} >= set(watchers)
        assert all("66" in people.load(db, driver.chat, driver.chat, None, 0)[0] for driver in cars)
    assert {source["name"] for source in nearby.json("sources", "--json")} >= set(imports)


async def test_a_watch_expires_and_a_known_wait_is_a_range(talk, store):
    key = ("chargers", "c2")
    for minutes in range(2, 14):
        for free, lasting in ((1, 1), (0, minutes)):
            store.run(status.report, [(key, Status(free))], store.clock())
            store.clock.advance(lasting)
    for free in (1, 0):
        store.run(status.report, [(key, Status(free))], store.clock())
    await talk("五公里内的慢充")
    assert "2–13 分钟" in (reply := await talk("还得等多久")).text and "12 次记录" in reply.text
    await talk.press("有空位叫我")
    dialogue = talk.dialogue
    assert [text async for _, text in due_alerts(dialogue.tools, dialogue.users)] == []
    store.clock.advance(121)
    due = due_alerts(dialogue.tools, dialogue.users)
    assert ["到期" in alert(watch, ending, store.clock()) async for watch, ending in due] == [True]


def size_of(log):
    """SQLite makes the log with the first connection, and removes it with the last."""
    try:
        return log.stat().st_size
    except FileNotFoundError:
        return 0


async def test_searches_answer_during_an_import_and_a_kill_leaves_the_old_data(store, tmp_path):
    store.load(CHARGERS, "country")
    write_country(tmp_path / "country.csv", 60_000, CITIES[:1])
    outcomes, log = [], store.folder / "places.db-wal"

    def has_come_to(written, importing):
        return importing.poll() is not None or size_of(log) >= written

    for written in (0, 1_000_000, 12_000_000):  # before it writes, early in the transaction, and late in it
        with store.tools.store.connection() as db:
            db.execute("pragma wal_checkpoint(truncate)")
        command = [NEARBY, "import", tmp_path / "country.csv", "--replace", "--yes"]
        importing = subprocess.Popen(
            command, env=environment(store.folder), stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        )
        await eventually(partial(has_come_to, written, importing))
        importing.send_signal(signal.SIGSTOP)
        during = await store.chargers()
        importing.kill()
        importing.wait()
        verify(store.folder / "places.db")
        assert during == await store.chargers()
        outcomes.append(store.run(list_sources)[0].places)
    assert outcomes[0] == 4 and set(outcomes) <= {
        4,
        60_000,
    }  # a kill that came after the commit leaves it all


def test_a_full_disk_changes_nothing(examples, nearby, folder, tmp_path):
    write_country(tmp_path / "country.csv", 20_000)
    done = subprocess.run(
        [NEARBY, "import", tmp_path / "country.csv"],
        env=environment(folder),
        capture_output=True,
        encoding="utf-8",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)),
    )
    assert done.returncode == 1 and "disk is full" in done.stderr and "Traceback" not in done.stderr
    assert nearby.call("charger.find")["total"] == 4


@pytest.mark.parametrize("fault", ["damaged", "newer"])
@pytest.mark.parametrize("name", ["places.db", "users.db"])
def test_an_unusable_database_is_named_and_left_alone(examples, nearby, folder, name, fault):
    nearby("chat", stdin="/car 60度\n")
    if fault == "damaged":
        (folder / name).write_bytes(b"not a database" * 400)
    else:
        with closing(sqlite3.connect(folder / name)) as db, db:
            db.execute(
                "insert into _sqlite_migrations (migration_set, name) values (?, '999_future')", [name[:-3]]
            )
    before = (folder / name).read_bytes()
    error = nearby("chat", ok=False).stderr
    assert fault in error and name in error and fault in nearby("doctor", ok=False).stdout
    assert (folder / name).read_bytes() == before


async def test_a_locked_database_is_named(examples, api, served, nearby, folder):
    await served.start()
    with (
        closing(sqlite3.connect(folder / "users.db")) as users,
        closing(sqlite3.connect(folder / "places.db")) as places,
    ):
        users.execute("begin immediate")
        places.execute("begin immediate")
        told, done = await asyncio.gather(
            Person(api, 7).say("/car 60度"), asyncio.to_thread(nearby, "undo", ok=False)
        )
        assert "被占用" in told.text and "locked" in done.stderr
        assert names(nearby.call("charger.find")["items"])[0] == "西湖文化广场站"
    assert "还不知道" in (await Person(api, 7).say("/car")).text
