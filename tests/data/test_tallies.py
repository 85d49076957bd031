import random
from math import cos, degrees, radians

import pytest
from geopy.distance import great_circle

from data.sphere import EARTH_M, Point
from data.store import sources
from data.store.tallies import count_around
from tests.conftest import HERE, RESTAURANTS, as_csv


def miscounted_cells(db):
    tallied = set(db.execute("select kind, band, cell, shown from tallies where shown"))
    counting = "select kind, band, floor(lng * 512), count(*) from places where not hidden group by 1, 2, 3"
    return tallied ^ set(db.execute(counting))


def test_tallies_follow_every_change_of_the_places(store):
    moved = RESTAURANTS.replace("30.271472,120.150775", "30.281472,120.140775")
    steps = [
        (lambda: store.load(RESTAURANTS, "first"), 2),
        (lambda: store.load(RESTAURANTS, "twins"), 2),
        (lambda: store.load(moved, "twins"), 3),
        (lambda: store.run(sources.undo, store.clock()), 2),
        (lambda: store.run(sources.remove_source, "first"), 2),
        (
            lambda: store.load(
                "\n".join(RESTAURANTS.splitlines()[:2]), "twins", replace=True, remove_most=True
            ),
            1,
        ),
    ]
    for change, shown in steps:
        change()
        assert store.run(miscounted_cells) == set()
        assert store.run(count_around, "restaurant", HERE, 5000) == shown


@pytest.mark.parametrize("radius", [100, 3000, 20_000, 60_000])
@pytest.mark.parametrize(
    "centre", [(30.27, 120.15), (-0.0001, 0.0001), (79.2, -15.0), (-64.0, 179.5), (85.0, 3.0)]
)
def test_places_within_a_metre_of_the_edge_and_on_the_edges_of_cells(store, centre, radius):
    dice = random.Random(radius)
    near_the_edge = (
        great_circle(meters=radius + dice.uniform(-0.5, 1.5)).destination(centre, dice.uniform(0, 360))[:2]
        for _ in range(200)
    )
    cells = min(int(degrees(radius / EARTH_M) / cos(radians(centre[0])) * 512) + 2, 250)
    on_cells = [(centre[0], (round(centre[1] * 512) + step) / 512) for step in range(-cells, cells)]
    spots = [*near_the_edge, *on_cells]
    store.load(as_csv([("id", "lat", "lng", "rating"), *((n, *spot, 4) for n, spot in enumerate(spots))]))
    stored = store.run(lambda db: db.execute("select lat, lng from places").fetchall())
    inside = sum(round(great_circle(centre, spot).meters) <= radius for spot in stored)
    assert 50 < inside < len(stored) - 50
    assert store.run(count_around, "restaurant", Point(*centre), radius) == inside
