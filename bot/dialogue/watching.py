"""Waiting for a stall: how long it may take, and one alert when it frees."""

from collections.abc import AsyncIterator

from bot.dialogue.centre import centred
from bot.dialogue.events import Reply
from bot.dialogue.listing import search
from bot.dialogue.place import gone, item_for
from bot.dialogue.state import Query
from bot.dialogue.turn import Turn, rows
from bot.replies import places
from bot.replies.catalogue import words_for
from data.model import Key
from data.store import people
from data.store.database import Database
from data.store.people import Watch
from tools.chargers import charger_item, charger_search
from tools.context import Tools
from tools.nearest import nearest
from tools.schemas import MAX_RADIUS_M, Charger, ChargerArgs
from tools.searching import look_up
from tools.wait import wait_at

WATCH_HOURS = 2
MAX_WATCHES = 5


async def _station(turn: Turn, query: Query, key: Key | None) -> Charger | Reply:
    """The station meant: the one named, else the nearest full one, else the nearest."""
    query = query if query.kind == "charger" else Query(kind="charger")
    if key:
        turn.remember(query)
        item = await item_for(turn, query, key)
        if isinstance(item, Charger):
            return item
        if item is None:
            return gone(turn, query, key)
    located = await centred(turn, query)
    if isinstance(located, Reply):
        return located
    turn.remember(located)
    page = await search(
        turn, turn.arguments(located.changed(free_only=None, unknown=False, sort="distance", offset=0))
    )
    stations = [item for item in page.items if isinstance(item, Charger)]
    return (
        min(stations, key=lambda station: station.vacancy != "full") if stations else turn.say("none_charger")
    )


async def _occupied_station(turn: Turn, query: Query, key: Key | None) -> Charger | Reply:
    station = await _station(turn, query, key)
    if isinstance(station, Charger) and station.vacancy == "vacant":
        return turn.say("already_vacant", place=places.brief(turn.words, station, turn.now))
    return station


async def watch(turn: Turn, query: Query, key: Key | None) -> Reply:
    station = await _occupied_station(turn, query, key)
    if isinstance(station, Reply):
        return station
    words, key = turn.words, (station.source, station.id)
    if not station.live or station.vacancy == "unknown":
        return turn.say("watch_not_live", name=words.name(station))
    if not turn.options.can_alert:
        return turn.say("watch_telegram_only")
    held = await turn.users.read(people.watches, turn.event.user)
    if len([other for other in held if (other.source, other.id) != key]) >= MAX_WATCHES:
        return turn.say("watch_limit", limit=MAX_WATCHES)
    until, fast = turn.now + WATCH_HOURS * 3600, query.charger_type == "fast"
    new = Watch(turn.event.user, turn.event.chat, *key, words.name(station), words.language, fast, until)
    await turn.users.write(people.add_watch, new)
    return turn.say(
        "watching", turn.button(words("button_cancel"), "unwatch", key), name=new.name, hours=WATCH_HOURS
    )


async def _watches_here(turn: Turn) -> list[Watch]:
    held = await turn.users.read(people.watches, turn.event.user)
    return [one for one in held if turn.event.private or one.chat == turn.event.chat]


async def list_watches(turn: Turn) -> Reply:
    held, words = await _watches_here(turn), turn.words
    lines = [
        words(
            "watch_line",
            number=words.number(n),
            name=one.name,
            minutes=max(0, int(one.expires_at - turn.now) // 60),
        )
        for n, one in enumerate(held)
    ]
    buttons = [
        turn.button(f"{words('button_cancel')} {words.number(n)}", "unwatch", (one.source, one.id))
        for n, one in enumerate(held)
    ]
    return turn.reply(lines or [words("no_watches")], rows(buttons, 2))


async def unwatch(turn: Turn, key: Key | None) -> Reply:
    ending = [one for one in await _watches_here(turn) if key in (None, (one.source, one.id))]
    for one in ending:
        await turn.users.write(people.drop_watch, one)
    return turn.reply(
        [turn.words("unwatched", name=one.name) for one in ending] or [turn.words("no_watches")]
    )


async def how_long(turn: Turn, query: Query, key: Key | None) -> Reply:
    station = await _occupied_station(turn, query, key)
    if isinstance(station, Reply):
        return station
    words, key = turn.words, (station.source, station.id)
    lines, buttons = [places.brief(words, station, turn.now)], []
    wait = await wait_at(turn.tools, key)
    if station.vacancy == "full" and wait.minutes:
        lines.append(words("wait_range", low=wait.minutes[0], high=wait.minutes[1], count=wait.observations))
    else:
        lines.append(
            words("wait_too_few", count=wait.observations)
            if station.vacancy == "full"
            else words("wait_unknown")
        )
        centre = query.centre or turn.session.position or station
        vacant = ChargerArgs(
            lat=centre.lat, lng=centre.lng, free_only=True, type=query.charger_type, plug=query.plug
        )
        if other := await nearest(turn.tools, vacant, MAX_RADIUS_M["charger"]):
            lines += ["", words("nearest_vacant", place=places.brief(words, other, turn.now))]
            buttons.append(turn.button(words("button_see_it"), "detail", (other.source, other.id)))
    if station.live and station.vacancy == "full" and turn.options.can_alert:
        buttons.append(turn.button(words("button_watch"), "watch", key))
    return turn.reply(lines, [buttons])


async def due_alerts(tools: Tools, users: Database) -> AsyncIterator[tuple[Watch, str]]:
    """The watches that are over, each with its last word. The caller drops one once that is delivered."""
    for one in await users.read(people.watches):
        words, hit = words_for(one.language), await look_up(tools, (one.source, one.id))
        asked = charger_search(tools, ChargerArgs(type="fast" if one.fast else None))
        if hit is None:
            yield one, words("watch_gone", name=one.name)
        elif tools.clock() > one.expires_at:
            yield one, words("watch_expired", name=one.name)
        elif (station := charger_item(hit, asked, None)).vacancy == "vacant":
            yield one, words("alert", name=one.name, status=places.vacancy(words, station, tools.clock()))
