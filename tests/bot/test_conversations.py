import asyncio
import io
import json
import tomllib
from string import Formatter

import aiohttp
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from bot.replies.catalogue import LANGUAGES, words_for
from bot.settings import Settings
from bot.telegram.outgoing import body
from bot.wiring import open_dialogue
from data.feeds.nominatim import Geocoder
from tests.bot.test_grammar import EXAMPLES
from tests.bot.test_parser import DOCUMENTED, JUMBLES, MORE
from tests.conftest import CHARGERS, HERE, ROOT, Talk, names, north
from tests.doubles import services
from tests.doubles.server import serving

FOUNDING = "附近有没有空闲的快充桩，我这车还要充四十分钟"


async def test_the_founding_question(talk, store):
    reply = await talk(FOUNDING)
    assert reply.lines[0] == "空闲 · 快充 · 3 公里内 · 按距离"
    assert "① 955 米 · 西湖文化广场站" in reply.lines
    assert all(
        part in reply.text
        for part in ("空闲 2/8", "空位更新：刚刚", "粗算：40 度（", "功率未知", "每分钟 1 度")
    )
    assert "最多" not in reply.text and "上限" not in reply.text
    assert (await talk(FOUNDING)).as_json() == reply.as_json()
    store.load(CHARGERS.replace("快充,,8", "快充,120,8"), "chargers")
    reply = await talk(FOUNDING)
    assert "最多 80 度" in reply.text and "上限" in reply.text and "粗算" not in reply.text


async def test_the_founding_meals(talk):
    assert "① 508 米 · 外婆家" in (await talk("附近有什么吃的")).lines
    reply = await talk("走两步有什么吃的")
    assert (reply.total, reply.query["radius_m"]) == (0, 300)
    assert "最近的是 508 米 · 外婆家" in reply.text and "「300 米内」" in reply.text
    assert names((await talk.press("扩大")).items) == ["外婆家"]
    assert names((await talk("开车十分钟有什么吃的")).items) == ["外婆家", "新白鹿"]
    assert names((await talk("评分高的")).items) == ["新白鹿", "外婆家"]
    reply = await talk("便宜点")
    assert (names(reply.items), reply.query["radius_m"]) == (["外婆家", "新白鹿"], 3000)


async def test_anything_asks_once_with_what_is_nearby(talk):
    assert (await talk("随便吃点")).items == []
    assert talk.labels == ["杭帮菜", "随便，都行"]
    assert names((await talk.press("杭帮菜")).items) == ["外婆家"]
    assert (await talk("附近随便吃点")).items


async def test_context_sets_a_default_and_says_why(talk):
    await talk("三公里内评分高的餐厅")
    reply = await talk("带着老人，找个地方吃饭")
    assert reply.query["sort"] == "distance" and "老人" in reply.text
    reply = await talk("快没电了")
    assert reply.query["free_only"] and "电量不多" in reply.text


async def test_a_question_waits_for_its_location(store, open_talk):
    store.load_examples()
    talk = await open_talk()
    reply = await talk(FOUNDING)
    assert reply.asks_location and not reply.items
    assert all(way in reply.text for way in ("坐标", "地图链接", "地名", "粗算"))
    assert names((await talk("30.2741, 120.1551")).items) == ["西湖文化广场站"]


async def test_follow_ups_change_only_what_they_name(open_talk):
    talk = await open_talk(demo=True)
    await talk.at()
    first = await talk("不要火锅，人均五十以内")
    assert first.query == {
        "kind": "restaurant",
        "exclude": ["火锅"],
        "price_max": 50,
        "radius_m": 1000,
        "sort": "distance",
    }
    wider = await talk("远一点也行")
    assert wider.query == first.query | {"radius_m": 2000} and wider.total > first.total
    page = await talk("换一批")
    assert page.query == wider.query and page.items[0].meter >= wider.items[-1].meter
    assert not {item.id for item in page.items} & {item.id for item in wider.items}
    assert [item.id for item in (await talk("第二家怎么走")).items] == [page.items[1].id]
    assert (await talk("算了，找充电桩")).query == {"kind": "charger", "radius_m": 3000, "sort": "distance"}


