"""Cuisines, dishes and brands: the many words for each, and what each belongs to."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from data.text import spellings, words

_LABEL_ORDER = ("zh-Hans", "zh-Hant", "en")
_ENDING = re.compile(r"(?:餐厅|餐馆|饭店|料理|[馆店类]| restaurants?| food| cuisine|e?s)$")


@dataclass(frozen=True)
class Concept:
    id: str
    table: str  # "food" or "operator"
    labels: dict[str, str]
    within: tuple[str, ...]
    written: tuple[str, ...]  # found in places' names and cuisines
    spoken: tuple[str, ...]  # said, but too loose to look for: 面 is also in 对面
    dishes: tuple[str, ...]


@cache
def concepts() -> dict[str, Concept]:
    found = {}
    for table, entries in tomllib.loads(files("data").joinpath("cuisines.toml").read_text("utf-8")).items():
        for id_, entry in entries.items():
            labels = entry["label"].split("|")
            found[id_] = Concept(
                id_,
                table,
                dict(zip(_LABEL_ORDER, labels, strict=True)),
                tuple(entry.get("within", "").split()),
                tuple(dict.fromkeys([labels[0], labels[2], *spellings(entry.get("words", ""))])),
                tuple(spellings(entry.get("spoken", ""))),
                tuple(spellings(entry.get("dishes", ""))),
            )
    return found


@cache
def _index() -> tuple[dict[str, Concept], dict[str, Concept]]:
    every = concepts().values()
    names = {words(word): concept for concept in every for word in concept.written + concept.spoken}
    return names, {words(dish): concept for concept in every for dish in concept.dishes}


def concept_named(word: str) -> Concept | None:
    names, key = _index()[0], words(word)
    return names.get(key) or names.get(_ENDING.sub("", key))


def cuisine_of_dish(word: str) -> Concept | None:
    return None if concept_named(word) else _index()[1].get(words(word))


def _needle(word: str) -> str:
    """A lexicon word in Latin letters starts a word, and a short one also ends it: pho is not phoenix."""
    key = words(word)
    return key if key[0] >= "\u3400" else f" {key} " if len(key) <= 4 else f" {key}"


def _family(concept: Concept) -> list[str]:
    members = [other for other in concepts().values() if concept.id in other.within]
    return [*concept.written, *(word for member in members for word in _family(member))]


@lru_cache(maxsize=1024)
def needles(word: str, *, serving: bool) -> tuple[str, ...]:
    """What to look for in a place's words. `serving`: a dish also finds the cuisine that serves it."""
    key = words(word)
    if concept := concept_named(word):
        found = {_needle(member) for member in _family(concept)}
        if len(key) > 1 and key not in map(words, concept.written + concept.spoken):
            found.add(key)
    else:
        found = {key or "\n"}  # a word of symbols alone is in no place's words
        if serving and (cuisine := cuisine_of_dish(word)):
            found |= set(map(_needle, cuisine.written))
    return tuple(sorted(n for n in found if not any(other != n and other in n for other in found)))


def split_category(category: str | None) -> list[str]:
    return [part.strip() for part in re.split("[;；,，、/|]", category or "") if part.strip()]
