"""Saved places, and what is held about a person."""

from bot.dialogue.outcomes import AskLocation, Holdings, Outcome, PlaceSaved, Privacy, Service, Told
from bot.dialogue.state import AwaitsPlaceToSave, SavedPlace, Session, Spot, Units
from bot.dialogue.turn import Turn
from data.store import people, watches


def save_place(turn: Turn, name: SavedPlace) -> Outcome:
    position = turn.session.position
    if not turn.event.private:
        return Told.SAVED_ONLY_PRIVATE
    if name in turn.profile.places:
        turn.about_to_lose(name)
    if position is None:
        turn.session.awaiting = AwaitsPlaceToSave(save_as=name)
        return AskLocation()
    turn.profile.places[name] = Spot(lat=position.lat, lng=position.lng)
    return PlaceSaved(name, age_s=turn.now - (position.at or turn.now))


def use_units(turn: Turn, units: Units) -> Outcome:
    if turn.profile.units not in (None, units):
        turn.about_to_lose("units")
    turn.profile.units = units
    return Told.USING_MILES if units == "miles" else Told.USING_KM


async def privacy(turn: Turn) -> Outcome:
    if not turn.event.private:
        return Privacy(held=None)
    turn.leave_no_trace = True
    tools, user = turn.tools, turn.event.user
    services: dict[Service, object] = {"amap": tools.amap, "geocoder": tools.geocoder, "tiles": tools.tiles}
    services["roads"] = tools.roads and tools.roads.server
    return Privacy(
        Holdings(
            turn.profile,
            turn.session,
            searches=await turn.users.read(people.count_cards, user),
            watches=len(await turn.users.read(watches.held, user)),
            services=[name for name, service in services.items() if service],
        )
    )


async def forget(turn: Turn) -> Outcome:
    event = turn.event
    is_off_the_disk = await turn.users.write(people.forget, event.user, event.inbox_number, event.card)
    turn.leave_no_trace, turn.session = True, Session()
    return Told.FORGOTTEN if is_off_the_disk else Told.FORGOTTEN_BUT_FOR_THE_LOG
