import asyncio
import random

import pytest
from geopy.distance import great_circle
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import HERE, Store, as_csv, names, north
from tools import call

HUBS = [(30.27, 120.15), (-16.8, 179.999), (65.0, -179.99), (89.99, 10.0), (-89.97, -120.0), (0.001, -0.001)]
GROUPS = [
    ("ccs2", True, 150),
    ("chademo", True, 50),
    ("type2", False, 22),
    ("gbt", True, None),
    ("gbt", False, 7),
]


def scatter(dice, hub, farthest):
    point = great_circle(meters=farthest * dice.random() ** 2).destination(hub, dice.uniform(0, 360))
    return round(point.latitude, 7), round(point.longitude, 7)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    dice, places = random.Random(5), []
    for number in range(1500):
        lat, lng = scatter(dice, HUBS[number % len(HUBS)], 25_000)
        if number % 50 == 49:  # ties in distance
            lat, lng = places[-len(HUBS)]["lat"], places[-len(HUBS)]["lng"]
        places.append(
            {
                "id": f"p{dice.randrange(10**6):06}-{number}",
                "kind": dice.choice(["charger", "restaurant"]),
                "lat": lat,
                "lng": lng,
                "name": dice.choice(["青溪", "白鹭", "望江"]),
                "rating": dice.choice([None, 3.5, 4.0, 4.5]),
                "price": dice.choice([None, 1, 40, 80]),
                "free": dice.choice([None, 0, 2]),
                "hours": dice.choice([None, "24/7", "closed"]),
                "groups": dice.sample(GROUPS, dice.randrange(3)),
            }
        )
    header = [key for key in places[0] if key != "groups"]
    rows = [
        [
            *(place[key] for key in header),
            "; ".join(
                f"{plug} {'dc' if dc else 'ac'} {f'{kw}kW' if kw else ''}" for plug, dc, kw in place["groups"]
            ),
        ]
        for place in places
    ]
    store = Store(tmp_path_factory.mktemp("world"))
    assert store.load(as_csv([[*header, "plugs"], *rows]), datum="wgs84").added == len(places)
    yield store, places
    store.tools.close()


def brute_force(places, kind, asked):
    rows = []
    for place in places:
        meter = round(great_circle((asked["lat"], asked["lng"]), (place["lat"], place["lng"])).meters)
        groups = [
            (plug, dc, kw)
            for plug, dc, kw in place["groups"]
            if asked.get("plug", plug) == plug
            and asked.get("type", "fast" if dc else "slow") == ("fast" if dc else "slow")
            and (kw or 0) >= asked.get("min_power_kw", 0)
        ]
        passes = [
            place["kind"] == kind and meter <= asked.get("radius", meter),
            groups or not asked.keys() & {"plug", "type", "min_power_kw"},
            place["free"] or not asked.get("free_only"),
            place["hours"] == "24/7" or not asked.get("open_now"),
            asked.get("keyword", "") in place["name"],
            (place["rating"] or 0) >= asked.get("min_rating", 0),
            "price_max" not in asked or (place["price"] or 999) <= asked["price_max"],
        ]
        power = max((kw for _, _, kw in groups if kw), default=None)
        ranks = {"distance": 0, "price": place["price"], "rating": place["rating"] and -place["rating"]}
        rank = (ranks | {"power": power and -power})[asked["sort"]]
        if all(passes):
            rows.append((rank is None, rank or 0, meter, place["id"]))
    return [(id_, meter) for _, _, meter, id_ in sorted(rows)]


COMMON = {
    "keyword": st.just("白鹭"),
    "open_now": st.booleans(),
    "price_max": st.just(50),
    "offset": st.integers(0, 30),
}
QUESTIONS = st.one_of(
    st.fixed_dictionaries(
        {
            "tool": st.just("restaurant.nearby"),
            "radius": st.integers(100, 5000),
            "sort": st.sampled_from(["distance", "rating", "price"]),
        },
        optional=COMMON | {"min_rating": st.just(4)},
    ),
    st.fixed_dictionaries(
        {"tool": st.just("charger.find"), "sort": st.sampled_from(["distance", "price"]) | st.just("power")},
        optional=COMMON
        | {
            "radius": st.integers(100, 20_000),
            "type": st.sampled_from(["fast", "slow"]),
            "plug": st.sampled_from(["ccs2", "type2", "gbt"]),
            "min_power_kw": st.sampled_from([20, 100]),
            "free_only": st.booleans(),
        },
    ),
)


