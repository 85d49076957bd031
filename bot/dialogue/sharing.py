"""Places to send into another chat."""

from bot.dialogue.acts import Refine
from bot.dialogue.changes import apply
from bot.dialogue.outcomes import Found
from bot.dialogue.searching import items_for, search
from bot.dialogue.state import Query
from bot.dialogue.turn import Turn
from bot.language.parser import parse
from tools.locate import stored_places

_MOST_OFFERS = 10


async def _by_name(turn: Turn, name: str) -> list[Found]:
    position = turn.session.position
    candidates = await stored_places(turn.tools, name, position.point if position else None)
    keys = [(one.source, one.place.id) for one in candidates if one.place.kind != "landmark"]
    return await items_for(turn, Query(), keys[:_MOST_OFFERS])


async def places_to_share(turn: Turn, text: str) -> list[Found]:
    """`text` is a search around the person, or else a name."""
    position, reading = turn.session.position, parse(text)
    is_search = not text or reading.fresh or (reading.stated.kind and not reading.stated.wants)
    if position is None or not is_search:
        return await _by_name(turn, text)
    query = apply(Query(kind="restaurant"), Refine(reading.stated), turn.notes)
    if query.near or query.to:
        return []
    return list((await search(turn, query.changed(centre=position))).items)
