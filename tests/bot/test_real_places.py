"""Conversations on real registers, which are silent on much."""

import pytest

from data.sphere import Point
from tests.conftest import SHARED, needs_shared

pytestmark = needs_shared


async def at(store, open_talk, name, position):
    store.load(SHARED / "data/places" / name)
    talk = await open_talk()
    await talk.at(position)
    return talk


@pytest.fixture
async def copenhagen(store, open_talk):
    return await at(store, open_talk, "osm-copenhagen-restaurants.geojson", Point(55.6786, 12.5790))


@pytest.fixture
async def seattle(store, open_talk):
    return await at(store, open_talk, "afdc-washington.csv", Point(47.6062, -122.3321))


async def test_copenhagens_tags_can_be_reached(copenhagen, store):
    counts = "select count(website), sum(features like '%wheelchair;%') from places"
    reply = await copenhagen("wheelchair accessible restaurants")
    assert reply.text.count("✓wheelchair access") == 5
    number, place = next((n, item) for n, item in enumerate(reply.items, 1) if item.website)
    assert place.website in (await copenhagen(f"what's the website of #{number}")).lines[0]
    assert store.run(lambda db: db.execute(counts).fetchone()) == (637, 207)  # 63 more are "limited"


async def test_a_diet_shows_why_each_place_matched(copenhagen):
    reply = await copenhagen("I don't eat meat or dairy")
    assert reply.query["features"] == {"vegan": True} and reply.text.count("✓vegan") == len(reply.items) == 5


async def test_never_mind_ends_the_question_of_which_place(copenhagen):
    for text in ("vegan near Nyhavn", "never mind"):
        await copenhagen(text)
    reply = await copenhagen("sushi")
    assert reply.act == "list" and reply.items


async def test_a_low_battery_gets_the_nearest(seattle):
    nearest = (await seattle("chargers")).items[0]
    assert (await seattle("my battery is almost dead")).items[0].id == nearest.id


async def test_the_regions_plug_sites_that_fit_and_miles(seattle):
    reply = await seattle("CCS fast chargers within 10 miles")
    assert reply.query["plug"] == "ccs1" and len(reply.items) == 5 and " mi · " in reply.text
    assert "Tesla only" in (await seattle("find a charger, fast, within 10 miles")).text
    reply = await seattle("I drive a Bolt")
    assert len(reply.items) == 5 and "Tesla" not in reply.text
    assert all("ccs1" in {group.plug for group in item.plugs} for item in reply.items)


async def test_a_town_is_found_by_the_addresses(seattle):
    reply = await seattle("chargers in Spokane")
    assert {item.town for item in reply.items} == {"Spokane"} and reply.total > 10