@pytest.mark.parametrize(
    ("turns", "slot", "value"),
    [
        (["人均八十以内", "便宜点", "再便宜点"], "price_max", 60),
        (["充电桩", "快一点"], "charger_type", "fast"),
        (["快充", "快一点", "快一点"], "min_power_kw", 180),
        (["两公里内的餐厅", "近一点"], "radius_m", 1000),
        (["快充", "慢充也行"], "charger_type", None),
        (["不要火锅", "也不要烧烤"], "exclude", ["火锅", "烧烤"]),
        (["想吃火锅", "不要火锅"], "wants", None),
        (["人均五十以内", "价格无所谓"], "price_max", None),
        (["三公里", "充电桩"], "radius_m", 3000),
        (["五百米", "餐厅"], "radius_m", 500),
    ],
)
async def test_steps(talk, turns, slot, value):
    for text in turns:
        reply = await talk(text)
    assert reply.query.get(slot) == value


async def test_the_demo_is_labelled_never_stale_and_narrows_with_each_filter(store, open_talk):
    store.load_examples()
    talk = await open_talk(demo=True)
    await talk.at()
    store.clock.advance(30)
    replies = [
        await talk(text)
        for text in ("附近的充电桩", "快充", "有空位的", "120千瓦以上", "一公里内", "你好", "/help")
    ]
    totals = [reply.total for reply in replies[:5]]
    assert totals == sorted(set(totals), reverse=True) and totals[-1] > 0
    assert all("演示" in reply.lines[0] and "西湖文化广场站" not in reply.text for reply in replies)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("有包间能看球的川菜", "「看球」没听懂或查不了，未采用"),
        ("有包间能带狗的川菜", "川菜 · 包间、可带狗 · 1 公里内"),
        ("Any free chargers?", "I read “free” as vacant"),
        ("有没有免费的充电桩", "没说它是否符合「免费」"),
        ("五十公里内的餐厅", "50 公里超出可搜的范围，已改为 5 公里"),
        ("找快充，充九千分钟", "未采用"),
        ("附近有沒有快充", "快充 · 3 公里內 · 按距離"),
        ("附近有冇快叉", "快充 · 3 公里內"),
        ("想吃麻婆豆腐", "麻婆豆腐（含川菜）"),
        ("今天天气不错", "我不查天气"),
        ("我十分开心", "没听懂"),
        ("我在杭州", "太大了"),
        ("火星基地附近的快充", "没找到「火星基地」"),
        ("https://maps.app.goo.gl/abc", "读不出坐标"),
        ("字" * 4097, "最多 4096"),
    ],
    ids=lambda value: value[:12],
)
async def test_the_reply_says_how_it_took_the_words(talk, text, said):
    assert said in (await talk(text)).text


async def test_a_name_or_a_figure_keeps_the_language(talk):
    for text, language in (
        ("附近有什麼吃的", "zh-Hant"),
        ("便宜的", "zh-Hant"),
        ("KFC", "zh-Hant"),
        ("food nearby", "en"),
        ("2km", "en"),
        ("远一点", "zh-Hans"),
    ):
        assert (await talk(text)).language == language, text


async def test_named_places(talk, store):
    reply = await talk("我在西湖文化广场站附近，两公里内有什么吃的")
    assert reply.lines[0].startswith("西湖文化广场站附近") and reply.items[0].meter > 1400
    store.load(
        f"name,lat,lng\n银泰城(北店),{north(9000)}\n银泰城(南店),{north(-700)}\n", "marks", kind="landmark"
    )
    await talk.at()
    assert (await talk("银泰城附近的餐厅")).items == []
    assert talk.labels == ["① 银泰城(南店)", "② 银泰城(北店)"]
    assert (await talk.press("南店")).lines[0].startswith("银泰城(南店)附近")
    assert (await talk("远一点")).lines[0].startswith("银泰城(南店)附近")
    assert (await talk("附近有什么吃的")).items[0].meter == 508


