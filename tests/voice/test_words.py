"""Homophones, corrections and answers, as text."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.language.corrections import WhichPart, corrected
from bot.language.homophones import mended
from bot.language.parser import Context, parse
from bot.language.speech import guide_for, is_no, is_yes
from tests.conftest import ROOT


@pytest.mark.parametrize(
    ("wordings", "meant"),
    [
        (["哪儿有直流状"], "哪儿有直流桩"),
        (["我想吃小龙宝"], "我想吃小笼包"),
        (["哪里有魂囤"], "哪里有馄饨"),
        (["想吃代椒饭", "想吃盖椒饭"], "想吃盖浇饭"),
        (["附近的三菜鱼"], "附近的酸菜鱼"),
        (["东站那边又没有快充"], "东站那边有没有快充"),
        (["the closest burger", "the closest burger king"], "the closest burger king"),
        (["比亚迪海报，找个快充"], "比亚迪海豹，找个快充"),
        (["附近有没有海底喽"], "附近有没有海底捞"),
        (["我海先过敏，找个别的管子"], "我海鲜过敏，找个别的馆子"),
        (["Launch under 50 a head", "Lunch under 50 a head"], "Lunch under 50 a head"),
    ],
)
def test_a_homophone_is_mended_where_more_is_then_understood(wordings, meant):
    assert mended(wordings, Context(), [], []) == meant


@pytest.mark.parametrize(
    "wordings",
    [
        ["晚上11点还能进去充电的地方"],
        ["找个快充补四十分钟的电"],
        ["附近有没有药店"],
        ["想去吃阿桂嫂砂锅局"],
        ["fast chargers with a zip line nearby", "fast chargers with a line nearby"],
        ["chargers over 15 kW, zorp", "chargers over 50 kW, top"],
    ],
)
def test_an_everyday_word_a_figure_and_a_word_not_understood_stay(wordings):
    assert mended(wordings, Context(), [], []) == wordings[0]


def test_a_name_that_is_really_there_comes_before_a_listed_word():
    assert mended(["我想吃小龙宝"], Context(), [], ["小龙宝（武林店）"]) == "我想吃小龙宝"
    assert mended(["找家香菜"], Context(), [], ["湘菜"]) == "找家湘菜"
    assert mended(["不要香菜"], Context(), [], ["湘菜"]) == "不要香菜"
    assert mended(["和风酒家的电话"], Context(), ["荷风酒家"], []) == "荷风酒家的电话"


@pytest.mark.drill
def test_right_words_seldom_change_their_meaning():
    files = (file for file in (ROOT / "tests/bot/utterances").glob("*.jsonl") if file.stem != "unseen")
    texts = [json.loads(line)["text"] for file in files for line in file.read_text("utf-8").splitlines()]
    changed = [text for text in texts if parse(mended([text], Context(), [], [])).slots != parse(text).slots]
    assert len(texts) > 1000 and len(changed) <= len(texts) / 300, changed


@pytest.mark.parametrize(
    ("heard", "message", "meant"),
    [
        ("10公里内的快充", "四公里不是十公里", "四公里内的快充"),
        ("电量还剩百分之四十", "14%，不是40%", "电量还剩14%"),
        ("1.8块一度以下的快充", "应该是一块二", "1.2块一度以下的快充"),
        ("2个人，人均80以内，500米内", "人数不对，6个", "6个人，人均80以内，500米内"),
        ("人均100以内，评分4.8以上的火锅", "不对，是4.2", "人均100以内，评分4.2以上的火锅"),
        ("充40分钟，60千瓦以上", "后面那个数是50", "充40分钟，50千瓦以上"),
        ("3公里内100千瓦的快充", "不对，5公里，150千瓦", "5公里内150千瓦的快充"),
        ("人均150以内的鲁菜，要有包间", "错了，我要吃粤菜", "人均150以内的粤菜，要有包间"),
        ("走路5分钟内的瑞星", "瑞幸咖啡的瑞幸", "走路5分钟内的瑞幸"),
        ("2公里内有空味的快充", "空位*", "2公里内有空位的快充"),
        ("charge from 50% to 80%", "I'm at 15, not 50", "charge from 15% to 80%"),
        ("breakfast at 7:50 tomorrow", "7:15", "breakfast at 7:15 tomorrow"),
        ("cheap Roman open late", "I said ramen!", "cheap ramen open late"),
        ("last chargers with toilets", "no, fast", "fast chargers with toilets"),
        ("特来电的快充", "特来电，不是特来点", "特来电的快充"),
        ("晚上4点还营业的烧烤", "晚上十点", "晚上十点还营业的烧烤"),
        ("3公里内的火锅", "不对，第二家", None),
        ("不要火锅，人均80", "不对，我要火锅", "火锅，人均80"),
        ("没有包间的火锅", "不对，是有包间", "包间的火锅"),
        ("chargers without toilets", "I said with toilets", "chargers toilets"),
        ("sushi within 2 km", "I didn't say sushi, I said Sichuan", "sichuan within 2 km"),
        ("人均50以内的川菜", "谁说川菜了，我要湘菜", "人均50以内的湘菜"),
        ("chargers over 50 kW within 2 km", "the second number is 3", "chargers over 50 kW within 3 km"),
        ("tie food near me", "I said T-H-A-I", "thai food near me"),
        ("第一个有空位叫我", "不对，是第二个", "第二个有空位叫我"),
        ("restaurants within 2 km", "sorry, chargers within 3 km", None),
        ("cheap Roman near me", "I meant ramen, the noodles", None),
        *(
            ("人均100以内的火锅", remark, None)
            for remark in ("第二家不是火锅", "这不是火锅", "是的", "3", "二")
        ),
        *(
            ("sushi within a 15 minute walk", remark, None)
            for remark in ("that's not sushi", "Kumo is not sushi", "we are 4", "1 or 2?", "Two", "800")
        ),
        ("今晚6点吃杭帮菜", "不对，明天七点", None),
        ("100千瓦的快充", "不是100，是150千瓦的慢充", None),
        ("sushi within 2 km", "no pork", None),
        ("附近的火锅", "不要辣", None),
        ("附近的火锅", "找个不是很贵的", None),
    ],
)
def test_a_correction_mends_just_its_part(heard, message, meant):
    assert corrected(heard, message) == meant


@given(st.integers(23, 350), st.integers(23, 350), st.sampled_from(["不对，是{}", "{}千瓦", "no, {} kW"]))
def test_any_power_replaces_any_other(old, new, form):
    meant = None if old == new else f"有空位的快充，{new}千瓦以上"
    found = corrected(f"有空位的快充，{old}千瓦以上", form.format(new))
    assert (found and parse(found).slots) == (meant and parse(meant).slots)


PIECES = ["不对", "不是", "是", "，", " ", "not", "no", "改成", "的", "*", "前面那个数", "İ", "🙂", "'"]
PIECES += ["50", "一百五", "%", "公里", "半小时", "7:15", "到", "火锅", "快冲", "sushi"]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@settings(max_examples=400)
@given(texts, texts)
def test_any_words_are_mended_in_place_or_left(heard, message):
    assert len(mended([heard], Context(), [message], [])) == len(heard)
    with suppress(WhichPart):
        meant = corrected(heard, message)
        assert meant is None or len(meant) <= len(heard) + 2 * len(message)


def test_only_a_whole_yes_is_one():
    yeses = [
        "对对，确认。",
        "是的",
        "確認",
        "Yes, please!",
        "OK",
        "That's right.",
        "是的，清空吧",
        "好的谢谢",
    ]
    others = ["", "？", "谢谢", "你好", "不对", "not right", "不是", "好吃的", "yes but not home", "是一百五"]
    assert all(map(is_yes, yeses))
    assert all(map(is_no, ["不要", "不对", "No thanks", "don't", "that's not what I said"]))
    assert not any(map(is_yes, others))


def test_the_guide_keeps_room_for_our_own_words():
    bare, full = (
        guide_for("en", []),
        guide_for("en", [f"{name} {n}" for n in range(50) for name in ("Café", "酒家")]),
    )
    for language, most in (("zh", 60), ("en", 170)):
        assert 0 < len(full.prompts[language].removeprefix(bare.prompts[language])) <= most
