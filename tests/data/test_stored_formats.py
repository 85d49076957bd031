"""Every released format opens whole. The files in `tests/fixtures` are never written again."""

import json
import re
import shutil

import pytest

from bot.dialogue.events import Event
from data.store import sources, status
from data.store.backup import FILES, verify
from tests.conftest import ROOT, names

RATING_BUTTON = "PNbgpba2OzSD:4"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "data")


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
    assert store.run(sources.undo, store.clock()) == "more" and len(await store.chargers()) == 4


# Conversations left at every sort of button and question by format 1's release, with what it answered next.
LEFT_OPEN = ROOT / "tests/fixtures/format-1-buttons"
NEXT_TURNS = [json.loads(line) for line in (LEFT_OPEN / "replies.jsonl").read_text("utf-8").splitlines()]


def gist(text):
    """A list's reading and places, or a card's place and charge; any other reply whole."""
    lines = [re.sub(r" · 国标（你的车）", "", line) for line in text.splitlines()]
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