async def test_an_empty_answer_names_the_filter_at_fault(talk):
    reply = await talk("两公里内评分4.5以上，人均七十以内的餐厅")
    assert reply.total == 0 and "★≥4.5」排除" in reply.text and "人均≤70」排除" in reply.text
    assert names((await talk.press("人均≤70")).items) == ["新白鹿"]


async def test_full_broken_and_unknown_read_differently(store, open_talk):
    store.load(
        f"name,lat,lng,free,status\n无状态,{north(100)},,\n满了,{north(200)},0,\n坏了,{north(300)},,故障\n"
    )
    talk = await open_talk()
    await talk.at()
    store.clock.advance(5)
    assert (await talk("充电桩")).lines[1:] == [
        "共 3 个 · 空位更新：5 分钟前",
        "① 100 米 · 无状态",
        "② 200 米 · 满了",
        "🔴 已满 0",
        "③ 300 米 · 坏了",
        "⛔ 故障",
    ]
    reply = await talk("有空位的")
    assert (
        reply.items == []
        and "100 米 · 无状态\n数据里没说它是否符合「空闲」" in reply.text
        and "🟢" not in reply.text
    )


async def test_is_it_enough(talk, store):
    store.load(CHARGERS.replace("快充,,8", "快充,120,8"), "chargers")
    reply = await talk("60度的电池还剩20%，充四十分钟够不够到80%")
    assert "需要 36 度" in reply.text and reply.items[0].estimate.enough and "粗算" not in reply.text
    assert "不够 · 约差" in (await talk("充十分钟呢")).text
    assert "勉强" in (await talk("充半小时")).text


async def test_the_one_missing_fact_is_asked_for(talk):
    reply = await talk("附近的快充，充四十分钟够不够")
    assert (reply.items, reply.text) == ([], "你需要充多少度？")
    assert (await talk.press("80%")).text == "你的电池是多少度的？"
    assert (await talk("60")).lines[-1] == "现在还剩百分之几？"
    assert (await talk("两成")).items[0].estimate.need_kwh == 36


async def test_the_car_is_remembered_and_its_charge_expires(talk, store):
    store.load(
        f"name,lat,lng,plugs,price\n欧标站,{north(100)},CCS2 150kW,2\n"
        f"国标站,{north(200)},GB/T DC 120kW,1.5\n",
        "more",
    )
    assert "电池 60 度 · 快充最高 90 kW · 国标" in (await talk("我的车60度，最高充90千瓦，国标")).text
    reply = await talk("附近的快充，还剩20%，充20分钟")
    assert names(reply.items) == ["国标站", "西湖文化广场站"] and "国标（你的车）" in reply.lines[0]
    estimate = reply.items[0].estimate
    assert (estimate.power_kw, estimate.kwh) == (90, 30)
    assert f"约 ¥{estimate.likely_kwh * 1.5:.0f}" in (await talk.press("①")).text
    assert len((await talk.press("所有接口", reply)).items) == 3
    store.clock.advance(61)
    assert "soc_now" not in (await talk("充半小时")).query
    assert "Tesla Model 3 RWD · 电池 57 度" in (await talk("/car Model 3")).text
    assert "什么都没改" in (await talk("/car 附近")).text
    assert "CCS2" in (await talk("/car 64 kWh 90 kW CCS2")).text


async def test_every_view_of_a_rough_figure_says_so(talk):
    for text in ("快充，充半小时", "第一家", "返回", "充20度要多久", "按完成时间", "五百米内"):
        assert "粗算" in (await talk(text)).text, text


async def test_eating_while_charging(talk, store):
    store.load(
        "name,lat,lng,cuisine\n楼下面馆,30.2800,120.163231,面\n远处面馆,30.2890,120.163231,面\n", "more"
    )
    await talk(FOUNDING)
    reply = await talk("充电的时候去哪吃饭")
    assert (names(reply.items), reply.query["radius_m"]) == (["楼下面馆"], 800)
    assert "单程走 2 分钟，能吃 36 分钟" in reply.text
    assert "按 60 kW 算 40 度" in (await talk.press("回到充电站")).text
    await talk("充十五分钟")
    assert "来不及" in (await talk("充电的时候去哪吃饭")).text
    reply = await talk("十公里内找个旁边有饭吃的快充")
    assert names(reply.items) == ["西湖文化广场站"] and "楼下面馆" in reply.text


