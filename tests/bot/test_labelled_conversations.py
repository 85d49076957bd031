"""Whole conversations, judged by the shared scorer's checks. They run in this process, for speed."""

import json
import runpy
from collections import Counter
from datetime import datetime
from functools import cache
from typing import NamedTuple

import pytest

from bot.settings import Settings
from bot.terminal import Terminal
from bot.wiring import open_dialogue
from data.sphere import Point
from tests.conftest import ROOT, SHARED, Store, needs_shared

OURS = ROOT / "tests/bot/conversations"


class Judged(NamedTuple):
    case: str
    said: str
    verdict: str
    failed: list[str]
    reply: dict


@cache
def scorer():
    return runpy.run_path(str(SHARED / "conversations/score.py"))


def world_at(folder, now):
    """The counts of vacant stalls are as of the conversation's own time."""
    world = folder / f"{now:.0f}"
    if not world.exists():
        store = Store(world)
        store.clock.now = now
        for name in ("chargers", "restaurants", "landmarks"):
            store.load(scorer()["WORLD"] / f"{name}.csv", name, datum="wgs84")
        store.tools.close()
    return world


async def replies_to(case, folder):
    position, offset = scorer()["CITIES"][case["city"]]
    clock = datetime.fromisoformat(case["now"] + offset).timestamp
    settings = Settings(data_dir=world_at(folder, clock()))
    async with open_dialogue(settings, remember=False, clock=clock) as conversation:
        terminal = Terminal(conversation)
        await terminal.start_at(Point(*map(float, position.split(","))))
        return [await terminal.say(turn["say"]) for turn in case["turns"]]


async def judged(case, folder):
    results, before = [], {}
    for turn, whole in zip(case["turns"], await replies_to(case, folder), strict=True):
        reply = json.loads(json.dumps(whole.as_json()))
        failed = scorer()["failed_checks"](turn, reply, before)
        is_admitted = reply["unparsed"] or reply["act"] == "not_understood"
        verdict = "right" if not failed else "honest" if is_admitted else "wrong"
        if len(turn) > 1:
            results.append(Judged(case["id"], turn["say"], verdict, failed, reply))
        before = reply["query"]
    return results


def cases_in(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@needs_shared
@pytest.mark.parametrize(
    ("path", "least_right", "most_wrong"),
    [
        (SHARED / "conversations/written.jsonl", 0.98, 0.02),
        pytest.param(OURS / "tuned.jsonl", 0.97, 0.02, marks=pytest.mark.drill),
        (OURS / "unseen.jsonl", 0.85, 0.05),  # which nobody who wrote the rules has read
    ],
    ids=lambda value: getattr(value, "stem", ""),
)
async def test_labelled_conversations(tmp_path, path, least_right, most_wrong):
    turns = [turn for case in cases_in(path) for turn in await judged(case, tmp_path)]
    verdicts = Counter(turn.verdict for turn in turns)
    print(path.stem, len(turns), "turns:", dict(verdicts))
    misses = [] if path.stem == "unseen" else [turn[:4] for turn in turns if turn.failed]
    assert verdicts["right"] >= least_right * len(turns), misses
    assert verdicts["wrong"] <= most_wrong * len(turns), misses
