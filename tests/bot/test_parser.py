import json
import re
import subprocess
import sys
from datetime import datetime

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bot.language.lexicon import lexicon
from bot.language.meanings import Command, Needs, Sets, Step
from bot.language.parser import MAX_LENGTH, parse
from bot.language.scanner import scan
from data.errors import NearbyError
from data.text import fold
from tests.conftest import ROOT, SHARED, needs_shared
from tests.doubles.process import NEARBY

NOW = datetime(2026, 6, 10, 12, 10)  # a Wednesday


def slots_in(cell):
    """`radius_m=300 wants=[火锅] features=[wifi, no dogs]` as slots."""
    slots = {}
    for name, text in re.findall(r"(\w+)=(.*?)(?= \w+=|$)", cell.strip()):
        is_json = re.fullmatch(r"[\d.]+|true", text)
        slots[name] = text[1:-1].split(", ") if text[0] == "[" else json.loads(text) if is_json else text
    if "features" in slots:
        slots["features"] = {name.removeprefix("no "): name[:3] != "no " for name in slots["features"]}
    if "respelt" in slots:
        slots["respelt"] = dict([slots["respelt"]])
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
    assert parse(sentence.strip()).as_json(NOW) == slots_in(expected)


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
    json.dumps(parse(text).as_json(NOW), allow_nan=False)
    as_typed = parse(text, forgive_typos=False)
    assert all(stretch in text for stretch in (*as_typed.unparsed, *as_typed.slots.get("wants", ())))


SENTENCES = [sentence.strip() for sentence, _ in DOCUMENTED + MORE]
STRANGE_WORDS = ["zorblat", "giraffe", "龘靐", "长颈鹿", "yesterday", "tomorrow", "明天", "quiet", "安静"]


@settings(max_examples=1500)
@given(st.sampled_from(SENTENCES), st.sampled_from(STRANGE_WORDS), st.data())
def test_no_word_is_dropped_unsaid(sentence, word, data):
    """Wherever a word with a meaning is put, it is reported, or the reading changes."""
    at = data.draw(st.sampled_from([token.end for token in scan(fold(sentence))]))
    gap = " " if word.isascii() else ""
    before = parse(sentence, forgive_typos=False)
    after = parse(f"{sentence[:at]}{gap}{word}{gap}{sentence[at:]}", forgive_typos=False)
    names = [*(after.stated.wants or ()), *(after.stated.exclude or ()), after.stated.near, after.stated.to]
    names.append(after.stated.car)
    is_reported = any(word in (stretch or "") for stretch in (*after.unparsed, *names))
    is_a_time = word in ("tomorrow", "明天") and after.when is not None
    is_past = word == "yesterday" and (after.stated != before.stated or after.unparsed != before.unparsed)
    assert is_reported or is_a_time or is_past or (word == "yesterday" and before.stated.exclude)


def requests(is_wanted):
    """Every listed word that asks for something by itself."""
    asking = (Command, Step, Needs, Sets)
    words = [word for word, entry in lexicon().words.items() if is_wanted(word)]
    return sorted(
        word
        for word in words
        if {"FOOD", "SHOP", "OPERATOR"} & lexicon().words[word].tags
        or any(isinstance(meaning, asking) for meaning in lexicon().words[word].meanings)
    )


def asked_for(reading):
    wishes = {(slot, str(value)) for slot, value in reading.slots.items() if slot not in ("kind", "exclude")}
    return wishes | {reading.command, reading.step} - {None}


DENIED = st.tuples(
    st.sampled_from(["don't", "no", "not", "never", "I don't want", "please do not", "without"]).map(
        "{} ".format
    ),
    st.sampled_from(requests(str.isascii)),
) | st.tuples(
    st.sampled_from(["不要", "别", "不想要", "我不想", "先别", "请不要", "唔好"]),
    st.sampled_from(requests(lambda word: not word.isascii())),
)


@settings(max_examples=4000)
@given(DENIED)
def test_denying_a_request_never_yields_what_it_asks(denied):
    denial, request = denied
    assume(request != "太贵")  # a complaint and no request: with or without 不要, it asks for cheaper
    tokens = scan(fold(denial + request))
    assume(any(token.start == len(denial) for token in tokens))  # 不要 + 钱 is another word: free
    assert asked_for(parse(request)).isdisjoint(asked_for(parse(denial + request)))


@pytest.mark.parametrize("piece", ["九", "9", "不", "火锅", "a", "one ", "1-", "不要火锅和", "充半小时"])
def test_the_longest_sentence_is_read_and_a_longer_one_refused(piece):
    longest = (piece * MAX_LENGTH)[:MAX_LENGTH]
    assert "unparsed" in parse(longest).as_json()
    with pytest.raises(NearbyError, match="4096"):
        parse(longest + "x")


def share_right(path, *options):
    command = [sys.executable, SHARED / "utterances/score.py", path, NEARBY, "parse", *options]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    print(output)
    return float(output.splitlines()[-1].partition("%")[0])


@needs_shared
@pytest.mark.parametrize(
    ("name", "floor"),
    [("written", 100), ("public", 97.4), ("requests-en", 95), ("questions", 96), ("off-topic", 98)],
)
def test_labelled_sentences(name, floor):
    assert share_right(SHARED / f"utterances/{name}.jsonl") >= floor


@needs_shared
@pytest.mark.parametrize(
    ("name", "floor"), [("terse", 93), ("questions", 88), ("off-topic", 95), ("requests", 90)]
)
def test_our_own_labelled_sentences(name, floor):
    assert share_right(ROOT / f"tests/bot/utterances/{name}.jsonl", "--now", NOW.isoformat()) >= floor


@needs_shared
def test_unseen_sentences_beside_keywords():
    """Only the scores are shown, so that the sentences stay unread."""
    scoring = [sys.executable, SHARED / "utterances/score.py", ROOT / "tests/bot/utterances/unseen.jsonl"]
    shares = []
    for reader in ([NEARBY, "parse"], [sys.executable, "-m", "benchmarks.keywords"]):
        output = subprocess.check_output([*scoring, *reader], encoding="utf-8", cwd=ROOT)
        print(reader[-1], score := output.splitlines()[-1])
        shares.append(float(score.partition("%")[0]))
    parser, keywords = shares
    assert parser >= 93 and parser >= keywords + 5


def test_features_in_our_own_labelled_sentences():
    """The scorer cannot compare an object, so these labels stand beside `expect`."""
    lines = (ROOT / "tests/bot/utterances/requests.jsonl").read_text("utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if "features" in case]
    misses = [case["text"] for case in cases if parse(case["text"]).stated.features != case["features"]]
    assert len(cases) > 70 and len(misses) <= len(cases) // 10, misses
