import json
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.language.lexicon import lexicon
from bot.language.parser import MAX_LENGTH, parse
from data.errors import NearbyError
from tests.conftest import ROOT, SHARED, needs_shared
from tests.doubles.process import NEARBY


def slots_in(cell):
    """`radius_m=300 wants=[火锅]` as slots."""
    slots = {}
    for name, text in re.findall(r"(\w+)=(.*?)(?= \w+=|$)", cell.strip()):
        is_json = re.fullmatch(r"[\d.]+|true", text)
        slots[name] = text[1:-1].split(", ") if text[0] == "[" else json.loads(text) if is_json else text
    return {"unparsed": []} | slots


DOCUMENTED = re.findall(
    r"^\| (.+?) \| `(\w+=.+)` \|$", (ROOT / "docs/what-to-say.md").read_text("utf-8"), re.MULTILINE
)
MORE = [
    line.split("→")
    for line in (ROOT / "tests/bot/sentences.txt").read_text("utf-8").splitlines()
    if "→" in line
]


def test_the_page_of_examples_was_found():
    assert len(DOCUMENTED) > 30


@pytest.mark.parametrize(("sentence", "expected"), DOCUMENTED + MORE)
def test_sentences(sentence, expected):
    assert parse(sentence.strip()).as_json() == slots_in(expected)


def chinese(number, two="二"):
    text, gap = "", False
    for size, unit in ((10_000, "万"), (1000, "千"), (100, "百"), (10, "十"), (1, "")):
        digit, number = divmod(number, size)
        if digit:
            word = two if digit == 2 and size > 10 else "零一二三四五六七八九"[digit]
            text, gap = text + "零" * gap + word + unit, False
        elif text:
            gap = True
    return text.removeprefix("一") if text.startswith("一十") else text


@settings(max_examples=500)
@given(st.integers(1, 99_999))
def test_any_number_reads_back_as_itself(number):
    wide = str(number).translate({ord("0") + n: 0xFF10 + n for n in range(10)})
    for written in (str(number), f"{number:,}", wide, chinese(number), chinese(number, "两")):
        assert parse(f"{written}米以内的快充").slots["radius_m"] == number, written
        assert parse(f"人均{written}以内").slots["price_max"] == number, written


@given(st.integers(1, 999), st.integers(1, 9))
def test_decimals_and_kilowatts_read_back(whole, tenth):
    for written in (f"{whole}.{tenth}", f"{chinese(whole)}点{chinese(tenth)}"):
        assert parse(f"{written}千瓦以上的桩").slots["min_power_kw"] == pytest.approx(whole + tenth / 10)
    assert parse(f"{chinese(whole)}千瓦以上的桩").slots["min_power_kw"] == whole


PIECES = st.sampled_from(
    sorted(lexicon().words) + sorted(lexicon().units) * 10 + list("0159十百千万半点个，- ") * 100
)
JUMBLES = st.lists(PIECES | st.text(max_size=3), max_size=12).map("".join)


@settings(max_examples=1500)
@given(JUMBLES | st.text(st.characters()))
def test_no_text_raises_and_what_is_reported_was_said(text):
    patch = parse(text)
    assert all(stretch in text for stretch in (*patch.unparsed, *patch.slots.get("wants", ())))
    json.dumps(patch.as_json(), allow_nan=False)


@pytest.mark.parametrize("piece", ["九", "9", "不", "火锅", "a", "one ", "1-", "不要火锅和", "充半小时"])
def test_the_longest_sentence_is_read_and_a_longer_one_refused(piece):
    longest = (piece * MAX_LENGTH)[:MAX_LENGTH]
    assert "unparsed" in parse(longest).as_json()
    with pytest.raises(NearbyError, match="4096"):
        parse(longest + "x")


@needs_shared
@pytest.mark.parametrize(("name", "floor"), [("written", 97), ("public", 92)])
def test_labelled_sentences(name, floor):
    folder = SHARED / "utterances"
    command = [sys.executable, folder / "score.py", folder / f"{name}.jsonl", NEARBY, "parse"]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert float(output.splitlines()[-1].partition("%")[0]) >= floor, output
