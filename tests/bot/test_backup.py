"""A backup is whole, or says that it is not."""

import json
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing

import aiohttp
import pytest

from benchmarks.country import CITIES, write_country
from tests.doubles.bot_api import Person
from tests.doubles.process import NEARBY, environment
from tests.doubles.server import free_address


@pytest.fixture
def both(examples, nearby):
    nearby("chat", stdin="/car 60度\n")


@pytest.fixture
def large(nearby, tmp_path):
    write_country(tmp_path / "country.csv", 8000, CITIES[:1])
    nearby("import", tmp_path / "country.csv")
    nearby("chat", stdin="/car 60度\n")


def spoil_pages(path):
    """Those of `places`, which opening the store does not read."""
    with closing(sqlite3.connect(path)) as db:
        db.execute("pragma wal_checkpoint(truncate)")
        ((size,),) = db.execute("pragma page_size")
        ((root,),) = db.execute("select rootpage from sqlite_master where name = 'places'")
    with path.open("r+b") as file:
        file.seek(size * (root - 1))
        file.write(b"\xff" * size)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def on_a_full_disk(folder, *arguments, room=300_000):
    done = subprocess.run(
        [NEARBY, *arguments],
        env=environment(folder, TMPDIR=str(folder.parent)),
        capture_output=True,
        encoding="utf-8",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "disk is full" in line
    return line


async def test_backup_while_serving_and_restore(examples, api, served, nearby, folder, tmp_path):
    await served.start()
    person = Person(api, 7)
    await person.say("/car 66度")
    nearby("backup", tmp_path / "copy")
    assert "already holds" in nearby("backup", tmp_path / "copy", ok=False).stderr
    assert "stop it first" in nearby("restore", tmp_path / "copy", ok=False).stderr
    await person.forget()
    await served.stop()
    (folder / "places.db").write_bytes(b"ruined" * 1000)
    nearby("restore", tmp_path / "copy")
    await served.start()
    assert "66 度" in (await person.say("/car")).text and nearby.call("charger.find")["total"] == 4
    assert next(folder.glob("replaced-*/places.db")).read_bytes().startswith(b"ruined")


def test_users_are_copied_though_places_are_damaged(both, nearby, folder, tmp_path):
    spoil_pages(folder / "places.db")
    copy = tmp_path / "copy"
    error = nearby("backup", copy, ok=False).stderr
    assert f"{folder / 'places.db'} is damaged" in error and "only users.db" in error
    assert files_in(copy) == ["backup.json", "users.db"]
    assert "places.db is missing" in nearby("restore", copy, ok=False).stderr
    nearby("chat", stdin="/forget\n")
    (folder / "places.db").unlink()
    assert "Restored users.db from" in nearby("restore", copy, "--only", "users.db").stdout
    assert "60 度" in nearby("chat", stdin="/car\n").stdout


@pytest.mark.drill
@pytest.mark.parametrize("has_manifest", [True, False])
@pytest.mark.parametrize("name", ["users.db", "places.db"])
def test_a_backup_that_is_not_whole_is_refused_by_name(both, nearby, folder, tmp_path, name, has_manifest):
    copy = tmp_path / "copy"
    nearby("backup", copy)
    if not has_manifest:
        (copy / "backup.json").unlink()
    assert "users.db and places.db" in nearby("restore", copy, "--check").stdout
    whole, before = (copy / name).read_bytes(), (folder / name).read_bytes()
    for content in (b"", whole[:100], whole[: len(whole) // 2], None):
        if content is None:
            (copy / name).rename(copy / f"{name}.partial")
        else:
            (copy / name).write_bytes(content)
        error = nearby("restore", copy, ok=False).stderr
        assert "not whole" in error and str(copy / name) in error
    assert (folder / name).read_bytes() == before and not list(folder.glob("replaced-*"))


def test_a_backup_that_is_killed_says_what_it_lacks(large, nearby, folder, tmp_path):
    copy = tmp_path / "copy"
    # At the limit the system kills it, since it is started with the default for that signal.
    killed = "import signal, bot.cli; signal.signal(signal.SIGXFSZ, signal.SIG_DFL); bot.cli.main()"
    done = subprocess.run(
        [NEARBY.replace("bin/nearby", "bin/python"), "-B", "-c", killed, "backup", copy],
        env=environment(folder),
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)),
    )
    assert done.returncode == -signal.SIGXFSZ
    assert json.loads((copy / "backup.json").read_text())["sha256"]["places.db"] is None
    assert "places.db is missing" in nearby("restore", copy, "--check", ok=False).stderr


def test_an_empty_database_is_not_called_whole(both, nearby, folder, tmp_path):
    (folder / "users.db").write_bytes(b"")
    assert "users.db is empty" in nearby("doctor", ok=False).stdout
    assert "users.db is empty" in nearby("backup", tmp_path / "copy", ok=False).stderr
    unreachable = {"TELEGRAM_BOT_TOKEN": "1:a", "TELEGRAM_API_URL": f"http://{free_address()}"}
    assert "users.db is empty" in nearby("serve", ok=False, **unreachable).stderr
    (folder / "users.db").unlink()
    assert "has no users.db" in nearby("backup", tmp_path / "half").stderr


def test_a_full_disk_is_named_and_nothing_is_left(large, nearby, folder, tmp_path):
    nearby("backup", tmp_path / "whole")
    (folder / "serve.lock").touch()
    before = files_in(tmp_path)
    for name in ("out.csv", "out.xlsx", "out.geojson"):
        assert str(tmp_path / name) in on_a_full_disk(folder, "export", tmp_path / name)
    assert str(folder / "places.db") in on_a_full_disk(folder, "restore", tmp_path / "whole")
    line = on_a_full_disk(folder, "backup", tmp_path / "none", room=40_000)
    assert str(tmp_path / "none") in line and str(folder) not in line and "No backup was made" in line
    assert files_in(tmp_path) == before
    assert "only users.db" in on_a_full_disk(folder, "backup", tmp_path / "half")
    assert files_in(tmp_path / "half") == ["backup.json", "users.db"]


async def test_a_message_in_hand_is_not_backed_up(api, served, nearby, tmp_path):
    await served.start()
    api.open.clear()
    Person(api, 7).send("/help unanswered-words")
    await api.until(lambda: api.called("sendMessage"))
    nearby("backup", tmp_path / "copy")
    api.open.set()
    assert b"unanswered-words" not in (tmp_path / "copy/users.db").read_bytes()


@pytest.mark.parametrize("size", ["small", "large"])
async def test_health_tells_of_a_damaged_store(api, served, nearby, folder, tmp_path, size):
    write_country(tmp_path / "country.csv", 100 if size == "small" else 40_000, CITIES[:1])
    nearby("import", tmp_path / "country.csv")
    address, person = free_address(), Person(api, 7)
    await served.start(NEARBY_LISTEN=address)
    async with aiohttp.ClientSession(f"http://{address}") as client:
        assert (await client.get("/health")).status == 200
        spoil_pages(folder / "places.db")
        if size == "large":  # too large to be read through, so a search must meet the damage
            await person.share(CITIES[0].lat, CITIES[0].lng)
            assert "损坏" in (await person.say("附近有什么吃的")).text
        reply = await client.get("/health")
        assert (reply.status, await reply.json()) == (503, {"ok": False, "error": "a database is damaged"})
