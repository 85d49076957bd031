import json

import pytest

from data.errors import FileError, NearbyError
from data.model import Status
from data.store import sources, status
from tests.conftest import CHARGERS, HERE, names, north
from tools import Tools


def counts(report):
    return report.added, report.updated, report.unchanged, report.removed, report.rejected


@pytest.mark.parametrize("with_ids", [True, False])
async def test_importing_twice_adds_nothing(store, with_ids):
    table = CHARGERS if with_ids else "\n".join(line.partition(",")[2] for line in CHARGERS.splitlines())
    assert counts(store.load(table)) == (4, 0, 0, 0, 0)
    assert counts(store.load(table)) == (0, 0, 4, 0, 0)
    assert counts(store.load(table.replace(",8,2", ",9,2"))) == (0, 1, 3, 0, 0)
    assert len(await store.chargers()) == 4


async def test_a_count_keeps_the_date_of_the_import_that_first_brought_it(store):
    store.load(CHARGERS)
    store.clock.advance(20)
    store.load(CHARGERS.replace(",6,3", ",6,4").replace("西湖文化广场站", "改了名"))
    assert [site["free"] for site in await store.chargers()] == [None, None, 4, None]


async def test_bad_rows_are_named_and_the_rest_loads(store):
    rows = [
        "好,30.2,120.1,4",
        "反,120.1,30.2,4",
        "零,0,0,4",
        "空,,120.1,4",
        "远,30,200,4",
        "字,abc,120,4",
        "多,30,120,4,5",
        "分,30.3,120.1,9",
    ]
    report = store.load("name,lat,lng,rating\n" + "\n".join(rows))
    causes = ["swapped", "0,0", "empty", "impossible", "not a number", "5 cells", "rating '9'"]
    assert [problem.row for problem in report.problems] == [3, 4, 5, 6, 7, 8, 9]
    assert all(cause in problem.reason for cause, problem in zip(causes, report.problems, strict=True))
    assert counts(report) == (2, 0, 0, 0, 6)
    assert (await store.restaurants(lat=30.3, lng=120.1))[0]["rating"] is None


def test_a_swap_is_seen_where_both_numbers_could_be_a_latitude(store):
    report = store.load("name,lat,lng,cuisine\nA,52.51,13.4,x\nB,13.41,52.52,x\nC,52.53,13.42,x\n")
    assert [(problem.row, "swapped" in problem.reason) for problem in report.problems] == [(3, True)]
    assert store.load("name,lat,lng,cuisine\nB,13.41,60.52,x\n").at_sea == 1


@pytest.mark.parametrize(
    ("header", "cells", "options", "assumed"),
    [
        ("gcj02_lat,gcj02_lng", "30.271771,120.159794", {}, 0),
        ("经度(高德),纬度(高德)", "120.159794,30.271771", {}, 0),
        ("lat,lng", "30.271771,120.159794", {"datum": "gcj02"}, 0),
        ("纬度,经度,坐标系", "30.271771,120.159794,GCJ-02", {}, 0),
        ("百度经度,百度纬度,WGS84经度,WGS84纬度", "120.1663,30.2776,120.1551,30.2741", {}, 0),
        ("location", '"120.1551,30.2741"', {}, 1),
        ("经纬度", '"30.2741,120.1551"', {}, 1),
        ("甲,乙", "30.2741,120.1551", {"mapping": {"lat": "甲", "lng": "乙"}}, 1),
    ],
)
async def test_positions_and_datums(store, header, cells, options, assumed):
    assert store.load(f"name,cuisine,{header}\n店,面,{cells}\n", **options).assumed_wgs84 == assumed
    assert (await store.restaurants())[0]["meter"] <= 2


@pytest.mark.parametrize(
    ("mapping", "cause"), [({"colour": "name"}, "no field"), ({"name": "无此列"}, "does not have")]
)
def test_a_wrong_mapping_is_refused(store, mapping, cause):
    with pytest.raises(FileError, match=cause):
        store.load(CHARGERS, mapping=mapping)


async def test_sites_that_nobody_may_use_are_counted_and_not_offered(store):
    tags = [
        {},
        {"access": "private"},
        {"access": "no"},
        {"scooter": "yes"},
        {"name": "Gogoro 換電站"},
        {"construction": "yes"},
    ]
    elements = [
        {
            "type": "node",
            "id": n,
            "lat": 30.27,
            "lon": 120.15,
            "tags": {"amenity": "charging_station"} | extra,
        }
        for n, extra in enumerate(tags)
    ]
    assert store.load(json.dumps({"elements": elements})).skipped == {
        "private": 2,
        "not_for_cars": 2,
        "planned": 1,
    }
    assert [site["attribution"] for site in await store.chargers()] == ["© OpenStreetMap contributors (ODbL)"]
    elements[0]["tags"]["access"] = "private"
    assert store.load(json.dumps({"elements": elements})).removed == 1


async def test_the_rows_of_one_site_become_one(store):
    posts = [
        f"青溪站,{north(0)},{kind},{kw},{count}"
        for kind, kw, count in (("直流", 120, 2), ("直流", 120, 2), ("交流", 7, 5))
    ]
    assert store.load("站名,纬度,经度,类型,功率,枪数\n" + "\n".join(posts)).added == 1
    (site,) = await store.chargers()
    assert (site["stalls"], [(plugs["power_kw"], plugs["count"]) for plugs in site["plugs"]]) == (
        9,
        [(7, 5), (120, 4)],
    )


