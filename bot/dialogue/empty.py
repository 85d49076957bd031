"""An empty answer names the nearest match and the filter that excluded it. Nothing widens by itself."""

from typing import Any

from bot.dialogue.changes import RADII_M
from bot.dialogue.events import Button
from bot.dialogue.state import Query
from bot.dialogue.turn import Turn
from bot.language.scanner import scan
from bot.replies import places
from bot.replies.reading import filter_labels
from data.text import fold
from tools.nearest import FARTHEST_M, nearest
from tools.schemas import MAX_RADIUS_M, Charger, Restaurant

_MOST_SUGGESTIONS = 2


def _known_part(query: Query) -> list[str]:
    """The lexicon's word inside one that it lacks: 火锅 in 重庆老火锅."""
    wants = query.wants or []
    foods = [
        word[token.start : token.end] for word in wants for token in scan(fold(word)) if token.role == "food"
    ]
    return [food for food in foods if food not in wants][-1:]


def _radius_for(item: Charger | Restaurant, query: Query) -> int | None:
    fitting = (r for r in RADII_M if (item.meter or 0) <= r <= MAX_RADIUS_M[query.kind or ""])
    return next(fitting, None)


async def explain_empty(turn: Turn, query: Query) -> tuple[list[str], list[Button]]:
    words = turn.words
    lines, buttons, named = [words(f"none_{query.kind}")], [], []

    async def suggest(change: dict[str, Any], filters: str, reach: int, label: str = "") -> None:
        item = await nearest(turn.tools, turn.arguments(query.changed(**change)), reach)
        if item is None:
            return
        named.append(item)
        too_far = (item.meter or 0) > query.radius
        excluded_by = words.join([too_far and words("within", radius=words.distance(query.radius)), filters])
        lines.extend(
            [
                "",
                words("nearest_is", place=places.brief(words, item, turn.now)),
                words("excluded_by", filter=excluded_by),
            ]
        )
        radius = _radius_for(item, query) if too_far else query.radius
        if radius is None:
            buttons.append(turn.button(words("button_see_it"), "detail", (item.source, item.id)))
        elif change:
            drop = label or words("button_drop", filter=words.clip(filters, 24))
            buttons.append(
                turn.setter(words.join([drop, too_far and words.distance(radius)]), **change, radius_m=radius)
            )
        else:
            buttons.append(turn.setter(words("button_widen", radius=words.distance(radius)), radius_m=radius))

    filters: list[tuple[dict[str, Any], str]] = [
        ({slot: None}, label) for slot, label in filter_labels(words, query).items()
    ]
    if plug := turn.car_plug(query):
        filters.append(({"any_plug": True}, words.plug(plug)))
    await suggest({}, "", MAX_RADIUS_M[query.kind or ""] if filters else FARTHEST_M)
    if broader := _known_part(query):
        await suggest(
            {"wants": broader},
            filter_labels(words, query)["wants"],
            query.radius,
            words("button_find", word=broader[0]),
        )
    for change, label in filters:
        if len(named) < _MOST_SUGGESTIONS:
            await suggest(change, label, query.radius)
    if not named and filters:
        everything = {slot: value for change, _ in filters for slot, value in change.items()}
        await suggest(everything, words.join(label for _, label in filters), FARTHEST_M)
    if not named:
        lines.append(words("no_data_here", radius=words.distance(FARTHEST_M)))
        if turn.options.demo:
            lines.append(words("demo_hint"))
    return lines + places.credits(words, named), buttons
