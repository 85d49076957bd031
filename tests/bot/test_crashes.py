"""SIGKILL at any moment: every message is answered, and none takes effect twice."""

import asyncio
import os
import random
import signal
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import aiohttp
import pytest

from benchmarks.country import CITIES, write_country
from data.store.backup import FILES, verify
from data.store.sources import list_sources
from tests.conftest import CHARGERS
from tests.doubles import services
from tests.doubles.bot_api import Person
from tests.doubles.process import ADMIN, NEARBY, environment
from tests.doubles.server import eventually, free_address, serving

pytestmark = pytest.mark.drill

SECRET = {"X-Telegram-Bot-Api-Secret-Token": "s3cret"}


def waiting_in(folder):
    with closing(sqlite3.connect(folder / "users.db")) as db:
        return db.execute("select count(*) from inbox").fetchone()[0]


def stored_in(folder):
    return b"".join(path.read_bytes() for path in folder.glob("users.db*"))


async def test_what_was_fetched_is_answered_after_a_kill(api, served, folder):
    await served.start()
    crowd = [Person(api, 10 + number) for number in range(200)]
    await asyncio.gather(*(person.say("/help") for person in crowd[:26]))
    await eventually(lambda: not waiting_in(folder))
    api.open.clear()
    for person in crowd[26:]:
        person.send("/help waiting-words")
    await api.until(lambda: not api.unconfirmed)
    await served.kill()
    await served.start()
    assert all(["/car" in (await person.hear()).text for person in crowd[26:]])
    await eventually(lambda: b"waiting-words" not in stored_in(folder))
    await served.stop()
    assert len(api.delivered) == 200


async def test_a_webhook_loses_nothing_and_takes_a_repeat_once(examples, api, served):
    address, person = free_address(), Person(api, 7)
    hook = {"NEARBY_WEBHOOK_URL": "https://bot.example/hook", "NEARBY_WEBHOOK_SECRET": "s3cret"}
    texts = ("30.2741,120.1551", "附近有什么吃的", "远一点", "便宜点")
    updates = [{"update_id": n, "message": person.message(text=text)} for n, text in enumerate(texts)]

    async def post(updates):
        async with aiohttp.ClientSession(f"http://{address}") as client:
            for update in updates:
                assert (await client.post("/hook", json=update, headers=SECRET)).status == 200

    await served.start(NEARBY_LISTEN=address, **hook)
    api.open.clear()
    await post(updates[:3])
    await served.kill()
    await served.start(NEARBY_LISTEN=address, **hook)
    await post(updates[2:])
    assert "2 公里内 · 按价格" in [(await person.hear()).text for _ in texts][-1]


async def test_a_turn_that_was_saved_but_not_answered_counts_once(examples, api, served):
    await served.start()
    person = Person(api, 7)
    await person.share()
    await person.say("附近有什么吃的")
    api.open.clear()
    person.send("远一点")
    await api.until(lambda: len(api.called("sendMessage")) == 3)
    await served.kill()
    await served.start()
    assert "2 公里内" in (await person.hear()).text


async def test_forgetting_and_importing_are_done_once_and_answered(api, served, nearby, folder):
    await served.start()
    admin, person = Person(api, ADMIN), Person(api, 7)
    preview = await admin.upload("a.csv", CHARGERS.encode())
    await person.say("/car 50度")
    asked = await person.say("/forget")
    api.open.clear()
    await admin.tap(preview, preview.button("确认导入")["callback_data"])
    await person.tap(asked, asked.button("确认")["callback_data"])
    person.send("/car 66度")
    await api.until(lambda: len(api.called("editMessageText")) == 2 and not api.unconfirmed)
    await served.kill()
    await served.start()
    assert "新增 4" in (await admin.hear()).text and "抹掉" in (await person.hear()).text
    await person.hear()
    assert "66 度" in (await person.say("/car")).text
    nearby("undo")
    assert nearby.call("charger.find")["total"] == 0
    await eventually(lambda: not list(folder.glob("uploads/*")))


