"""Waiting for a stall: how long it may take, and one alert when it frees."""

from collections.abc import AsyncIterator
from enum import Enum, auto
from typing import NamedTuple

from bot.dialogue.acts import Reference, Refine
from bot.dialogue.centre import centred
from bot.dialogue.in_hand import key_meant
from bot.dialogue.outcomes import (
    AlreadyVacant,
    Gone,
    NoSuchNumber,
    NotLive,
    Outcome,
    Told,
    WaitTold,
    WatchesEnded,
    WatchesListed,
    Watching,
)
from bot.dialogue.place import as_charger_search
from bot.dialogue.refining import refined
from bot.dialogue.searching import item_for, search
from bot.dialogue.state import Query
from bot.dialogue.turn import Turn
from bot.query.kinds import KINDS
from data.model import Key
from data.store import watches
from data.store.database import Database
from data.store.watches import Watch
from tools.chargers import charger_item, charger_search
from tools.context import Tools
from tools.nearest import nearest
from tools.schemas import Charger, ChargerArgs
from tools.searching import look_up
from tools.wait import wait_at

WATCH_HOURS = 2
MAX_WATCHES = 5


class Occupied(NamedTuple):
    """A station with no stall known to be vacant, and the search that it was found by."""

    station: Charger
    query: Query

    @property
    def key(self) -> Key:
        return self.station.source, self.station.id


async def _nearest_full(turn: Turn, query: Query) -> Charger | Outcome:
    """Or else the nearest."""
    located = await centred(turn, query)
    if not isinstance(located, Query):
        return located
    turn.remember(located)
    page = await search(turn, located.changed(free_only=None, unknown=False, sort="distance", offset=0))
    stations = [item for item in page.items if isinstance(item, Charger)]
    return min(stations, key=lambda station: station.vacancy != "full") if stations else Told.NONE_CHARGER


async def _station_meant(turn: Turn, place: Reference, finding: Refine | None) -> Occupied | Outcome:
    key = key_meant(turn, place)
    if isinstance(key, NoSuchNumber):
        return key
    query = as_charger_search(refined(turn, turn.query, finding) if finding else turn.query)
    item = await item_for(turn, query, key) if key else None
    if key:
        turn.remember(query)
        if item is None:
            return Gone(query, key)
    station = item if isinstance(item, Charger) else await _nearest_full(turn, query)
    if not isinstance(station, Charger):
        return station
    return AlreadyVacant(station) if station.vacancy == "vacant" else Occupied(station, query)


async def watch(turn: Turn, place: Reference, finding: Refine | None) -> Outcome:
    meant = await _station_meant(turn, place, finding)
    if not isinstance(meant, Occupied):
        return meant
    station, event = meant.station, turn.event
    if not station.live or station.vacancy == "unknown":
        return NotLive(station)
    if not turn.options.can_alert:
        return Told.WATCH_TELEGRAM_ONLY
    others = [one for one in await turn.users.read(watches.held, event.user) if one.key != meant.key]
    if len(others) >= MAX_WATCHES:
        return Told.WATCH_LIMIT
    new = Watch(
        event.user,
        event.chat,
        station.source,
        station.id,
        name=station.name or "",
        language=turn.language,
        fast=meant.query.charger_type == "fast",
        expires_at=turn.now + WATCH_HOURS * 3600,
        topic=event.topic,
    )
    if not event.private:
        new = new._replace(message=event.message, asker=event.user_name)
    await turn.users.write(watches.add, new)
    return Watching(new)


async def _watches_here(turn: Turn, *, claimed_too: bool = False) -> list[Watch]:
    held = await turn.users.read(watches.held, turn.event.user, claimed_too=claimed_too)
    return [one for one in held if turn.event.private or one.chat == turn.event.chat]


async def list_watches(turn: Turn) -> Outcome:
    return WatchesListed(await _watches_here(turn))


async def unwatch(turn: Turn, key: Key | None) -> Outcome:
    ending = [one for one in await _watches_here(turn, claimed_too=True) if key in (None, one.key)]
    if ending:
        turn.about_to_lose("watches")
    for one in ending:
        await turn.users.write(watches.drop, one)
    return WatchesEnded(ending)


async def ask_wait(turn: Turn, place: Reference, finding: Refine | None) -> Outcome:
    meant = await _station_meant(turn, place, finding)
    if not isinstance(meant, Occupied):
        return meant
    station, query = meant
    wait = await wait_at(turn.tools, meant.key)
    if station.vacancy == "full" and wait.minutes:
        return WaitTold(station, wait.minutes, wait.observations, vacant_instead=None)
    centre = query.centre or turn.session.position or station
    vacant = ChargerArgs(
        lat=centre.lat, lng=centre.lng, free_only=True, by_site=True, type=query.charger_type, plug=query.plug
    )
    other = await nearest(turn.tools, vacant, KINDS["charger"].max_radius_m)
    return WaitTold(station, None, wait.observations, vacant_instead=other)


class Lapse(Enum):
    GONE = auto()
    EXPIRED = auto()


async def due_alerts(tools: Tools, users: Database) -> AsyncIterator[tuple[Watch, Charger | Lapse]]:
    """The watches that are over, each with its vacant station or the reason. The caller drops them."""
    for one in await users.read(watches.held):
        hit = next(iter(await look_up(tools, [one.key])), None)
        asked = charger_search(tools, ChargerArgs(type="fast" if one.fast else None))
        if hit is None:
            yield one, Lapse.GONE
        elif tools.clock() > one.expires_at:
            yield one, Lapse.EXPIRED
        elif (station := charger_item(hit, asked, None)).vacancy == "vacant":
            yield one, station
