"""Common cars by name."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any, NamedTuple

from data.model import Plug
from data.text import spellings, words

TESLA = "Tesla"
# A combined socket also takes the slow plug that it is built on.
PLUGS_TAKEN: dict[str, list[Plug]] = {
    "gbt": ["gbt"],
    "ccs1": ["ccs1", "type1"],
    "ccs2": ["ccs2", "type2"],
    "chademo": ["chademo", "type1", "type2"],
    "type1": ["type1"],
    "type2": ["type2"],
    "nacs": ["nacs"],
}


class CarModel(NamedTuple):
    """One trim of a model."""

    name: str
    battery_kwh: float
    dc_kw: float
    ac_kw: float
    plug: Plug | None
    words: list[str]
    short_words: list[str]  # which name it only where a car is being named


def _joined(firsts: list[str], seconds: list[str]) -> list[str]:
    """Beside Chinese, people type a space or leave it out."""
    pairs = list(product(firsts, seconds))
    tight = [
        first + second
        for first, second in pairs
        if not (first[-1].isalpha() and first.isascii() and second.isascii())
    ]
    return [f"{first} {second}" for first, second in pairs] + tight


def _trims(
    make: str, make_words: str, name: str, model: dict[str, Any], trim_words: dict[str, str]
) -> Iterator[CarModel]:
    alone, short = spellings(model.get("words", "")), spellings(model.get("short", ""))
    spoken = alone + _joined(spellings(make_words), alone + short)
    for index, (trim, figures) in enumerate(model["trims"].items()):
        endings = spellings(f"{trim.lower()}|{trim_words.get(trim, '')}")
        is_default = index == 0
        battery_kwh, dc_kw, ac_kw = figures
        yield CarModel(
            f"{make} {name} {trim}".strip(),
            battery_kwh,
            dc_kw,
            ac_kw,
            model.get("plug"),
            words=_joined(spoken, endings) + (spoken if is_default else []),
            short_words=_joined(short, endings) + (short if is_default else []),
        )


@cache
def car_models() -> dict[str, CarModel]:
    table = tomllib.loads(files("tools").joinpath("cars.toml").read_text("utf-8"))
    return {
        trim.name: trim
        for make, its in table["makes"].items()
        for name, model in its["models"].items()
        for trim in _trims(make, its["words"], name, model, table["trim_words"])
    }


def car_named(name: str) -> CarModel | None:
    """By its whole name, or by a short one that no other car has."""
    if name in car_models():
        return car_models()[name]
    fitting = [model for model in car_models().values() if words(name) in map(words, model.short_words)]
    return fitting[0] if len(fitting) == 1 else None
