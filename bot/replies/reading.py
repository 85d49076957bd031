"""How the question was read: the line above the list, and the notes above that."""

from typing import Any

from bot.dialogue.state import Query
from bot.replies.catalogue import Words
from data.cuisines import cuisine_of_dish

_MOST_STRETCHES = 6


def _wanted(words: Words, word: str) -> str:
    cuisine = cuisine_of_dish(word)
    shown = words.clip(word, 24)
    return words("dish_and_cuisine", dish=shown, cuisine=cuisine.labels[words.language]) if cuisine else shown


def filter_labels(words: Words, query: Query) -> dict[str, str]:
    """Each filter in force, by its slot."""
    figure, per = words.figure, "kwh" if query.kind == "charger" else "person"
    labels = {
        "free_only": query.free_only and words("vacant"),
        "charger_type": query.charger_type and words(query.charger_type),
        "plug": query.plug and words.plug(query.plug),
        "min_power_kw": query.min_power_kw and f"≥{figure(query.min_power_kw)} kW",
        "near_food": query.near_food and words("near_food"),
        "wants": query.wants and "/".join(_wanted(words, word) for word in query.wants),
        "exclude": query.exclude
        and words("excluding", list="/".join(words.clip(word, 24) for word in query.exclude)),
        "min_rating": query.min_rating and f"★≥{figure(query.min_rating)}",
        "price_min": query.price_min and words(f"price_per_{per}", bound=f"≥{figure(query.price_min)}"),
        "price_max": words("no_charge")
        if query.price_max == 0
        else query.price_max and words(f"price_per_{per}", bound=f"≤{figure(query.price_max)}"),
        "open_now": query.open_now and words("open"),
    }
    return {slot: label for slot, label in labels.items() if isinstance(label, str)}


def reading(words: Words, query: Query) -> str:
    filters = filter_labels(words, query)
    name = query.centre and query.centre.name
    return words.join(
        [
            name and words("around", name=words.clip(name, 30)),
            not filters.keys() & {"charger_type", "wants"} and words(query.kind or "restaurant"),
            *filters.values(),
            words("within", radius=words.distance(query.radius)),
            words(f"by_{query.sort}"),
            query.unknown and words("unknown_view"),
        ]
    )


def note_line(words: Words, key: str, values: dict[str, Any]) -> str:
    match key:
        case "unparsed":
            stretches = [words("quoted", text=words.clip(stretch, 24)) for stretch in values["stretches"]]
            values = {
                "list": words("comma").join(stretches[:_MOST_STRETCHES])
                + "…" * (len(stretches) > _MOST_STRETCHES)
            }
        case "clamped":
            values = {name: words.distance(metres) for name, metres in values.items()}
        case "old_position":
            values = {"age": words.age(values["seconds"])}
        case "no_such_order":
            values = {"order": words(f"sort_{values['order']}")}
        case "out_of_range":
            values = values | {
                "slot": words(f"slot_{values['slot']}"),
                "value": words.figure(values["value"]),
            }
        case "not_for_kind":
            values = {"slot": words(f"slot_{values['slot']}")}
    return words(key, **values)
