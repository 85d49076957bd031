"""How the question was read: the line above the list, and the words for its slots."""

from typing import Any

from bot.dialogue.searching import diet_as_cuisine
from bot.dialogue.state import Query, Spot
from bot.query.slots import FILTERS
from bot.replies.catalogue import Words
from data.cuisines import cuisine_of_dish
from data.features import features


def _wanted(words: Words, word: str) -> str:
    cuisine = cuisine_of_dish(word)
    shown = words.clip(word, 24)
    return words("dish_and_cuisine", dish=shown, cuisine=cuisine.labels[words.language]) if cuisine else shown


def _feature(words: Words, name: str, *, wanted: bool) -> str:
    label = features()[name].labels[words.language]
    return label if wanted else words("without_feature", feature=label)


def value_label(words: Words, slot: str, value: Any) -> str:
    """A slot's value. A choice such as `walk` is worded by the catalogue's `<slot>_<value>`."""
    match slot, value:
        case "wants", list():
            return "/".join(_wanted(words, word) for word in value)
        case "features", dict():
            return words("comma").join(_feature(words, name, wanted=wanted) for name, wanted in value.items())
        case "plug", str():
            return words.plug(value)
        case "open_at", str():
            return value.partition("-")[2].replace("T", " ")
        case _, list():
            return "/".join(words.clip(word, 24) for word in value)
        case _, bool():
            return ""
        case _, int() | float():
            return words.figure(value)
    return words.entries.get(f"{slot}_{value}") or words.clip(value, 24)


def filter_labels(words: Words, query: Query) -> dict[str, str]:
    """Each filter in force, by its slot. A catalogue may word one differently for a kind."""
    labels = {}
    if diet := diet_as_cuisine(query):
        labels["features"] = _feature(words, diet, wanted=True)
    for slot in FILTERS:
        value = getattr(query, slot)
        if slot == "price_max" and value == 0:
            labels[slot] = words("no_charge")
        elif value:
            template = words.entries.get(f"filter_{slot}_{query.kind}") or words.entries[f"filter_{slot}"]
            labels[slot] = template.format(value=value_label(words, slot, value))
    return labels


def spot_name(words: Words, spot: Spot) -> str | None:
    return words(spot.saved_as) if spot.saved_as else spot.name


def reading(words: Words, query: Query) -> str:
    filters = filter_labels(words, query)
    parts = []
    if query.centre and (name := spot_name(words, query.centre)):
        parts.append(words("around", name=words.clip(name, 30)))
    if filters.keys().isdisjoint({"charger_type", "wants", "features"}):  # these name the kind themselves
        parts.append(words(query.kind or "restaurant"))
    parts += [
        *filters.values(),
        words("within", radius=words.distance(query.radius)),
        words(f"by_{query.sort}"),
    ]
    if query.unknown:
        parts.append(words("unknown_view"))
    return words.join(parts)
