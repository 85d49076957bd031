import pytest

from tests.conftest import HERE, names
from tools import ArgumentError, call


async def test_the_founding_searches(store):
    store.load_examples()
    everything = await store.chargers()
    assert [(site["id"], site["meter"]) for site in everything] == [(f"c{n}", None) for n in (1, 2, 3, 4)]
    asked = HERE._asdict()
    for narrower in ({"radius": 3000}, {"type": "快充"}, {"free_only": True}):
        asked |= narrower
        (site,) = await store.chargers(**asked)
        assert (site["name"], site["meter"], site["free"], site["stalls"]) == ("西湖文化广场站", 955, 2, 8)
    found = [(r["name"], r["meter"], r["rating"], r["price"]) for r in await store.restaurants(radius=2000)]
    assert found == [("外婆家", 508, 4.3, 65), ("新白鹿", 1699, 4.6, 78)]
    assert names(await store.restaurants(radius=2000, sort="rating", limit=1)) == ["新白鹿"]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("charger.find", {"lat": 30, "lng": 120, "radius": 3}, "radius.*metres, 100 to 20000"),
        ("restaurant.nearby", {"lat": 30, "lng": 120, "radius": 5001}, "radius.*100 to 5000"),
        ("restaurant.nearby", {"lat": 30}, "lng: required"),
        ("charger.find", {"lat": 30}, "both"),
        ("charger.find", {"radius": 500}, "radius.*needs lat"),
        ("charger.find", {"limit": 201}, "limit.*1 to 200"),
        ("charger.find", {"colour": "red"}, "colour: unknown argument"),
        ("charger.find", {"lat": float("nan"), "lng": 0}, "lat"),
        ("charger.find", {"charge": {"soc_now": 101}}, "soc_now.*0 to 100"),
        ("charger.find", {"lat": 30, "lng": 120, "to": {"lat": 99, "lng": 0}}, "to.lat.*-90 to 90"),
        ("charger.find", {"skip": [{"source": "\ud800", "id": "a"}]}, "skip.source: not valid"),
        ("charger.find", {"features": {"sauna": True}}, "features.*toilets"),
        ("charger.find", {"open_at": "tomorrow"}, "open_at.*YYYY-MM-DDTHH:MM"),
        ("charger.find", {"sort": "detour"}, "detour needs to"),
        ("charge.estimate", {"minutes": True}, "minutes"),
        ("charge.estimate", {"power_kw": 60}, "minutes: required"),
        ("charge.guess", {}, "no tool"),
    ],
)
async def test_a_bad_argument_is_named_with_its_range(store, tool, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        await call(store.tools, tool, arguments)