async def test_a_sites_total_power_is_not_a_plugs(store):
    store.load(f"站名,纬度,经度,总功率(kW),直流桩数量,交流桩数量\n青溪站,{north(0)},960,8,2\n")
    assert [(site["type"], site["power_kw"], site["stalls"]) for site in await store.chargers()] == [
        ("快充", None, 10)
    ]


def test_one_id_for_two_places_is_reported(store):
    report = store.load(CHARGERS.replace("c4", "c1"))
    assert counts(report) == (3, 0, 0, 0, 1) and "already used in row 2" in report.problems[0].reason


async def test_replace_removes_what_has_gone_but_not_what_was_unreadable(store):
    store.load(CHARGERS)
    later = CHARGERS.replace("30.1885", "").rpartition("c4")[0]
    assert counts(store.load(later, replace=True, dry_run=True)) == (0, 0, 2, 1, 1)
    assert len(await store.chargers()) == 4
    store.load(later, replace=True)
    assert [site["id"] for site in await store.chargers()] == ["c1", "c2", "c3"]


async def test_removing_most_of_a_source_needs_leave(store):
    store.load(CHARGERS)
    first = CHARGERS.partition("c2")[0]
    assert not store.load(first, replace=True).applied
    assert len(await store.chargers()) == 4
    assert store.load(first, replace=True, remove_most=True).removed == 3


async def test_undo_restores_places_and_statuses(store):
    store.load(CHARGERS)
    before = await store.chargers(**HERE._asdict(), free_only=True)
    changed = CHARGERS.replace("30.279041", "30.3").replace(",6,3", ",6,0").replace("c4", "c5")
    assert counts(store.load(changed, replace=True)) == (1, 2, 1, 1, 0)
    assert names(await store.chargers(free_only=True)) == ["西湖文化广场站", "宜昌东站"]
    store.run(sources.undo, store.clock())
    assert await store.chargers(**HERE._asdict(), free_only=True) == before
    with pytest.raises(NearbyError, match="no import to take back"):
        store.run(sources.undo, store.clock())


async def test_branches_stay_apart_and_twins_are_shown_once(store):
    branches = "".join(f"k{n},肯德基,{north(metres)},快餐\n" for n, metres in enumerate((0, 40, 900)))
    store.load("id,name,lat,lng,cuisine\n" + branches, "first")
    assert len(await store.restaurants()) == 3
    store.load(
        f"id,name,lat,lng,rating,price\n1,肯德基餐厅,{north(10)},4.1,30\n2,麦当劳,{north(11)},4,30\n",
        "second",
    )
    assert [(p["source"], p["id"]) for p in await store.restaurants()] == [
        ("second", "1"),
        ("second", "2"),
        ("first", "k1"),
        ("first", "k2"),
    ]
    store.run(sources.remove_source, "second")
    assert [place["id"] for place in await store.restaurants()] == ["k0", "k1", "k2"]
    store.run(sources.undo, store.clock())
    assert len(await store.restaurants()) == 4


async def test_an_older_status_never_overwrites_a_newer(store):
    store.load(CHARGERS)
    now, key = store.clock(), ("test", "c1")
    counts = [
        (key, Status(5, at=now)),
        (key, Status(0, at=now - 1)),
        (key, Status(9)),
        (("test", "x"), Status(1)),
    ]
    assert store.run(status.report, counts, now) == [
        "accepted",
        "outdated",
        "free is above the site's 8 stalls",
        "no such charger",
    ]
    store.load(f"id,name,lat,lng,free,status_at\nc1,站,{north(0)},1,2026-03-04 11:58\n")
    assert (await store.chargers())[0]["free"] == 5


async def test_a_count_with_an_unreadable_time_is_not_dated_now(store):
    report = store.load(f"name,lat,lng,free,更新时间\n站,{north(0)},3,上周\n")
    assert "status_at" in report.problems[0].reason
    assert (await store.chargers())[0]["free"] is None


@pytest.mark.parametrize(
    ("columns", "cells", "kind"),
    [
        ("name,type", "A,fast food", "restaurant"),
        ("name,cuisine,available,capacity", "A,thai,1,40", "restaurant"),
        ("名称,类别,类型", "A,公用,快充", "charger"),
        ("名称,type,评分", "A,汽车服务;充电站,4.5", "charger"),
        ("餐厅名称", "A", "restaurant"),
        ("name,free", "A,2", "charger"),
    ],
)
async def test_the_kind_is_told_from_the_columns(store, columns, cells, kind):
    store.load(f"{columns},lat,lng\n{cells},{north(1)}\n")
    assert names(await (store.chargers if kind == "charger" else store.restaurants)()) == ["A"]


async def test_places_are_marked_again_when_the_cuisines_change(store):
    store.load(f"name,cuisine,lat,lng\nA,sichuan,{north(1)}\n")
    store.run(lambda db: db.executescript("update places set terms = ''; pragma user_version = 1"))
    assert await store.restaurants(keyword="川菜") == []
    Tools.open(store.folder).close()
    assert names(await store.restaurants(keyword="川菜")) == ["A"]
