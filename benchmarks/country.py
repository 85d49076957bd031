"""A seeded country: twenty cities, each dense at its centre."""

import csv
import random
from math import cos, radians, sin, tau
from pathlib import Path

from data.sphere import Point

CITIES = [Point(23.5 + 3.4 * row, 104.0 + 3.9 * column) for row in range(4) for column in range(5)]
CUISINES = ["川菜", "湘菜", "粤菜", "火锅", "烧烤", "面馆", "小吃", "快餐", "日料", "西餐", "咖啡", "杭帮菜"]
HOURS = ["10:00-22:00", "11:00-14:00,17:00-21:30", "06:00-14:00", "17:00-02:00", "24/7", ""]
HEADER = [
    "kind",
    "id",
    "name",
    "lat",
    "lng",
    "cuisine",
    "rating",
    "price",
    "hours",
    "type",
    "power_kw",
    "free",
]
MEAN_DISTANCE_M = 5000
CHARGER_SHARE = 0.2


def somewhere_in(city: Point, dice: random.Random) -> Point:
    reach, angle = dice.expovariate(1 / MEAN_DISTANCE_M) / 111_195, dice.random() * tau
    return Point(city.lat + reach * cos(angle), city.lng + reach * sin(angle) / cos(radians(city.lat)))


def write_country(path: Path, places: int, cities: list[Point] = CITIES, seed: int = 1) -> None:
    dice = random.Random(seed)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        for number in range(places):
            lat, lng = somewhere_in(cities[number % len(cities)], dice)
            position = [f"{lat:.6f}", f"{lng:.6f}"]
            if dice.random() < CHARGER_SHARE:
                power = dice.choice([7, 11, 60, 120, 180, 250])
                facts = [
                    "",
                    "",
                    dice.choice(["", 1.1, 1.4]),
                    "",
                    "快充" if power > 22 else "慢充",
                    power,
                    dice.randrange(4),
                ]
                writer.writerow(["charger", f"{seed}c{number}", f"第{number}号充电站", *position, *facts])
            else:
                cuisine = dice.choice(CUISINES)
                facts = [
                    cuisine,
                    dice.randint(30, 50) / 10,
                    dice.randint(10, 300),
                    dice.choice(HOURS),
                    "",
                    "",
                    "",
                ]
                writer.writerow(
                    ["restaurant", f"{seed}r{number}", f"青溪{cuisine}{number}店", *position, *facts]
                )
