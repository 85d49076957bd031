"""Places to send into another chat. What is sent says nothing of where the sender is."""

from typing import NamedTuple

from bot.dialogue.changes import apply
from bot.dialogue.events import Button
from bot.dialogue.listing import search
from bot.dialogue.place import item_for, link_buttons
from bot.dialogue.state import Query
from bot.dialogue.turn import Turn
from bot.language.parser import parse
from bot.replies import places
from tools.locate import stored_places
from tools.schemas import Charger, Restaurant

_MOST_OFFERS = 10


class Offer(NamedTuple):
    title: str
    summary: str
    lines: list[str]
    buttons: list[list[Button]]


async def _matches(turn: Turn, text: str) -> list[Charger | Restaurant]:
    position, patch = turn.session.position, parse(text)
    if position and (not text or patch.fresh or (patch.slots.get("kind") and "wants" not in patch.slots)):
        patch.slots.setdefault("kind", "restaurant")
        query = apply(None, patch, turn.notes)
        return (
            []
            if query.near
            else list((await search(turn, turn.arguments(query.changed(centre=position)))).items)
        )
    named = [
        c
        for c in await stored_places(turn.tools, text, position.point if position else None)
        if c.place.kind != "landmark"
    ]
    items = [await item_for(turn, Query(), (c.source, c.place.id)) for c in named[:_MOST_OFFERS]]
    return [item for item in items if item]


async def offers(turn: Turn, text: str) -> list[Offer]:
    words, found = turn.words, []
    for item in await _matches(turn, text.strip()):
        lines = places.detail(words, item, turn.now, None, walking=False) + places.credits(words, [item])
        summary = words.join([item.meter is not None and words.distance(item.meter), *lines[1:3]])
        lines = [words("demo"), *lines] if turn.options.demo else lines
        found.append(
            Offer(words.name(item), words.clip(summary, 120), lines, link_buttons(turn, item, walking=False))
        )
    return found
