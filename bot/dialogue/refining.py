"""The acts that change the search or the person's position."""

from dataclasses import replace

from bot.dialogue.account import save_place
from bot.dialogue.acts import Refine
from bot.dialogue.centre import ask_for_location, note_if_old, resolve
from bot.dialogue.changes import apply
from bot.dialogue.charging import learn_car
from bot.dialogue.listing import offer_cuisines, show_list
from bot.dialogue.notes import DatumCorrected
from bot.dialogue.outcomes import Outcome, PositionTaken, Told
from bot.dialogue.state import (
    AwaitsChoice,
    AwaitsDestination,
    AwaitsFact,
    AwaitsLocation,
    AwaitsPlaceToSave,
    Pending,
    Query,
    Spot,
)
from bot.dialogue.turn import Turn
from bot.query.slots import CAR_FACTS, SLOTS
from data.datum import to_wgs84
from data.sphere import metres


def refined(turn: Turn, current: Query, act: Refine) -> Query:
    """The query after the act, whose facts of the car have gone to the car."""
    wishes = learn_car(turn, act.changes, own_car=act.own_car)
    return apply(current, replace(act, changes=wishes), turn.notes)


def _answers_for_the_charge(act: Refine) -> bool:
    return any(name in CAR_FACTS or SLOTS[name].charge for name in act.changes.given())


async def refine(turn: Turn, act: Refine) -> Outcome:
    awaiting = turn.session.awaiting
    leaves_a_choice_open = isinstance(awaiting, AwaitsChoice) and act.changes.kind and not act.changes.near
    starts_anew = leaves_a_choice_open or (turn.session.dismissed and act.changes.kind and act.changes.wants)
    query = refined(turn, Query() if starts_anew else turn.query, act)
    if act.wants_verdict and query.kind == "charger":
        query = query.changed(wants_verdict=True)
    elif isinstance(awaiting, AwaitsFact) and not _answers_for_the_charge(act):
        query = query.changed(wants_verdict=False)  # the person moved on
    if act.on_the_way and query.to is None:
        turn.remember(query)
        turn.session.awaiting = AwaitsDestination(instead_of="")
        return Told.WHERE_TO
    if act.is_here and query.near:
        return await _move_to_named(turn, query, query.near, wants_choice=act.wants_choice)
    return await offer_cuisines(turn, query) if act.wants_choice else await show_list(turn, query)


def _keep_waiting(turn: Turn, earlier: Pending | None) -> None:
    """What waited for a position still does, while it is unclear which place is meant."""
    asked = turn.session.awaiting
    if not isinstance(earlier, AwaitsLocation | AwaitsPlaceToSave):
        return
    if isinstance(asked, AwaitsChoice):
        turn.session.awaiting = AwaitsChoice(among=asked.among, then=earlier)
    else:
        turn.session.awaiting = earlier


async def _move_to_named(turn: Turn, query: Query, name: str, *, wants_choice: bool) -> Outcome:
    """我在西湖边 moves the person, and not only this one search."""
    awaiting = AwaitsLocation(then="cuisines") if wants_choice else turn.session.awaiting
    if isinstance(awaiting, AwaitsChoice):
        awaiting = awaiting.then
    turn.remember(query)
    spot = await resolve(turn, name, is_here=True)
    if not isinstance(spot, Spot):
        _keep_waiting(turn, awaiting)
        return spot
    if spot.transient:
        return await show_list(turn, query.changed(centre=spot))
    turn.query, turn.session.awaiting = query, awaiting
    return await move(turn, spot.model_copy(update={"said_as": name}))


async def move(turn: Turn, spot: Spot) -> Outcome:
    """Answers the question that waited for a position, or the last one again from here."""
    awaiting = turn.session.awaiting
    if isinstance(awaiting, AwaitsChoice):
        awaiting = awaiting.then
    turn.session.position, turn.session.awaiting = spot, None
    if isinstance(awaiting, AwaitsPlaceToSave):
        return save_place(turn, awaiting.save_as)
    query = turn.query.changed(near=None, centre=None, offset=0, eat_within=None)
    if query.kind is None:
        turn.remember(query)
        note_if_old(turn, spot)
        return PositionTaken(spot)
    if awaiting == AwaitsLocation(then="cuisines"):
        return await offer_cuisines(turn, query)
    return await show_list(turn, query)


async def correct_datum(turn: Turn) -> Outcome:
    """Takes a pin as GCJ-02, which a phone's map may have given."""
    pressed_centre = turn.query.centre if turn.event.button else None
    spot = pressed_centre or turn.session.position
    if spot is None:
        return ask_for_location(turn)
    true_point = to_wgs84(spot.point, "gcj02")
    if true_point == spot.point:
        return Told.DATUM_NOT_HERE
    turn.notes.append(DatumCorrected(round(metres(spot.point, true_point)), before=spot))
    return await move(turn, spot.model_copy(update={**true_point._asdict(), "pin": False}))


def never_mind(turn: Turn) -> Outcome:
    """Ends the question that is pending, and the search that waited for its answer."""
    awaiting, query = turn.session.awaiting, turn.session.query
    if isinstance(awaiting, AwaitsLocation | AwaitsDestination | AwaitsChoice):
        turn.session.query = None
    elif query:
        turn.session.query = query.changed(wants_verdict=False)
    turn.session.awaiting, turn.session.dismissed = None, awaiting is None
    return Told.NEVER_MIND


def start_over(turn: Turn) -> Outcome:
    session = turn.session
    if session.query or session.range:
        turn.about_to_lose("search")
    session.query = session.chosen = session.awaiting = session.asked = session.range = None
    session.shown, session.asked_cuisine = [], False
    return Told.STARTED_OVER