async def test_with_no_roads_a_walk_is_longer_than_its_line_and_the_radius_is_not(talk, store):
    store.load("name,lat,lng,cuisine\n远处面馆,30.2860,120.163231,面\n", "more")
    await talk(FOUNDING)
    reply = await talk("充电的时候去哪吃饭")
    assert "774 米 · 远处面馆" in reply.text and "单程走 14 分钟，只能吃 12 分钟" in reply.text
    radii = [
        (await talk(said)).query["radius_m"]
        for said in ("走两步有什么吃的", "开车十分钟的充电桩", "改成步行")
    ]
    assert radii == [300, 3000, 800] and "按道路" not in talk.last.text


async def test_an_old_position_is_named_and_an_older_one_is_gone(talk, store):
    store.clock.advance(180)
    reply = await talk("附近有什么吃的")
    assert "3 小时前" in reply.text and (await talk.press("更新位置")).asks_location
    store.clock.advance(22 * 60)
    assert (await talk.press("评分", reply)).notice
    assert (await talk("附近有什么吃的")).asks_location
    await talk.dialogue.expire()
    assert b"30.2741" not in b"".join(path.read_bytes() for path in store.folder.glob("users.db*"))


async def test_a_button_on_a_place_that_has_gone(talk, store):
    reply = await talk(FOUNDING)
    store.load(CHARGERS.replace("c1,", "c9,"), "chargers", replace=True)
    assert "不在数据里" in (await talk.press("①", reply)).text


async def test_the_detail_view_of_a_restaurant(talk, store):
    store.load(
        f"name,lat,lng,cuisine,hours,phone,address\n早市,{north(160)},sichuan,06:00-12:30,0571-1,青溪路1号\n",
        "list",
        attribution="© 某某",
    )
    await talk("附近有什么吃的")
    assert (await talk("1")).lines == [
        "早市",
        "北方向 160 米 · 步行约 3 分钟（按直线估算）",
        "📍 青溪路1号",
        "川菜",
        "🕒 12:30 打烊",
        "每天 06:00–12:30",
        "☎ 0571-1",
        "",
        "数据：list · © 某某 · 刚刚更新",
    ]


async def test_amap_is_merged_live_and_never_stored(store, open_talk):
    amap = services.Amap(30)
    store.load("name,lat,lng,cuisine\n高德小馆1号,30.2742,120.1551,川菜\n")
    async with serving(amap.handle) as url:
        talk = await open_talk(amap_url=url, amap_key=services.KEY)
        await talk.at()
        reply = await talk("附近的川菜")
        assert reply.total == 30 and [item.source for item in reply.items[:2]] == ["test", "amap:live"]
        assert amap.requests[0].query["location"] == "120.159794,30.271771" and "高德地图" in reply.text
        assert names((await talk.press("评分")).items)[0] == "高德小馆30号"
        assert (await talk.press("①")).lines[0] == "高德小馆30号"
        amap.numbers = [17]
        assert (await talk("断桥附近的餐厅")).lines[0].startswith("高德小馆17号附近")
        await talk.press("价格")
        stored = b"".join(path.read_bytes() for path in store.folder.glob("*.db*"))
        assert not any(word.encode() in stored for word in ("30号", "17号", "30.275"))


async def test_a_slow_service_does_not_hold_the_answer(store, open_talk, monkeypatch):
    """The services never answer, and no request times out, so only the reply's budget can end the wait."""
    endless = aiohttp.ClientTimeout()
    monkeypatch.setattr(aiohttp, "ClientTimeout", lambda **_: endless)
    monkeypatch.setattr(Geocoder.__init__, "__defaults__", ("", None))
    store.load_examples()
    slow = services.Service()
    slow.fault = "slow"
    async with serving(slow.handle) as url, asyncio.timeout(60):
        talk = await open_talk(amap_url=url, amap_key=services.KEY, tile_url=url + "/{z}/{x}/{y}.png")
        await talk.at()
        reply = await talk("附近有什么吃的")
        assert names(reply.items) == ["外婆家"] and "高德这次没回应" in reply.text
        assert "底图这次没取到" in (await talk("地图")).text
        assert "地名服务这次也没回应" in (await (await open_talk(nominatim_url=url))("断桥附近的餐厅")).text


