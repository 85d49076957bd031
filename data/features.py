"""What a place may offer, such as toilets or a vegan menu. Each is a row of `features.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from data.cuisines import labels_of


@dataclass(frozen=True)
class Feature:
    labels: dict[str, str]
    spoken: str  # a word list, as `data.text.spellings` reads it
    spoken_against: str  # words that ask for its absence
    cuisine: str | None  # for a diet: the cuisine that meets it


@cache
def features() -> dict[str, Feature]:
    rows = tomllib.loads(files("data").joinpath("features.toml").read_text("utf-8"))
    return {
        name: Feature(labels_of(row["label"]), row["spoken"], row.get("against", ""), row.get("cuisine"))
        for name, row in rows.items()
    }


def is_diet(name: str) -> bool:
    return features()[name].cuisine is not None


def diets_in(asked: dict[str, bool] | None) -> list[str]:
    return [name for name, wanted in (asked or {}).items() if wanted and is_diet(name)]