@pytest.mark.parametrize("seed", [1, 2, 3])
async def test_seeded_kills_under_load(examples, api, served, folder, seed):
    """Each has a group, where an answer names its question. The radius shows a step lost or taken twice."""
    dice, crowd = random.Random(seed), [Person(api, 10 + n, -10 - n) for n in range(120)]
    for text in ("30.2741,120.1551", "{radius}米内有什么吃的", "远一点", "便宜点"):
        for person in crowd:
            person.send("@nearby_test_bot " + text.format(radius=100 + person.user["id"]))
    for _ in range(5):
        goal = len(api.delivered) + dice.randrange(90)
        await served.start()
        await api.until(lambda goal=goal: len(api.delivered) >= goal)
        await served.kill()
        for name in FILES:
            verify(folder / name)
    await served.start()

    def answers():
        return {sent.params["reply_parameters"]["message_id"]: sent.text for sent in api.delivered}

    await api.until(lambda: len(answers()) == 4 * len(crowd))
    await served.stop()
    last = answers()
    for person in crowd:
        assert f"{2 * (100 + person.user['id'])} 米内 · 按价格" in last[person.sent[-1]["message_id"]]
    assert waiting_in(folder) == 0 and api.refusals == [] and "ERROR" not in served.log


def importer_of(pid):
    """The child that has opened the store, if there is one yet."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_child = (process / "stat").read_text().rpartition(")")[2].split()[1] == str(pid)
            is_importer = is_child and b"importing.apart" in (process / "cmdline").read_bytes()
            if is_importer and any(fd.readlink().name == "places.db" for fd in (process / "fd").iterdir()):
                return process
    return None


def has_ended(process):
    try:
        return (process / "stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="processes are looked up in /proc")
@pytest.mark.parametrize("command", ["sync", "serve"])
async def test_an_import_dies_with_its_parent(api, served, store, tmp_path, command):
    write_country(tmp_path / "country.csv", 100_000, CITIES[:1])
    host, scratch = services.FileHost(), tmp_path / "tmp"
    host.content = (tmp_path / "country.csv").read_text("utf-8")
    scratch.mkdir()
    async with serving(host.handle) as url:
        given = {"NEARBY_FILE_URL": f"{url}/a.csv?key={services.KEY}", "TMPDIR": str(scratch)}
        if command == "serve":
            await served.start(**given)
        else:
            env = environment(store.folder, **given)
            served.process = await asyncio.create_subprocess_exec(NEARBY, "sync", env=env, cwd=tmp_path)
        await eventually(lambda: importer_of(served.process.pid))
        child = importer_of(served.process.pid)
        await served.stop(signal.SIGKILL)
        await eventually(lambda: has_ended(child))
    assert store.run(list_sources) == [] and os.listdir(scratch) == []
    assert not list(store.folder.glob(".nearby-scratch-*"))


def test_the_files_of_a_killed_download_go_with_the_next_sync(nearby, folder):
    (folder / ".nearby-scratch-left").mkdir(parents=True)
    nearby("sync", ok=False, NEARBY_FILE_URL=f"http://{free_address()}/a.csv")
    assert not list(folder.glob(".nearby-scratch-*"))


async def test_what_cannot_be_written_down_is_refused_and_never_carried_out(api, served, folder):
    address, crowd = free_address(), [Person(api, 10 + number) for number in range(8)]
    await served.start(
        NEARBY_LISTEN=address, NEARBY_WEBHOOK_URL="https://bot.example/hook", NEARBY_WEBHOOK_SECRET="s3cret"
    )
    with closing(sqlite3.connect(folder / "users.db")) as db:
        db.execute("begin immediate")
        async with aiohttp.ClientSession(f"http://{address}", headers=SECRET) as client:
            updates = [{"update_id": one.chat, "message": one.message(text="/car 66.625度")} for one in crowd]
            await asyncio.gather(*(client.post("/hook", json=update) for update in updates))
        assert all(["被占用" in (await person.hear()).text for person in crowd])
    await served.stop()
    assert b"66.625" not in stored_in(folder) and served.log.count("messages were refused") <= 2
