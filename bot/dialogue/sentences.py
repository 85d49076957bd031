"""What to do with a sentence, or with a position."""

from collections.abc import Awaitable, Callable

from bot.dialogue import account, place, watching
from bot.dialogue.centre import ask_for_location, resolve
from bot.dialogue.changes import apply
from bot.dialogue.charging import CAR_SLOTS, learn_car, show_car
from bot.dialogue.events import Reply
from bot.dialogue.listing import corrected, kind_buttons, offer_cuisines, position_buttons, show_list
from bot.dialogue.state import Query, Spot
from bot.dialogue.turn import PAGE_SIZE, Turn
from bot.language.parser import MAX_LENGTH, parse
from bot.language.patch import Patch
from bot.language.quantities import quantity_at
from bot.replies.catalogue import language_of
from data.model import Key
from data.sphere import metres
from data.text import fold
from tools.links import position_in
from tools.locate import stored_places

_ESTIMATES = ("enough", "how_long", "duration")
_AWAITED_UNITS = {
    "need_kwh": ("kwh", "degree"),
    "battery_kwh": ("kwh", "degree"),
    "soc_now": ("percent",),
    "soc_target": ("percent",),
}


async def on_position(turn: Turn, spot: Spot) -> Reply:
    """Answers the question that waited for a position, or the last one again from here."""
    awaiting, query = turn.session.awaiting, turn.session.query
    turn.session.position, turn.session.awaiting = spot, None
    if awaiting in ("home", "work"):
        return account.save_place(turn, awaiting)
    if query and query.kind:
        query = query.changed(near=None, centre=None, offset=0, eat_within=None)
        return await (offer_cuisines if awaiting == "location_then_cuisine" else show_list)(turn, query)
    words = turn.words
    line = words("got_named_position", name=words.clip(spot.name)) if spot.name else words("got_position")
    return turn.reply([line], [kind_buttons(turn), position_buttons(turn, spot)])


async def correct_datum(turn: Turn, spot: Spot | None) -> Reply:
    if spot is None:
        return ask_for_location(turn, None)
    moved = corrected(spot)
    if moved.point == spot.point:
        return turn.say("datum_not_here")
    turn.note("datum_corrected", distance=turn.words.distance(round(metres(spot.point, moved.point))))
    reply = await on_position(turn, moved)
    reply.buttons.append([turn.button(turn.words("button_undo_datum"), "centre", spot.model_dump())])
    return reply


async def change(turn: Turn, current: Query | None, patch: Patch) -> Reply:
    """Sentences and buttons both come through here."""
    learn_car(turn, patch)
    query = apply(current, patch, turn.notes)
    if patch.intent in _ESTIMATES and query.kind == "charger":
        query = query.changed(wants_verdict=True)
    elif turn.session.awaiting in _AWAITED_UNITS and not patch.slots.keys() & _AWAITED_UNITS.keys():
        query = query.changed(wants_verdict=False)  # the person moved on
    wants_choice = patch.intent == "choose_cuisine" and not query.wants
    return await (offer_cuisines if wants_choice else show_list)(turn, query)


def _short_answer(turn: Turn, text: str) -> Patch | None:
    """A bare figure answers the question just asked, or picks from the list just shown."""
    folded, awaiting = fold(text.strip()), turn.session.awaiting or ""
    found = quantity_at(folded, 0)
    if found is None or folded[found[1] :].strip(" .。吧了左右"):
        return None
    quantity = found[0]
    if awaiting in _AWAITED_UNITS and quantity.unit in (None, *_AWAITED_UNITS[awaiting]):
        return Patch({awaiting: quantity.value})
    return (
        Patch(pick=int(quantity.value))
        if turn.session.shown and folded in ["1", "2", "3", "4", "5"]
        else None
    )


async def _bare_name(turn: Turn, name: str) -> Patch | None:
    position = turn.session.position
    if position is None or (turn.session.awaiting or "").startswith("location"):
        known = turn.session.awaiting or await stored_places(turn.tools, name, None)
        return Patch({"near": name}, is_here=True) if known else None
    found = await stored_places(turn.tools, name, position.point)
    if not found:
        return None
    kinds = {candidate.place.kind for candidate in found}
    return (
        Patch({"kind": "restaurant", "wants": [name]}, fresh=True)
        if "restaurant" in kinds and "landmark" not in kinds
        else Patch({"near": name})
    )


