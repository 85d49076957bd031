"""Every released format opens whole. The files in `tests/fixtures` are never written again."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from bot.dialogue.events import Event
from bot.settings import Settings
from bot.wiring import open_dialogue
from data.feeds.ocpi_registration import Party, Registration
from data.store import inbox, sources, status, watches
from data.store.backup import FILES, restore, verify
from tests.conftest import HERE, ROOT, Clock, Store, Talk, names, north
from tests.data.test_tallies import miscounted_cells
from tools.locate import stored_spots

FIXTURES = ROOT / "tests/fixtures"
RATING_BUTTON = "PNbgpba2OzSD:4"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "format-1", tmp_path / "data")


@pytest.fixture(params=["in place", "from a backup"])
def format_1(request, tmp_path):
    """The release's files, with an import that can still be undone."""
    if request.param == "in place":
        return shutil.copytree(FIXTURES / "format-1", tmp_path / "opened")
    backup, folder = shutil.copytree(FIXTURES / "format-1", tmp_path / "backup"), tmp_path / "opened"
    Store(folder).tools.close()
    restore(backup, folder, aside=tmp_path / "aside")
    return folder


def tables_in(path):
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        tables = db.execute("select name from sqlite_master where type = 'table' and name not glob '_*'")
        return {
            name: [dict(row) for row in db.execute(f"select * from {name}")] for (name,) in tables.fetchall()
        }


async def test_every_row_of_format_1_is_kept(format_1):
    before = {name: tables_in(format_1 / name) for name in FILES}
    assert before["places.db"]["last_import"] and before["users.db"]["cards"]
    async with open_dialogue(Settings(data_dir=format_1)):
        pass
    for name, tables in before.items():
        after = tables_in(format_1 / name)
        for table, rows in tables.items():
            kept = [column for column in next(iter(rows), ()) if column != "terms"]  # which is worked out
            assert [[row[c] for c in kept] for row in after[table]] == [
                [row[c] for c in kept] for row in rows
            ]
    assert "features" in tables_in(format_1 / "places.db")["places"][0]


async def test_an_undo_that_format_1_left_pending(format_1):
    store = Store(format_1)
    assert len(await store.chargers()) == 5
    assert store.run(sources.undo, store.clock()) == "more" and len(await store.chargers()) == 4
    store.tools.close()


async def test_an_undo_of_format_1_puts_back_what_was_replaced(tmp_path):
    store = Store(shutil.copytree(FIXTURES / "format-1-undo", tmp_path / "opened"))
    assert [(site["name"], site["price"]) for site in await store.chargers()] == [("甲站新名", 2)]
    store.run(sources.undo, store.clock())
    sites = [(site["name"], site["price"], site["free"]) for site in await store.chargers()]
    assert sites == [("甲站1号桩", 1.2, 1), ("甲站2号桩", 1.2, 0)]
    assert [site["stalls"] for site in await store.chargers(by_site=True)] == [2]
    assert len(await stored_spots(store.tools, "青溪路", HERE)) == 1
    store.tools.close()


async def test_format_2(tmp_path):
    folder = shutil.copytree(FIXTURES / "format-2", tmp_path / "opened")
    async with open_dialogue(Settings(data_dir=folder), clock=Clock()) as dialogue:
        reply = await Talk(dialogue)("便宜点")
        assert (reply.query["to"], reply.query["features"]) == ("机场", {"toilets": True})
        (site,) = reply.items
        assert (site.name, site.stalls, site.price, site.parking_fee) == ("甲站", 2, 1.3, "免费")
        assert "英里" in reply.text and "BYD Seal" in (await Talk(dialogue)("/car")).text
        in_the_group = await dialogue.handle(Event(8, -100, text="第一个的网址", private=False))
        assert "https://example.org" in in_the_group.text
    store = Store(folder)
    assert store.run(sources.undo, store.clock()) == "marks"
    store.tools.close()


async def test_the_twins_of_format_2_are_merged_and_its_ids_are_kept(tmp_path):
    store = Store(shutil.copytree(FIXTURES / "format-2-twins", tmp_path / "opened"))
    (site,) = await store.chargers(min_power_kw=100)
    assert (site["free"], site["attribution"]) == (2, "© 甲; © 乙")
    assert names(await store.restaurants(keyword="smorol")) == ["Smørøl"]
    assert store.load(f"name,lat,lng,cuisine\nSmørøl,{north(50)},danish\n", "lunch").unchanged == 1
    assert store.run(sources.undo, store.clock()) == "register"
    assert [site["power_kw"] for site in await store.chargers()] == [None]
    store.tools.close()


async def test_format_3(tmp_path):
    store = Store(shutil.copytree(FIXTURES / "format-3", tmp_path / "opened"))
    (site,) = await store.chargers(min_power_kw=100)
    assert (site["free"], [other["source"] for other in site["merged_from"]]) == (2, ["register"])
    assert [place["price_level"] for place in await store.restaurants()] == [2]
    assert store.run(sources.undo, store.clock()) == "register"
    assert [site["power_kw"] for site in await store.chargers()] == [None]
    store.tools.close()


