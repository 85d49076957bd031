"""Questions about places: a fact, a comparison, a choice, or whether the car can get there."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.dialogue.acts import AskAbout, Reference, Refine
from bot.dialogue.centre import ask_for_location, far_end
from bot.dialogue.in_hand import keys_meant
from bot.dialogue.journeys import journey_to, usual_mode
from bot.dialogue.outcomes import (
    Answered,
    AskFact,
    CarFit,
    Found,
    Gone,
    Moment,
    NoSuchShop,
    Numbered,
    Outcome,
    Picked,
    Ranked,
    Reason,
    Way,
    WayToLandmark,
)
from bot.dialogue.ranking import how_far, ranked
from bot.dialogue.reach import range_left
from bot.dialogue.refining import refined
from bot.dialogue.searching import arguments, items_for, key_of, search
from bot.dialogue.state import Asked, AwaitsFact, Query, Question, Spot
from bot.dialogue.turn import Turn
from bot.language.meanings import Topic
from bot.query.kinds import KINDS, PAGE_SIZE, Sort
from data.sphere import metres
from tools.nearest import nearest
from tools.schemas import Charger, Restaurant

_SHOPS_WITHIN_M = 5000
_SORTS: dict[Topic, Sort] = {Topic.PRICE: "price", Topic.RATING: "rating", Topic.POWER: "power"}


def moment_of(turn: Turn, question: Question, zone: str) -> Moment:
    """The time that the question names; or else the search's, or now."""
    local = datetime.fromtimestamp(turn.now, ZoneInfo(zone))
    now, when = local.replace(tzinfo=None), question.when
    in_force = None if turn.query.has_passed(now) else turn.query.open_at
    if when is None:
        return Moment(now, datetime.fromisoformat(in_force) if in_force else now)
    if when.is_now(local, in_force):
        return Moment(now, now)
    return Moment(now, datetime.fromisoformat(when.next_after(local, in_force)), has_hour=when.has_hour)


def _numbered(turn: Turn, item: Found) -> Numbered:
    shown = turn.session.shown
    return Numbered(item, shown.index(key_of(item)) if key_of(item) in shown else None)


async def _way_to(turn: Turn, place: Found | Spot, question: Question) -> Way | None:
    start = turn.session.position or turn.query.centre
    if start is None:
        return None
    if isinstance(place, Spot):
        is_a_landmark, end, as_listed = True, place.point, turn.query.travel_mode
    else:
        is_a_landmark, end, as_listed = False, place.position, place.mode
    way = Way(round(metres(start.point, end)), range_left(turn))
    asks_of_the_way = Topic.DISTANCE in question.topics or Topic.REACH in question.topics
    if not (asks_of_the_way or is_a_landmark):
        return way
    usual = usual_mode(way.metres, to_a_charger=isinstance(place, Charger))
    mode = "drive" if Topic.REACH in question.topics else question.mode or as_listed or usual
    return way._replace(journey=await journey_to(turn, start.point, end, mode, is_a_landmark=is_a_landmark))


def _ask_for_range(turn: Turn, question: Question) -> AskFact | None:
    if Topic.REACH not in question.topics or range_left(turn):
        return None
    turn.session.awaiting = AwaitsFact(fact="range_km")
    return AskFact("range_km")


def _car_fit(turn: Turn, item: Found) -> CarFit:
    there = Query(kind="charger", centre=Spot(lat=item.lat, lng=item.lng))
    return CarFit(turn.car_plug(there), turn.avoids_tesla_sites(there))


async def _answered(
    turn: Turn, query: Query, items: Sequence[Found], question: Question, moment: Moment
) -> Answered:
    ways = {key_of(item): await _way_to(turn, item, question) for item in items}
    places = [_numbered(turn, item) for item in items]
    known_ways = {key: way for key, way in ways.items() if way}
    return Answered(places, question, moment, query, known_ways, _car_fit(turn, items[0]))


async def _better_elsewhere(
    turn: Turn, query: Query, best: Found, question: Question, moment: Moment
) -> Found | None:
    """Asked which is cheapest of a page, a person also wants to know of a cheaper one on the next."""
    sort, centre = _SORTS.get(question.topics[0]), query.centre or turn.session.position
    if sort not in query.traits.sorts or question.opposite or question.when or centre is None:
        return None
    first = (await search(turn, query.changed(centre=centre, sort=sort, offset=0), limit=1)).items
    in_order, sharing = ranked([best, *first], question, moment)
    return in_order[0] if sharing == 1 and key_of(in_order[0]) not in turn.session.shown else None