async def _about_a_place(turn: Turn, query: Query, patch: Patch) -> Reply:
    session = turn.session
    key: Key | None = session.chosen
    if patch.pick:
        if patch.pick > len(session.shown) or not session.shown:
            return turn.say("no_such_number", count=len(session.shown))
        key = session.shown[patch.pick - 1 if patch.pick > 0 else -1]
    if patch.intent == "eat_while":
        at_a_station = query.kind == "charger" or (query.eat_within and key == session.chosen)
        first = session.shown[0] if session.shown and query.kind == "charger" else None
        return await place.eat_while_charging(turn, query, (key if at_a_station else None) or first, patch)
    if patch.intent in ("watch", "wait"):
        if patch.slots and not key:
            query = apply(query, patch, turn.notes)
        return await (watching.watch if patch.intent == "watch" else watching.how_long)(turn, query, key)
    key = key or next(iter(session.shown), None)
    return await place.show_detail(turn, query, key) if key else turn.say("no_list_yet")


async def _on_intent(turn: Turn, patch: Patch) -> Reply | None:
    query, intent = turn.session.query, patch.intent
    simple: dict[str, Callable[[], Awaitable[Reply]]] = {
        "unwatch": lambda: watching.unwatch(turn, None),
        "watches": lambda: watching.list_watches(turn),
        "correct_datum": lambda: correct_datum(turn, turn.session.position),
    }
    if intent in simple:
        return await simple[intent]()
    if intent in ("save_home", "save_work"):
        return account.save_place(turn, intent.removeprefix("save_"))
    searching = bool(patch.slots.keys() - {"kind"} or patch.step or patch.fresh)
    to_a_meal = intent == "duration" and query and query.kind == "restaurant"
    if (
        patch.pick
        or intent in ("eat_while", "watch", "wait")
        or ((intent == "go" or to_a_meal) and not searching)
    ):
        return await _about_a_place(turn, query or Query(), patch)
    if searching:
        return None
    if intent == "help":
        return account.welcome(turn, "help")
    if intent not in ("more", "previous", "back", "map"):
        return None
    if query is None or query.kind is None:
        return turn.say("no_list_yet")
    if intent == "map":
        return await place.show_map(turn, query)
    step = {"more": PAGE_SIZE, "previous": -PAGE_SIZE, "back": 0}[intent]
    return await show_list(turn, query.changed(offset=max(0, query.offset + step)))


def _asks_anything(patch: Patch) -> bool:
    return bool(patch.slots or patch.clear or patch.step or patch.context or patch.intent in _ESTIMATES)


async def on_sentence(turn: Turn, text: str) -> Reply:
    if len(text) > MAX_LENGTH:
        return turn.say("too_long", limit=MAX_LENGTH)
    given = position_in(text)
    if given and given.point is None:
        return turn.say("link_unreadable" if given.is_link else "bad_coordinates")
    text = given.rest if given else text
    patch = _short_answer(turn, text) or parse(text)
    turn.profile.language = language_of(text, patch.english, turn.words.language) or turn.profile.language
    if given and given.point:
        spot = Spot(lat=given.point.lat, lng=given.point.lng, at=turn.now)
        if "kind" not in patch.slots or (
            given.is_link and not patch.fresh
        ):  # a shared link comes with the app's own words
            return await on_position(turn, spot)
        turn.session.position = spot
    if patch.bare_name:
        patch = await _bare_name(turn, patch.bare_name) or patch
    if patch.unparsed:
        turn.note("unparsed", stretches=patch.unparsed)
    if patch.note:
        turn.note(patch.note)
    if reply := await _on_intent(turn, patch):
        return reply
    if not _asks_anything(patch):
        return turn.reply([turn.words("not_understood")])
    current = turn.session.query
    if patch.intent in _ESTIMATES or (patch.step == "faster" and not current):
        patch.slots.setdefault("kind", "charger")
    only_the_car = patch.slots.keys() <= CAR_SLOTS and not (patch.fresh or patch.intent or patch.context)
    if (
        only_the_car
        and not (current and current.kind == "charger")
        and patch.own_car
        and learn_car(turn, patch)
    ):
        return show_car(turn)
    if patch.is_here or (patch.slots.keys() == {"near"} and not turn.session.position):
        return await _from_named_position(turn, current, patch)
    return await change(turn, current, patch)


async def _from_named_position(turn: Turn, current: Query | None, patch: Patch) -> Reply:
    """我在西湖边 moves the person, and not only this one search."""
    name, awaiting = patch.slots["near"], turn.session.awaiting
    learn_car(turn, patch)
    query = apply(current, patch, turn.notes)
    turn.remember(query.changed(wants_verdict=query.wants_verdict or patch.intent in _ESTIMATES))
    spot = await resolve(turn, name, is_here=True)
    if isinstance(spot, Reply):
        return spot
    if spot.transient:
        return await show_list(turn, query.changed(centre=spot))
    turn.session.awaiting = "location_then_cuisine" if patch.intent == "choose_cuisine" else awaiting
    reply = await on_position(turn, spot)
    reply.query["near"] = name
    return reply
