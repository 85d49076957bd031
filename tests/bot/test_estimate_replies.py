import re

import pytest

from bot.replies.catalogue import words_for
from tests.conftest import CHARGERS


@pytest.fixture
def rated(talk, store):
    def rate(kind, kw):
        store.load(CHARGERS.replace("快充,,8", f"{kind},{kw},8"), "chargers")

    return rate


def width(reply):
    estimate = reply.items[0].estimate
    return estimate.high_kwh - estimate.low_kwh


@pytest.mark.parametrize("question", ["附近的快充，充四十分钟", "fast chargers, charging for 40 minutes"])
async def test_a_rough_figure_is_never_called_a_most(talk, question):
    listed, card = await talk(question), await talk("1")
    for reply in (listed, card):
        assert not re.search("最多|上限|at most|bound|实际更少|give less", reply.text, re.IGNORECASE)
        assert re.search("40 (度|kWh)", reply.text) and re.search("40 (到|to) 150 kW", reply.text)


async def test_a_long_rough_stay_shows_what_a_car_would_take(talk):
    reply = await talk("附近的快充，充三个小时")
    assert reply.items[0].estimate.kwh == 180 and "180 度" not in reply.text and "粗算：约 " in reply.text


async def test_time_to_spare_is_not_called_a_close_call(talk, rated):
    rated("快充", 250)
    listed = await talk("我开Model 3，还剩20%，附近的快充，充30分钟能到70%吗")
    estimate = listed.items[0].estimate
    assert estimate.verdict == "marginal" and estimate.minutes_needed <= 24 and estimate.minutes_high > 30
    card = await talk("1")
    assert "多半够" in listed.text and "勉强" not in listed.text + card.text
    assert f"多半够 · 约需 {estimate.minutes_needed} 分钟，慢则 {estimate.minutes_high} 分钟" in card.text
    assert "勉强" in (await talk(f"充{estimate.minutes_needed + 1}分钟呢")).text


async def test_a_doubt_of_room_is_named(talk, rated):
    rated("快充", 120)
    await talk("附近的快充，充一个小时够不够充30度")
    assert re.search(r"多半够 · 约需 \d+ 分钟，只要电池装得下", (await talk("1")).text)


@pytest.mark.parametrize(
    ("language", "search"),
    [
        ("zh-Hans", "附近的充电桩，充六十分钟"),
        ("zh-Hant", "附近的充電樁，充六十分鐘"),
        ("en", "chargers, for 60 minutes"),
    ],
)
@pytest.mark.parametrize(
    ("post", "facts"), [(("快充", 120), ("soc_now", "battery_kwh")), (("慢充", 22), ("car_max_ac_kw",))]
)
async def test_one_fact_is_asked_for_and_its_example_narrows_the_range(
    talk, rated, language, search, post, facts
):
    rated(*post)
    words, reply = words_for(language), await talk(search)
    for fact in facts:
        questions = [words(f"narrow_{one}") for one in ("soc_now", "battery_kwh", "car_max_ac_kw")]
        assert [line for line in reply.lines if line in questions] == [words(f"narrow_{fact}")]
        before, example = width(reply), re.search("[「“](.+)[」”]", words(f"narrow_{fact}"))[1]
        reply = await talk(example)
        assert width(reply) < 0.9 * before and not reply.as_json()["unparsed"]


@pytest.mark.parametrize("answer", ["30%", "百分之三十", "三成", "30"])
async def test_a_bare_figure_answers_the_question_of_the_charge(talk, answer):
    assert "现在还剩多少电" in (await talk("附近的快充，充四十分钟")).text
    reply = await talk(answer)
    assert "充 40 分钟 · 30%" in reply.lines and "现在还剩多少电" not in reply.text


@pytest.mark.parametrize("answer", ["60", "60度", "60 kWh"])
async def test_a_bare_figure_answers_the_question_of_the_battery(talk, rated, answer):
    rated("快充", 120)
    assert "电池大小" in (await talk("附近的快充，还剩30%，充一个小时")).text
    reply = await talk(answer)
    assert "充 60 分钟 · 电池 60 度 · 30%" in reply.lines and "need_kwh" not in reply.query


@pytest.mark.parametrize("answer", ["7", "7kW", "7千瓦"])
async def test_a_bare_figure_answers_the_question_of_the_cars_charger(talk, rated, answer):
    rated("慢充", 22)
    assert "慢充功率" in (await talk("附近的充电桩，充一个小时")).text
    reply = await talk(answer)
    assert reply.items[0].estimate.power_kw == 7 and "min_power_kw" not in reply.query


async def test_a_bare_figure_is_no_fact_where_none_was_asked_for(open_talk):
    talk = await open_talk(demo=True)
    await talk.at()
    assert "还剩多少电" not in (await talk("附近的快充，充四十分钟")).text
    assert (await talk("80%")).act == "not_understood"


async def test_a_need_that_may_not_fit_asks_for_the_battery(talk, rated):
    rated("快充", 120)
    reply = await talk("附近的快充，要充55度")
    assert "电池可能装不下" in reply.text and "电池大小" in reply.text
    assert (await talk("100")).items[0].estimate.minutes_needed > 30


@pytest.mark.parametrize("question", ["充到80多少钱", "充到八十多少钱", "充到90多少钱"])
async def test_how_much_after_a_bare_figure_is_no_typo(talk, question):
    await talk("电池60度还剩20%，附近的快充")
    reply = await talk(question)
    assert reply.query["soc_target"] in (80, 90) and "烧钱" not in reply.text and not reply.unparsed


@pytest.mark.parametrize(
    ("post", "said", "in_the_list", "on_the_card"),
    [
        (("慢充", 22), "电池70度还剩30%，充两个小时够不够到90%", "多半不够 · 约差", "多半不够"),
        (
            ("快充", 120),
            "电池60度还剩80%，充一个小时够不够充30度",
            "不够 · 电池装不下这么多",
            "电池只装得下 12 度",
        ),
        (("快充", 120), "充两个小时够不够充100度", "不够 · 电池可能装不下这么多", "电池大小能算得更准"),
        (("快充", 120), "电池60度还剩85%，充到80%要多久", "现有的电已经够了", "现有的电已经够了"),
        (
            ("快充", 120),
            "电池75度还剩40%，充十分钟够不够跑150公里",
            "够 · 现有的电已经够了",
            "现有的电已经够了",
        ),
        (("慢充", 22), "充十个小时", "约 43 度", "到那时电池多半已经充满"),
    ],
)
async def test_a_verdict_gives_its_true_reason(talk, rated, post, said, in_the_list, on_the_card):
    rated(*post)
    assert in_the_list in (await talk(f"附近的充电桩，{said}")).text
    assert on_the_card in (await talk("1")).text


async def test_a_distance_answers_how_much_is_needed(talk):
    assert (await talk("附近的快充，充四十分钟够不够")).text == "你需要充多少度？"
    reply = await talk("200公里")
    assert (reply.query["radius_m"], reply.items[0].estimate.need_kwh) == (3000, 32)