def _with_charge(turn: Turn, act: AskAbout) -> Query:
    """The search stays as it is, but for what the sentence says of the charge."""
    query = turn.query
    if act.charge.given():
        page = {"offset": query.offset, "unknown": query.unknown}
        query = refined(turn, query, Refine(act.charge)).changed(**page)
    turn.remember(query)
    return query


async def answer(turn: Turn, act: AskAbout) -> Outcome:
    keys, question, session = keys_meant(turn, act.places), act.question, turn.session
    if not isinstance(keys, list):
        return keys
    query = _with_charge(turn, act)
    items = await items_for(turn, query, keys)
    if not items:
        return Gone(query, keys[0])
    moment = moment_of(turn, question, items[0].time_zone)
    if Topic.CHARGE in question.topics:  # its cost is that of the hour asked
        items = await items_for(turn, query.changed(open_at=moment.at.isoformat(timespec="minutes")), keys)
    session.asked, session.awaiting = Asked(question=question, places=keys), None
    if len(items) == 1:
        session.chosen = keys[0]
    if asking := _ask_for_range(turn, question):
        return asking
    if not question.ranks or len(items) == 1:
        return await _answered(turn, query, items, question, moment)
    in_order, best = ranked(items, question, moment)
    elsewhere = None
    if best:
        session.chosen = key_of(in_order[0])
        if keys == session.shown and (len(keys) == PAGE_SIZE or query.offset):
            elsewhere = await _better_elsewhere(turn, query, in_order[0], question, moment)
    return Ranked(await _answered(turn, query, in_order, question, moment), best, elsewhere)


async def answer_of_shop(turn: Turn, word: str, question: Question) -> Outcome:
    centre = turn.query.centre or turn.session.position
    if centre is None:
        return ask_for_location(turn)
    for kind in sorted(KINDS, key=lambda kind: kind != turn.query.kind):
        around = Query(kind=kind, centre=centre, wants=[word], any_plug=True)
        if item := await nearest(turn.tools, arguments(turn, around), _SHOPS_WITHIN_M):
            return await answer(turn, AskAbout((key_of(item),), question))
    turn.remember(turn.query)
    return NoSuchShop(word, _SHOPS_WITHIN_M)


async def answer_of_landmark(turn: Turn, name: str, question: Question) -> Outcome:
    spot = await far_end(turn, name)
    if not isinstance(spot, Spot):
        return spot
    way = await _way_to(turn, spot, question)
    if way is None:
        return ask_for_location(turn)
    turn.session.asked, turn.session.awaiting = Asked(question=question, landmark=name), None
    if Topic.REACH not in question.topics:
        way = way._replace(range=None)
    return _ask_for_range(turn, question) or WayToLandmark(spot.name or name, way, question.mode)


def _is_usable(item: Found, query: Query) -> bool:
    if item.open is False and not query.open_at:
        return False
    return not (isinstance(item, Charger) and item.vacancy in ("full", "out_of_order"))


def _choice(usable: list[Found], query: Query) -> tuple[Found, Reason]:
    """An order that the person chose decides. Otherwise a meal goes by rating, and a charge by vacancy."""
    if len(usable) == 1:
        return usable[0], Reason.ONLY_ONE
    if query.sort != "distance":
        return usable[0], Reason.FIRST_IN_ORDER
    if rated := [item for item in usable if isinstance(item, Restaurant) and item.rating is not None]:
        return max(rated, key=lambda item: item.rating or 0), Reason.BEST_RATED
    if vacant := [item for item in usable if isinstance(item, Charger) and item.vacancy == "vacant"]:
        return min(vacant, key=lambda item: how_far(item) or 0), Reason.NEAREST_VACANT
    return min(usable, key=lambda item: how_far(item) or 0), Reason.NEAREST


async def pick_one(turn: Turn, among: Sequence[Reference]) -> Outcome:
    keys, query = keys_meant(turn, among), turn.query
    if not isinstance(keys, list):
        return keys
    turn.remember(query)
    shown = turn.session.shown
    items = await items_for(
        turn, query, sorted(keys, key=lambda key: shown.index(key) if key in shown else PAGE_SIZE)
    )
    if not items:
        return Gone(query, keys[0])
    usable = [item for item in items if _is_usable(item, query)]
    item, reason = _choice(usable, query) if usable else (items[0], Reason.NONE_USABLE)
    turn.session.chosen, turn.session.asked = key_of(item), None
    return Picked(_numbered(turn, item), reason, passed_over=0 < len(usable) < len(items), query=query)
