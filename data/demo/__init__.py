"""An invented Hangzhou. The landmarks are real; every station and restaurant is made up."""

import json
import random
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from math import cos, radians, sin, tau
from typing import Any

from data.model import Place, PlugGroup, Status, pack_plugs
from data.sphere import Point
from data.store.database import Database, transaction
from data.store.rows import add_places
from data.store.status import observe

CENTRE = Point(30.2741, 120.1551)
CENTRE_NAME = "杭州武林"
_ZONE = "Asia/Shanghai"
_METRES_PER_DEGREE = 111_195


def _scatter(dice: random.Random, nearest: float, farthest: float) -> Point:
    reach = (nearest + (farthest - nearest) * dice.random() ** 1.5) / _METRES_PER_DEGREE
    angle = dice.random() * tau
    across = reach * sin(angle) / cos(radians(CENTRE.lat))
    return Point(round(CENTRE.lat + reach * cos(angle), 6), round(CENTRE.lng + across, 6))


def _charger(dice: random.Random, city: dict[str, Any], number: int, street: str) -> Place:
    fast, stalls = dice.random() < 0.65, dice.choice([4, 6, 8, 12])
    power = dice.choice([None, 60, 120, 120, 180, 250] if fast else [7, 7, 11, 22])
    plug = dice.choice(["gbt"] * 8 + ["ccs2" if fast else "type2"])
    status = dice.choice(
        [None, Status(0), Status(0), Status(0, None, True), *[Status(dice.randint(1, stalls))] * 6]
    )
    return Place(
        "charger",
        f"c{number:03}",
        *_scatter(dice, 350, 9000),
        _ZONE,
        f"{street}{city['sites'][number // len(city['streets'])]}",
        address=f"{street}{dice.randint(1, 300)}号",
        operator=dice.choice(city["operators"]),
        price=dice.choice([None, 0.9, 1.1, 1.3, 1.6]) if number % 19 else 0.0,
        currency="CNY",
        hours="24/7",
        stalls=stalls,
        plugs=pack_plugs([PlugGroup(plug, fast, power, stalls)]),
        listed=status and json.dumps(status),
    )


def _restaurant(dice: random.Random, city: dict[str, Any], number: int, street: str) -> Place:
    cuisine, ending, usual_price = dice.choice(city["kitchens"])
    return Place(
        "restaurant",
        f"r{number:03}",
        *_scatter(dice, 120, 5000),
        _ZONE,
        f"{dice.choice(city['names'])}{ending}",
        address=f"{street}{dice.randint(1, 300)}号",
        category=cuisine,
        rating=dice.randint(35, 49) / 10 if dice.random() < 0.9 else None,
        price=round(usual_price * dice.uniform(0.7, 1.4)) if dice.random() < 0.9 else None,
        currency="CNY",
        hours=dice.choice(city["hours"]) or None,
    )


def _places() -> Iterator[Place]:
    city = tomllib.loads(files("data.demo").joinpath("hangzhou.toml").read_text("utf-8"))
    dice, streets = random.Random(2741), city["streets"]
    for make, count in ((_charger, 96), (_restaurant, 300)):
        yield from (make(dice, city, number, streets[number % len(streets)]) for number in range(count))
    for number, (name, english, lat, lng) in enumerate(city["landmarks"]):
        yield Place("landmark", f"l{number}", lat, lng, _ZONE, name, english)


def fill(store: Database, now: float) -> None:
    places = list(_places())
    with store.connection() as db, transaction(db):
        add_places(db, "demo", places)
        for place in places:
            if place.listed:
                observe(
                    db, ("demo", place.id), Status(*json.loads(place.listed)), now, live=False, current=True
                )
