import asyncio
import random
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from geopy.distance import great_circle
from hypothesis import given, settings
from hypothesis import strategies as st

from data.datum import zone_at
from tests.conftest import HERE, NOON_IN_HANGZHOU, Store, as_csv, names, north
from tools import call

HUBS = [(30.27, 120.15), (-16.8, 179.999), (65.0, -179.99), (89.99, 10.0), (-89.97, -120.0), (0.001, -0.001)]
GROUPS = [
    ("ccs2", True, 150),
    ("chademo", True, 50),
    ("type2", False, 22),
    ("gbt", True, None),
    ("gbt", False, 7),
]

# Each text, with the hours of a day at which it is open.
HOURS = {
    "24/7": range(24),
    "closed": (),
    "09:00-17:00": range(9, 17),
    "20:00-03:00": (*range(20, 24), 0, 1, 2),
}
# Each text, with its price at an hour.
TARIFFS = {"00:00-12:00 0.5; 12:00-24:00 90": lambda hour: 0.5 if hour < 12 else 90}
FEATURES = ("toilets", "underground")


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
                "hours": dice.choice([None, *HOURS]),
                "tariff": dice.choice([None, None, *TARIFFS]),
                "status": dice.choice([None] * 5 + ["out of order"]),
                "has": {name: dice.random() < 0.5 for name in dice.sample(FEATURES, dice.randrange(3))},
                "groups": dice.sample(GROUPS, dice.randrange(3)),
            }
        )
    for place in places:
        is_charger = place["kind"] == "charger"
        place["operator"] = place["id"]  # so that no two are posts of one site
        place["features"] = "; ".join(name if has else f"no {name}" for name, has in place["has"].items())
        place["tariff"] = place["tariff"] if is_charger and place["price"] is None else None
        place["status"] = place["status"] if is_charger else None
        place["free"] = 0 if place["status"] else place["free"]
    header = [key for key in places[0] if key not in ("groups", "has")]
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


def hour_at(place, local_time=None):
    zone = ZoneInfo(zone_at(place["lat"], place["lng"]))
    return (
        datetime.fromisoformat(local_time) if local_time else datetime.fromtimestamp(NOON_IN_HANGZHOU, zone)
    ).hour


def is_open(place, local_time=None):
    return place["hours"] and hour_at(place, local_time) in HOURS[place["hours"]]


def price_of(place, asked):
    return (
        TARIFFS[place["tariff"]](hour_at(place, asked.get("price_at"))) if place["tariff"] else place["price"]
    )


def three_valued(place, asked):
    """The verdict of each filter that a place's data may leave unjudged."""
    price, verdicts = price_of(place, asked), []
    if asked.get("open_now"):
        verdicts.append(is_open(place))
    if "open_at" in asked:
        verdicts.append(is_open(place, asked["open_at"]))
    if "price_max" in asked:
        verdicts.append(price and price <= asked["price_max"])
    known = place["has"] | {"always_open": place["hours"] and place["hours"] == "24/7"}
    for name, wanted in asked.get("features", {}).items():
        verdicts.append(known.get(name) if wanted else not known.get(name))
    return verdicts


def detour_of(start, stop, asked):
    """And whether that is on the way."""
    if "to" not in asked:
        return None, True
    end = (asked["to"]["lat"], asked["to"]["lng"])
    direct = great_circle(start, end).meters
    detour = round(great_circle(start, stop).meters + great_circle(stop, end).meters - direct)
    return detour, detour <= round(min(max(direct / 8, 1000), 15_000))


