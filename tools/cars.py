"""Common cars by name."""

import tomllib
from importlib.resources import files
from typing import NamedTuple

from data.model import Plug


class CarModel(NamedTuple):
    battery_kwh: float
    dc_kw: float
    ac_kw: float
    words: str


CAR_MODELS = {
    name: CarModel(**figures)
    for name, figures in tomllib.loads(files("tools").joinpath("cars.toml").read_text("utf-8")).items()
}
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
