"""A list fits a phone of 40 columns."""

from math import ceil
from unicodedata import east_asian_width

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.replies.layout import cut_to, height, packed
from data.sphere import Point
from tests.conftest import SHARED, needs_shared

PLAIN = [
    "附近的充电桩",
    "附近有没有空闲的快充",
    "附近有什么吃的",
    "四个人三百以内，明天中午营业，要有包间",
    "去机场的路上找个有厕所的快充",
    "附近有沒有可以帶狗的餐廳",
    "find a charger, cheapest first",
    "find vegetarian food, open tonight at 9",
    "find a fast charger with toilets on the way to the airport",
]
WITH_ESTIMATES = [
    "附近有没有空闲的快充桩，我这车还要充四十分钟",
    "60度的电池还剩20%，附近的充电桩，充四十分钟够不够到80%",
    "附近找个旁边有饭吃的快充，充半小时",
    "附近的快充，充50块钱",
    "find a charger, 60 kWh battery at 20%, is 40 minutes enough for 80%",
    "find a vacant fast charger, charging for 40 minutes, cheapest first",
]


def columns(text):
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def lines_of(reply):
    return sum(max(1, ceil(columns(line) / 40)) for line in reply.text.splitlines())


async def check_pages(talk, sentence):
    reply = await talk(sentence)
    most_lines = 18 if sentence not in WITH_ESTIMATES else 29 if reply.language == "en" else 26
    for _ in range(3):
        assert reply.act == "list" and lines_of(reply) <= most_lines, reply.text
        assert len(talk.labels) <= 12 and {"①", "✓"} <= {label[0] for label in talk.labels}
        assert not any(jargon in reply.text for jargon in ("按桩", "Post", "Mo-", "24/7"))
        reply = await talk("more" if reply.language == "en" else "下一页")


@pytest.mark.parametrize("sentence", PLAIN + WITH_ESTIMATES)
async def test_the_demos_lists(open_talk, sentence):
    talk = await open_talk(demo=True)
    await talk.at(is_pin=True)
    await check_pages(talk, sentence)


@needs_shared
@pytest.mark.parametrize(
    ("name", "position", "sentences"),
    [
        ("osm-copenhagen-restaurants.geojson", (55.6786, 12.579), ["find vegan food", "附近有什么吃的"]),
        ("afdc-washington.csv", (47.6062, -122.3321), ["find a charger", WITH_ESTIMATES[4]]),
        ("bundesnetzagentur-berlin.csv", (52.52, 13.405), ["附近的充电桩", WITH_ESTIMATES[1]]),
        ("openchargemap-berlin.json", (52.52, 13.405), ["find a charger", WITH_ESTIMATES[4]]),
    ],
)
async def test_lists_of_real_places_with_long_names(store, open_talk, name, position, sentences):
    store.load(SHARED / "data/places" / name)
    talk = await open_talk()
    await talk.at(Point(*position))
    for sentence in sentences:
        await check_pages(talk, sentence)


async def test_the_buttons_that_do_not_fit_are_one_press_away(open_talk):
    talk = await open_talk(demo=True)
    await talk.at()
    listed = await talk("附近的充电桩")
    assert "🗺 地图" not in talk.labels
    assert (await talk.press("更多")).text == listed.text and "🗺 地图" in talk.labels
    assert (await talk.press("返回")).as_json() == listed.as_json()


TEXTS = st.text("ab 火锅🟢·", max_size=90)


@given(st.lists(TEXTS, max_size=8), st.integers(1, 3))
def test_packed_lines_never_wrap(parts, most):
    lines = packed(parts, most)
    assert height(lines) == len(lines) <= most and all(columns(line) <= 40 for line in lines)


@given(TEXTS, st.integers(2, 60))
def test_a_cut_text_fits_and_shows_that_it_was_cut(text, room):
    cut = cut_to(text, room)
    assert columns(cut) <= room and (cut == text or (cut.endswith("…") and text.startswith(cut[:-1])))