async def test_format_4(tmp_path):
    folder = shutil.copytree(FIXTURES / "format-4", tmp_path / "opened")
    async with open_dialogue(Settings(data_dir=folder), clock=Clock()) as dialogue:
        (waiting,) = await dialogue.users.write(inbox.reopen, 0)
        assert json.loads(waiting.body)["message"]["text"] == "远一点"
        reply = await Talk(dialogue)("远一点")
        assert reply.query["radius_m"] == 6000  # once, though its first effect was saved
        assert [(site.offline, site.other_fees) for site in reply.items] == [(1, "5元/次")]
        (watch,) = await dialogue.users.read(watches.held)
        assert (watch.topic, watch.asker) == (55, "Ann")
    assert (
        Registration(Party(folder / "users.db", "", ("", 0), "", ""), "issued").lasting_token() == "lasting"
    )


async def test_format_5(tmp_path):
    folder = shutil.copytree(FIXTURES / "format-5", tmp_path / "opened")
    async with open_dialogue(Settings(data_dir=folder), clock=Clock()) as dialogue:
        (street_map,) = await dialogue.tools.roads.maps()
        assert (street_map.source, street_map.is_on_disk) == ("town", True)
        drawn = await Talk(dialogue)("地图")
        assert "步行" not in drawn.text and len(drawn.picture) > 10_000
        assert (await Talk(dialogue)("how far is North Bank Station")).text.startswith("北岸车站: 922 m")
    store = Store(folder)
    assert store.run(sources.undo, store.clock()) == "town" and await store.tools.roads.maps() == []
    store.tools.close()


async def test_format_6(tmp_path):
    folder = shutil.copytree(FIXTURES / "format-6", tmp_path / "opened")
    async with open_dialogue(Settings(data_dir=folder), clock=Clock()) as dialogue:
        reply = await Talk(dialogue)("两公里内的")
        assert (reply.total, names(reply.items)) == (2, ["外婆家", "新白鹿"])


@pytest.mark.parametrize(
    "stored", sorted(FIXTURES.glob("format-*/places.db")), ids=lambda path: path.parent.name
)
def test_every_format_is_tallied_when_it_opens(tmp_path, stored):
    store = Store(shutil.copytree(stored.parent, tmp_path / "opened"))
    assert store.run(miscounted_cells) == set()
    assert store.run(lambda db: db.execute("select total(shown) from tallies").fetchone()[0]) > 0
    store.tools.close()


async def test_format_1(store, open_talk):
    store.clock.advance(13)
    for name in FILES:
        verify(store.folder / name)
    listed = [(source.name, source.places, source.attribution) for source in store.run(sources.list_sources)]
    assert listed == [("chargers", 4, None), ("more", 2, "© 示例"), ("restaurants", 3, None)]
    sites = [(site["id"], site["free"], site["power_kw"]) for site in await store.chargers()]
    assert sites == [("c1", 2, None), ("c2", 0, None), ("c3", 3, None), ("c4", 1, None), ("m1", None, 120)]
    assert store.run(status.full_spells, ("chargers", "c2"))[1] == [180]
    talk = await open_talk()
    assert names((await talk("便宜点")).items) == ["外婆家", "新白鹿"]
    pressed = await talk.dialogue.handle(Event(7, 7, button=RATING_BUTTON))
    assert names(pressed.items) == ["新白鹿", "外婆家"]
    assert "电池 60 度 · 快充最高 90 kW · 国标" in (await talk("/car")).text
    assert "城站充电场" in (await talk("/watches")).text
    assert names((await talk("家附近的浙菜")).items) == ["外婆家"]


# Conversations left at every sort of button and question by format 1's release, with what it answered next.
LEFT_OPEN = FIXTURES / "format-1-buttons"
NEXT_TURNS = [json.loads(line) for line in (LEFT_OPEN / "replies.jsonl").read_text("utf-8").splitlines()]


def gist(text):
    """A list's reading and places, or a card's place and charge; any other reply whole."""
    # The release took a walk to be as short as its straight line.
    lines = [re.sub(r" · 国标（你的车）|(?<=步行约 )\d+", "", line) for line in text.splitlines()]
    telling = [
        line for line in lines if re.search(r"^[①-⑤] | · 按\w+$|方向 |^最近的是|^充 \d|^没有符合", line)
    ]
    return [line for line in telling if "吃饭" not in line] or lines


@pytest.mark.parametrize("turn", NEXT_TURNS, ids=lambda turn: turn.get("button", f"{turn['user']}-answers"))
async def test_format_1_buttons_and_questions_do_what_they_did(store, open_talk, turn):
    shutil.copy(LEFT_OPEN / "users.db", store.folder)
    store.clock.advance(13)
    event = Event(turn["user"], turn["user"], text=turn.get("text"), button=turn.get("button"))
    reply = await (await open_talk()).dialogue.handle(event)
    assert gist(reply.text) == gist(turn["reply"])
