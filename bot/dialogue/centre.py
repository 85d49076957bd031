"""Where a search is centred: the person, a saved place, or a place that they name."""

from bot.dialogue.charging import estimate_without_station
from bot.dialogue.events import Reply
from bot.dialogue.state import Query, Spot
from bot.dialogue.turn import Turn
from bot.language.lexicon import lexicon
from data.text import fold
from tools.locate import Candidate, locate
from tools.searching import AMAP_SOURCE

OLD_POSITION_S = 3600


def ask_for_location(turn: Turn, query: Query | None) -> Reply:
    turn.session.awaiting = "location"
    lines = estimate_without_station(turn, query) if query else []
    lines.append(turn.words("ask_location" if turn.event.private else "ask_location_group"))
    if turn.options.demo:
        lines.append(turn.words("demo_hint"))
    return turn.reply(lines, asks_location=True)


def _spot(candidate: Candidate, name: str, at: float | None) -> Spot:
    place = candidate.place
    transient = candidate.source == AMAP_SOURCE
    return Spot(lat=place.lat, lng=place.lng, name=place.label or name, at=at, transient=transient)


def _unresolved(turn: Turn, key: str, name: str) -> Reply:
    """The question waits for a usable place; it is not quietly answered for somewhere else."""
    turn.session.awaiting = "location"
    if turn.session.query:
        turn.remember(turn.session.query.changed(near=None, centre=None))
    if turn.session.position and turn.card.query and turn.card.query.kind:
        return turn.say(key, turn.setter(turn.words("button_my_position"), near=None), name=name)
    return turn.reply([turn.words(key, name=name)], asks_location=True)


def _role(name: str) -> str | None:
    meaning = lexicon().words.get(fold(name))
    return meaning.role if meaning else None


async def resolve(turn: Turn, name: str, *, is_here: bool) -> Spot | Reply:
    role, words, at = _role(name), turn.words, turn.now if is_here else None
    if role in ("home", "work") or name == "家":
        key = "work" if role == "work" else "home"
        saved = turn.profile.places.get(key)
        if saved and turn.event.private:
            return saved.model_copy(update={"name": words(key), "at": at})
        return _unresolved(turn, f"no_saved_{key}" if turn.event.private else "saved_only_private", name)
    if "city" in (role, _role(name.removesuffix("市"))):
        return _unresolved(turn, "city_alone", name)
    position = turn.session.position
    candidates = await locate(turn.tools, name, position.point if position else None)
    if not candidates:
        return _unresolved(turn, "place_service_down" if candidates is None else "place_not_found", name)
    if candidates[0].too_wide:
        return _unresolved(turn, "city_alone", name)
    if len(candidates) == 1:
        if candidates[0].source == "nominatim":
            turn.note("geocoded", credit=candidates[0].place.credit)
        return _spot(candidates[0], name, at)
    lines, buttons = [words("which_place", name=name)], []
    for number, candidate in enumerate(candidates):
        spot, far = _spot(candidate, name, at), candidate.meter
        parts = (
            far is not None and words.distance(far),
            words.clip(spot.name),
            words.clip(candidate.place.address),
        )
        lines.append(f"{words.number(number)} {words.join(parts)}")
        buttons.append(
            [turn.button(f"{words.number(number)} {words.clip(spot.name, 24)}", "centre", spot.model_dump())]
        )
    return turn.reply(lines, buttons)


async def centred(turn: Turn, query: Query) -> Query | Reply:
    turn.remember(query)
    if query.centre is None and query.near:
        found = await resolve(turn, query.near, is_here=False)
        return found if isinstance(found, Reply) else query.changed(centre=found)
    centre = query.centre or turn.session.position
    return query.changed(centre=centre) if centre else ask_for_location(turn, query)
