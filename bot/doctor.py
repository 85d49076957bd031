"""What `nearby doctor` checks. It changes nothing."""

import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress

from telegram.error import TelegramError

from bot.feeds import with_unsynced
from bot.replies.catalogue import words_for
from bot.replies.reports import source_lines
from bot.settings import Settings
from bot.telegram.connection import Bot, proxy_of, trial_bot
from bot.wiring import open_tools
from data.errors import NearbyError, ServiceError
from data.feeds.amap import Amap
from data.feeds.http import Http, Patience
from data.feeds.proxy import through
from data.feeds.valhalla import ValhallaServer
from data.maps.atlas import StreetMap
from data.maps.directions import Ask, Directions, Pace, Stop
from data.maps.graph import has_engine
from data.speech.models import DOES_NOT_RUN, SpeechModel
from data.speech.recogniser import Recogniser
from data.sphere import Point
from data.store.backup import FILES, verify
from data.store.sources import list_sources
from data.text import one_line
from tools import Tools
from tools.roads import Roads

Finding = tuple[bool, str]
_LEAST_FREE_BYTES = 100_000_000
_RECENT_S = 3600


def _sqlite() -> Finding:
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("with t as materialized (select sin(1), json('1')) select * from t")
        except sqlite3.OperationalError:
            return (
                False,
                f"SQLite {sqlite3.sqlite_version}: 3.35 or later is needed, with its math and JSON functions",
            )
    return True, f"SQLite {sqlite3.sqlite_version}"


def _stores(settings: Settings) -> list[Finding]:
    folder, findings, listed = settings.data_dir, [], []
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    free, writable = shutil.disk_usage(existing).free, os.access(existing, os.W_OK) and existing.is_dir()
    room = f"{free / 1e9:.1f} GB free" if writable else "not a folder that can be written"
    findings.append((writable and free > _LEAST_FREE_BYTES, f"{folder}: {room}"))
    for name in FILES:
        try:
            if (folder / name).exists():
                verify(folder / name)
                if name == "places.db":
                    with Tools.open(folder) as tools, tools.store.connection() as db:
                        listed = list_sources(db)
            findings.append((True, f"{name}: {'whole' if (folder / name).exists() else 'not made yet'}"))
        except NearbyError as error:
            findings.append((False, str(error)))
    sources = with_unsynced(listed, settings)
    if not (sources or settings.amap_key):
        findings.append((True, words_for("en")("no_sources")))
    for source in sources:
        findings.append(
            (source.error is None, " ".join(source_lines(words_for("en"), [source], time.time())))
        )
    return findings


async def _webhook_fault(bot: Bot) -> str | None:
    """Telegram remembers the last one for ever, so only a recent one counts."""
    with suppress(TelegramError):
        hook = await bot.get_webhook_info()
        if hook.last_error_date and time.time() - hook.last_error_date.timestamp() < _RECENT_S:
            return one_line(hook.last_error_message or "", 200)
    return None


async def _telegram(settings: Settings) -> Finding:
    if settings.telegram_bot_token is None:
        return True, "Telegram: TELEGRAM_BOT_TOKEN is not set; only `serve` needs it"
    try:
        async with trial_bot(settings) as bot:
            name, way = bot.username, through(proxy_of(settings))
            if settings.webhook_url and (fault := await _webhook_fault(bot)):
                return False, f"Telegram: @{name} could not deliver to the webhook in the last hour: {fault}"
    except NearbyError as error:
        return False, str(error)
    return True, f"Telegram: @{name}{way}, {len(settings.admin_ids)} admins"


async def _amap(url: str, key: str, contact: str) -> Finding:
    http = Http(Patience(timeout_s=10, tries=1), contact)
    try:
        await Amap(http, url, key).check()
    except NearbyError as error:
        return False, f"Amap: {error}"
    finally:
        await http.close()
    return True, "Amap: the key works"


async def _answers(ask: Ask, near: Point) -> str | None:
    """The fault, if it does not."""
    try:
        await Directions(ask, Pace("auto", 500)).by_a_road([Stop(near)])
    except ServiceError as error:
        return str(error)
    return None


async def _map(roads: Roads, street_map: StreetMap) -> Finding:
    name, network = f"The map of {street_map.source}", roads.network_of(street_map)
    if not street_map.is_on_disk:
        return False, f"{name} is not on the disk; import or download its extract again"
    if roads.server or network is None:
        return True, f"{name}: a street picture" + ("" if roads.server else ", and no roads")
    if not has_engine():
        return False, f"{name} has roads, which need the `roads` extra on Python 3.12 or later"
    fault = await _answers(network.ask, street_map.box.middle)
    return (
        not fault,
        f"{name}: {fault}; import its extract again" if fault else f"{name}: a street picture and roads",
    )


async def _roads(settings: Settings) -> list[Finding]:
    findings = []
    if (settings.data_dir / "places.db").exists():
        with suppress(NearbyError):  # a store that does not open has been reported
            async with open_tools(settings) as tools:
                assert tools.roads
                findings = [await _map(tools.roads, one) for one in await tools.roads.maps()]
    if settings.valhalla_url:
        http = Http(Patience(timeout_s=10, tries=1), settings.contact)
        fault = await _answers(ValhallaServer(http, settings.valhalla_url).ask, Point(0, 0))
        await http.close()
        findings.append((not fault, f"The Valhalla server: {fault or 'it answers'}"))
    return findings


async def _voice(model: SpeechModel) -> Finding:
    try:
        model.check()
    except NearbyError as error:
        return False, str(error)
    with closing(Recogniser(model, idle_s=0)) as recogniser:
        if not await recogniser.runs():
            return False, f"{model.folder}: {DOES_NOT_RUN}"
    return True, f"Voice notes: the model in {model.folder} loads"


async def examine(settings: Settings) -> list[Finding]:
    findings = [_sqlite(), *_stores(settings), *await _roads(settings), await _telegram(settings)]
    if model := settings.speech_model:
        findings.append(await _voice(model))
    if settings.amap_key:
        findings.append(await _amap(settings.amap_url, settings.amap_key, settings.contact))
    return findings