def brute_force(places, kind, asked):
    rows, start = [], (asked["lat"], asked["lng"])
    speed = {"walk": 80, "cycle": 200, "drive": 300}[
        asked.get("mode", "drive" if kind == "charger" else "walk")
    ]
    limits = [asked.get("radius"), asked.get("max_meter"), asked.get("max_minutes", 0) * speed or None]
    for place in places:
        meter = round(great_circle(start, (place["lat"], place["lng"])).meters)
        if place["kind"] != kind or any(limit is not None and meter > limit for limit in limits):
            continue
        groups = [
            (plug, dc, kw)
            for plug, dc, kw in place["groups"]
            if asked.get("plug", plug) == plug
            and asked.get("type", "fast" if dc else "slow") == ("fast" if dc else "slow")
            and (kw or 0) >= asked.get("min_power_kw", 0)
        ]
        detour, is_on_the_way = detour_of(start, (place["lat"], place["lng"]), asked)
        verdicts, unusable = three_valued(place, asked), asked.get("unusable", "in_order")
        passes = [
            False not in verdicts and (None in verdicts) == asked.get("unknown", False),
            groups or not asked.keys() & {"plug", "type", "min_power_kw"},
            place["free"] or not asked.get("free_only"),
            asked.get("keyword", "") in place["name"],
            (place["rating"] or 0) >= asked.get("min_rating", 0),
            is_on_the_way,
            {"source": "test", "id": place["id"]} not in asked.get("skip", ()),
            unusable != "closed_left_out" or is_open(place, asked.get("open_at")) is not False,
        ]
        power = max((kw for _, _, kw in groups if kw), default=None)
        ranks = {"price": price_of(place, asked), "rating": place["rating"] and -place["rating"]}
        rank = (ranks | {"power": power and -power, "detour": detour}).get(asked["sort"], 0)
        is_unusable = is_open(place, asked.get("open_at")) is False or bool(place["status"])
        if all(passes):
            rows.append((unusable != "in_order" and is_unusable, rank is None, rank or 0, meter, place["id"]))
    return [(id_, meter) for *_, meter, id_ in sorted(rows)]


LOCAL_TIMES = st.integers(0, 23).map("2026-03-06T{:02}:30".format)
THREE_VALUED = {
    "open_now": st.booleans(),
    "open_at": LOCAL_TIMES,
    "price_max": st.just(50),
    "features": st.dictionaries(st.sampled_from([*FEATURES, "always_open"]), st.booleans(), max_size=2),
}
COMMON = THREE_VALUED | {
    "keyword": st.just("白鹭"),
    "offset": st.integers(0, 30),
    "unusable": st.sampled_from(["last", "closed_left_out"]),
    "max_meter": st.integers(0, 30_000),
    "max_minutes": st.integers(1, 90),
    "mode": st.sampled_from(["walk", "cycle", "drive"]),
}
QUESTIONS = st.one_of(
    st.fixed_dictionaries(
        {
            "tool": st.just("restaurant.nearby"),
            "radius": st.integers(100, 5000),
            "sort": st.sampled_from(["distance", "rating", "price", "time"]),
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
            "price_at": LOCAL_TIMES,
            "by_site": st.booleans(),
        },
    ),
)


def check(world, question, hub, seed, limit):
    store, places = world
    lat, lng = scatter(random.Random(seed), hub, 6000)
    asked = question | {"lat": lat, "lng": lng, "limit": limit}
    tool = asked.pop("tool")
    kind = tool.partition(".")[0]
    if seed % 3 == 0:
        asked["skip"] = [{"source": "test", "id": id_} for id_, _ in brute_force(places, kind, asked)[:6:2]]
    expected = brute_force(places, kind, asked)
    page = asyncio.run(call(store.tools, tool, asked))
    assert page["total"] == len(expected)
    listed = [(item["id"], item["meter"]) for item in page["items"]]
    assert listed == expected[asked.get("offset", 0) :][:limit]


SOMEWHERE = st.sampled_from(HUBS), st.integers(0, 10**6), st.integers(1, 40)


@settings(max_examples=400)
@given(QUESTIONS, *SOMEWHERE)
def test_search_equals_brute_force_with_geopy(world, question, hub, seed, limit):
    check(world, question, hub, seed, limit)


@settings(max_examples=100)
@given(st.fixed_dictionaries({}, optional=THREE_VALUED), *SOMEWHERE)
def test_the_places_that_cannot_be_judged_equal_brute_force(world, filters, hub, seed, limit):
    asked = {"tool": "charger.find", "sort": "distance", "radius": 20_000, "unknown": True}
    check(world, asked | filters, hub, seed, limit)


@settings(max_examples=150)
@given(QUESTIONS, st.booleans(), st.sampled_from([2000, 30_000, 300_000, 9_000_000]), *SOMEWHERE)
def test_on_the_way_equals_brute_force(world, question, by_detour, farthest, hub, seed, limit):
    lat, lng = scatter(random.Random(seed + 1), hub, farthest)
    asked = question | {"to": {"lat": lat, "lng": lng}} | ({"sort": "detour"} if by_detour else {})
    if seed % 2:
        asked.pop("radius", None)
    check(world, asked, hub, seed, limit)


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
