"""Where a search is centred: the person, a saved place, or a place that they name."""

from bot.dialogue.charging import rough_answer
from bot.dialogue.notes import Geocoded, OldPosition, Respelt
from bot.dialogue.outcomes import AskLocation, AskWhichPlace, Choice, PlaceFault, PlaceUnusable
from bot.dialogue.state import AwaitsChoice, AwaitsLocation, Query, SavedPlace, Spot
from bot.dialogue.turn import Turn
from bot.language.lexicon import lexicon
from bot.language.slips import meant_among
from bot.language.tokens import Tag
from tools.locate import Candidate, locate, names_around
from tools.searching import AMAP_SOURCE

OLD_POSITION_S = 3600
Question = AskLocation | AskWhichPlace | PlaceUnusable


def ask_for_location(turn: Turn, query: Query | None = None) -> AskLocation:
    turn.session.awaiting = AwaitsLocation(then="list")
    return AskLocation(rough_answer(turn, query) if query else None)


def is_old(spot: Spot, now: float) -> bool:
    return spot.at is not None and now - spot.at > OLD_POSITION_S


def note_if_old(turn: Turn, spot: Spot) -> None:
    if spot.at is not None and is_old(spot, turn.now):
        turn.notes.append(OldPosition(turn.now - spot.at))


def _unusable(turn: Turn, fault: PlaceFault, name: str) -> PlaceUnusable:
    """The question waits for a usable place; it is not quietly answered for somewhere else."""
    turn.session.awaiting = AwaitsLocation(then="list")
    query = turn.session.query
    if query:
        turn.remember(query.changed(near=None, centre=None))
    return PlaceUnusable(fault, name, can_use_position=bool(turn.session.position and query and query.kind))


def _saved(turn: Turn, which: SavedPlace, name: str, at: float | None) -> Spot | PlaceUnusable:
    if not turn.event.private:
        return _unusable(turn, PlaceFault.SAVED_ONLY_PRIVATE, name)
    if which not in turn.profile.places:
        return _unusable(
            turn, PlaceFault.NO_SAVED_HOME if which == "home" else PlaceFault.NO_SAVED_WORK, name
        )
    return turn.profile.places[which].model_copy(update={"saved_as": which, "at": at})


def _spot(candidate: Candidate, name: str, at: float | None) -> Spot:
    place = candidate.place
    transient = candidate.source == AMAP_SOURCE
    return Spot(lat=place.lat, lng=place.lng, name=place.label or name, at=at, transient=transient)


async def _candidates(turn: Turn, name: str) -> list[Candidate] | None:
    """The places of that name; or else of the landmark nearby that it is a slip for."""
    near = turn.session.position.point if turn.session.position else None
    candidates = await locate(turn.tools, name, near)
    if candidates or near is None:
        return candidates
    meant = meant_among(name, await names_around(turn.tools, "landmark", near))
    if meant is None:
        return candidates
    turn.notes.append(Respelt(name, meant))
    return await locate(turn.tools, meant, near)


async def resolve(turn: Turn, name: str, *, is_here: bool) -> Spot | Question:
    """A name as a spot, or the question that must be answered first."""
    tags, at = lexicon().tags(name), turn.now if is_here else None
    if Tag.HOME in tags or Tag.WORK in tags:
        return _saved(turn, "home" if Tag.HOME in tags else "work", name, at)
    if Tag.CITY in tags:
        return _unusable(turn, PlaceFault.CITY_ALONE, name)
    candidates = await _candidates(turn, name)
    if candidates is None:
        return _unusable(turn, PlaceFault.PLACE_SERVICE_DOWN, name)
    if not candidates:
        return _unusable(turn, PlaceFault.PLACE_NOT_FOUND, name)
    if candidates[0].too_wide:
        return _unusable(turn, PlaceFault.CITY_ALONE, name)
    if len(candidates) > 1:
        choices = [Choice(_spot(one, name, at), one.meter, one.place.address) for one in candidates]
        turn.session.awaiting = AwaitsChoice(among=[choice.spot for choice in choices])
        return AskWhichPlace(name, choices)
    if candidates[0].source == "nominatim":
        turn.notes.append(Geocoded(candidates[0].place.credit))
    return _spot(candidates[0], name, at)


async def centred(turn: Turn, query: Query) -> Query | Question:
    """The query with its centre, or the question that must be answered first."""
    turn.remember(query)
    if query.centre is None and query.near:
        found = await resolve(turn, query.near, is_here=False)
        return query.changed(centre=found) if isinstance(found, Spot) else found
    centre = query.centre or turn.session.position
    return query.changed(centre=centre) if centre else ask_for_location(turn, query)
