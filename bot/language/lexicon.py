"""Every word that the parser knows, from the TOML files beside this one, the cuisines and the cars."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from data.cuisines import concepts
from data.text import fold, spellings
from tools.cars import CAR_MODELS

LANGUAGES = ("zh", "yue", "en")


class Amount(NamedTuple):
    size: float
    unit: str


class Meaning(NamedTuple):
    role: str
    value: Any = None


@dataclass
class Lexicon:
    words: dict[str, Meaning] = field(default_factory=dict)
    # The words letter by letter; a word's meaning lies under the key "".
    tree: dict[str, Any] = field(default_factory=dict)
    units: dict[str, Amount] = field(default_factory=dict)
    letters: dict[str, str] = field(default_factory=dict)


def _value(text: str) -> bool | int | str:
    return True if text == "true" else int(text) if text.lstrip("-").isdecimal() else text


def _amount(text: str) -> Amount:
    size, unit = text.split()
    return Amount(float(size), unit)


def _named_things() -> Iterator[tuple[str, Meaning]]:
    for concept in concepts().values():
        yield "|".join(concept.dishes), Meaning("food", "dish")
        role = "food" if concept.table == "food" else "operator"
        yield "|".join(concept.written + concept.spoken), Meaning(role, "cuisine")
        plurals = [f"{word}s" for word in concept.written if word.isascii()]
        yield "|".join(plurals), Meaning(role, "cuisine")
    for name, model in CAR_MODELS.items():
        yield model.words, Meaning("car", name)


@cache
def lexicon() -> Lexicon:
    """Where two lists hold one word, the later wins: states over roles, and both over foods."""
    built, entries = Lexicon(), list(_named_things())
    for language in LANGUAGES:
        tables = tomllib.loads(files("bot.language").joinpath(f"{language}.toml").read_text("utf-8"))
        entries += [(entry, Meaning(role)) for role, entry in tables["roles"].items()]
        for effects, entry in tables["states"].items():
            pairs = (effect.split("=") for effect in effects.split())
            entries.append((entry, Meaning("state", {slot: _value(value) for slot, value in pairs})))
        entries += [
            (entry, Meaning("quantity", _amount(amount))) for amount, entry in tables["quantities"].items()
        ]
        for amount, entry in tables["units"].items():
            built.units |= dict.fromkeys(spellings(fold(entry)), _amount(amount))
        built.letters |= tables.get("letters", {})
    for entry, meaning in entries:
        built.words |= dict.fromkeys((word.strip() for word in spellings(fold(entry))), meaning)
    for word, meaning in built.words.items():
        node = built.tree
        for letter in word:
            node = node.setdefault(letter, {})
        node[""] = meaning
    return built