@settings(max_examples=300)
@given(QUESTIONS, st.sampled_from(HUBS), st.integers(0, 10**6), st.integers(1, 40))
def test_search_equals_brute_force_with_geopy(world, question, hub, seed, limit):
    store, places = world
    lat, lng = scatter(random.Random(seed), hub, 6000)
    asked = question | {"lat": lat, "lng": lng, "limit": limit}
    tool = asked.pop("tool")
    expected = brute_force(places, tool.partition(".")[0], asked)
    page = asyncio.run(call(store.tools, tool, asked))
    assert page["total"] == len(expected)
    assert [(item["id"], item["meter"]) for item in page["items"]] == expected[asked.get("offset", 0) :][
        :limit
    ]


@pytest.mark.parametrize("centre", [(90, 0), (-90, 77), (-16.8, 180), (-16.8, -180)])
async def test_the_poles_and_the_date_line_themselves(world, centre):
    store, places = world
    asked = {"lat": centre[0], "lng": centre[1], "radius": 20_000, "sort": "distance", "limit": 200}
    expected = brute_force(places, "charger", asked)
    assert expected
    assert [(item["id"], item["meter"]) for item in await store.chargers(**asked)] == expected


async def test_plug_and_power_must_hold_for_one_group(store):
    store.load(f"name,lat,lng,plugs\n双枪站,{north(100)},CHAdeMO 50kW; Type 2 22kW\n")
    assert await store.chargers(plug="type2", min_power_kw=40) == []
    (site,) = await store.chargers(plug="type2")
    assert (site["power_kw"], site["type"]) == (22, "慢充")


async def test_a_free_slow_stall_is_not_a_free_fast_one(store):
    store.load(
        f"id,name,lat,lng,type,stalls,free\ns,混合站,{north(9)},快充,2,0\ns,混合站,{north(9)},慢充,4,3\n"
    )
    assert await store.chargers(type="fast", free_only=True) == []
    assert [site["free"] for site in await store.chargers(type="slow", free_only=True)] == [3]


async def test_a_stale_count_is_unknown(store):
    store.load_examples()
    store.clock.advance(15)
    assert len(await store.chargers(free_only=True)) == 3
    store.clock.advance(0.1)
    assert await store.chargers(free_only=True) == []
    unknown = await store.chargers(free_only=True, unknown=True)
    assert [(site["free"], site["vacancy"]) for site in unknown] == [(None, "unknown")] * 4
    assert unknown[0]["status_at"] == "2026-03-04T04:00:00Z"


@pytest.mark.parametrize(
    ("keyword", "found"),
    [
        ("火锅", ["老王火鍋城"]),
        ("川菜", ["巴山", "Spice"]),
        ("麻婆豆腐", ["巴山", "Spice"]),
        ("中餐", ["老王火鍋城", "巴山", "Spice"]),
        ("CAFE pho", ["Café Phoenix"]),
        ("越南菜", []),
        ("%", []),
        ("' or 1=1 --", []),
    ],
)
async def test_keywords(store, keyword, found):
    rows = [("老王火鍋城", ""), ("巴山", "四川菜"), ("Spice", "chinese;sichuan"), ("Café Phoenix", "")]
    store.load(
        "name,cuisine,lat,lng\n" + "".join(f"{n},{c},{north(10 * i)}\n" for i, (n, c) in enumerate(rows))
    )
    assert names(await store.restaurants(keyword=keyword)) == found


async def test_hours_are_judged_where_the_place_is(store):
    store.load(
        f"name,lat,lng,cuisine,hours\n午市,{north(1)},面,11:00-14:00\n夜市,{north(2)},面,18:00-02:00\n随缘,{north(3)},面,看心情\n"
    )
    assert [place["open"] for place in await store.restaurants()] == [True, False, None]
    assert names(await store.restaurants(open_now=True)) == ["午市"]
    assert names(await store.restaurants(open_now=True, unknown=True)) == ["随缘"]


async def test_done_soonest_weighs_the_drive_against_the_power(store):
    rows = [("近而弱", 200, 30), ("远而强", 3000, 180), ("太远", 19_000, 180)]
    store.load("name,lat,lng,power_kw\n" + "".join(f"{n},{north(m)},{kw}\n" for n, m, kw in rows))
    asked = HERE._asdict() | {"sort": "soonest", "radius": 20_000}
    assert names(await store.chargers(**asked, charge={"need_kwh": 30})) == ["远而强", "近而弱", "太远"]
    assert names(await store.chargers(**asked, charge={"need_kwh": 2}))[0] == "近而弱"