async def test_the_services_of_one_reply_share_one_budget(store):
    tools = store.tools.for_one_reply()
    assert await tools.in_time(asyncio.Event().wait()) is None
    assert tools.seconds_left < 0.01 < 1 < store.tools.seconds_left < 2


async def test_a_name_that_the_store_lacks_is_geocoded(store, open_talk):
    store.load_examples()
    async with serving(services.Nominatim().handle) as url:
        reply = await (await open_talk(nominatim_url=url))("我在断桥，有什么吃的")
    assert names(reply.items) == ["外婆家"] and "OpenStreetMap" in reply.text


async def test_the_map_on_tiles_and_without(store, open_talk):
    store.load_examples()
    server, tile = services.TileServer(), io.BytesIO()
    Image.new("RGB", (256, 256), (200, 220, 240)).save(tile, "PNG")
    server.png, server.fault = tile.getvalue(), "error"
    async with serving(server.handle) as url:
        talk = await open_talk(tile_url=url + "/{z}/{x}/{y}.png")
        await talk.at()
        await talk("五公里内的充电桩")
        plain = await talk("地图")
        colours = {colour for _, colour in Image.open(io.BytesIO(plain.picture)).getcolors(10**6)}
        assert "底图这次没取到" in plain.text and {(0x1B, 0x8A, 0x4B), (0xD2, 0x40, 0x2F)} <= colours
        server.fault = None
        assert Image.open(io.BytesIO((await talk("地图")).picture)).getpixel((3, 3)) == (200, 220, 240)
        asked = len(server.requests)
        await talk("地图")
        assert len(server.requests) == asked


def test_the_catalogues_agree():
    def fields(language):
        entries = tomllib.loads((ROOT / f"bot/replies/{language}.toml").read_text("utf-8"))
        return {
            key: {field for _, field, _, _ in Formatter().parse(text) if field}
            for key, text in entries.items()
        }

    assert all(fields(language) == fields("en") for language in LANGUAGES)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with asyncio.Runner() as runner:
        opening = open_dialogue(Settings(data_dir=tmp_path_factory.mktemp("demo")), demo=True, can_alert=True)
        yield runner, runner.run(opening.__aenter__())
        runner.run(opening.__aexit__(None, None, None))


SAID = st.sampled_from(
    [text for text, _ in DOCUMENTED + MORE]
    + [example for _, example in EXAMPLES]
    + ["/car 7kW", "/home", "/privacy", "地图", "够不够", "3", "0"]
    + ["我在浙江大学", "浙江大学附近的快充", "随便吃点", "算了", "1"] * 20  # the demo has two such places
)
TWO_SAID = st.tuples(SAID, SAID).map("，".join)


@settings(max_examples=400)
@given(st.booleans(), st.lists(SAID | TWO_SAID | JUMBLES | st.integers(0, 30), min_size=3, max_size=10))
def test_any_conversation_gets_answers_that_fit_telegram(demo, located, moves):
    runner, dialogue = demo

    async def converse():
        talk = Talk(dialogue)
        await talk("/forget")
        await (talk.at(HERE, is_pin=True) if located else talk("/start"))
        for move in moves:
            buttons = [button for row in talk.last.buttons for button in row if button.data]
            reply = await (
                talk.press(buttons[move % len(buttons)].label)
                if isinstance(move, int) and buttons
                else talk(str(move))
            )
            assert body(reply.lines)[0] == reply.text and reply.lines[0] == words_for(reply.language)("demo")
            json.dumps(reply.as_json(), allow_nan=False)
            assert all(len(row) <= 5 for row in reply.buttons)

    runner.run(converse())
