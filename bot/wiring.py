"""Builds the tools and the dialogue from the settings."""

import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bot.settings import Settings
from data import demo as demo_city
from data.model import Clock
from data.store.database import Database
from data.store.migrations import USERS
from data.store.sources import has_places
from tools.context import Tools
from tools.roads import Roads

if TYPE_CHECKING:
    from bot.conversation import Conversation


def _scratch(stack: AsyncExitStack) -> Path:
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nearby-")))


def _with_live_services(tools: Tools, settings: Settings, stack: AsyncExitStack) -> Tools:
    # Imported here because aiohttp is slow to load, and most commands run without these.
    from data.feeds.amap import Amap
    from data.feeds.http import Http, Patience
    from data.feeds.nominatim import Geocoder
    from data.feeds.tiles import Tiles

    http = Http(Patience(timeout_s=5, tries=1, longest_wait_s=0, max_bytes=5_000_000), settings.contact)
    stack.push_async_callback(http.close)
    if settings.amap_key:
        tools = replace(tools, amap=Amap(http, settings.amap_url, settings.amap_key))
    if settings.tile_url:
        tools = replace(
            tools,
            tiles=Tiles(http, settings.tile_url, settings.tile_attribution, settings.data_dir / "tiles"),
        )
    if settings.nominatim_url:
        geocoder = Geocoder(settings.nominatim_url, settings.contact)
        stack.push_async_callback(geocoder.close)
        tools = replace(tools, geocoder=geocoder)
    return tools


def _roads(tools: Tools, settings: Settings, stack: AsyncExitStack) -> Roads:
    server = None
    if settings.valhalla_url:
        from data.feeds.http import Http, Patience
        from data.feeds.valhalla import ValhallaServer

        patience = Patience(settings.road_seconds, tries=1, longest_wait_s=0, max_bytes=5_000_000)
        http = Http(patience, settings.contact)
        stack.push_async_callback(http.close)
        server = ValhallaServer(http, settings.valhalla_url).ask
    return stack.enter_context(closing(Roads(tools.store, settings.drive_kmh, settings.road_seconds, server)))


@asynccontextmanager
async def open_tools(
    settings: Settings, *, demo: bool = False, clock: Clock = time.time
) -> AsyncIterator[Tools]:
    async with AsyncExitStack() as stack:
        folder = _scratch(stack) if demo else settings.data_dir
        tools = stack.enter_context(Tools.open(folder, clock=clock, stale_minutes=settings.stale_minutes))
        if demo:
            demo_city.fill(tools.store, clock())
            tools = replace(tools, stale_after=None)
        else:
            tools = replace(tools, roads=_roads(tools, settings, stack))
            if settings.amap_key or settings.tile_url or settings.nominatim_url:
                tools = _with_live_services(tools, settings, stack)
        yield tools


async def advice_if_empty(tools: Tools) -> str | None:
    """For the operator, where there is nothing to search."""
    from bot.replies.catalogue import words_for

    if tools.amap is not None or await tools.store.read(has_places):
        return None
    return words_for("en")("no_sources")


@asynccontextmanager
async def open_dialogue(
    settings: Settings,
    *,
    demo: bool = False,
    remember: bool = True,
    can_alert: bool = False,
    asks_before_forgetting: bool = False,
    clock: Clock = time.time,
) -> AsyncIterator["Conversation"]:
    from bot.conversation import Conversation
    from bot.dialogue.turn import Options
    from data.speech.recogniser import Recogniser

    async with AsyncExitStack() as stack:
        tools = await stack.enter_async_context(open_tools(settings, demo=demo, clock=clock))
        folder = (
            _scratch(stack) if not remember else settings.data_dir / "demo" if demo else settings.data_dir
        )
        users = stack.enter_context(closing(Database(folder / "users.db", USERS, private=True)))
        recogniser = None
        if model := settings.speech_model:
            recogniser = stack.enter_context(closing(Recogniser(model, settings.voice_idle_minutes * 60)))
        can_hear = can_alert and model is not None and model.is_ready  # only Telegram has either
        options = Options(demo, can_alert, settings.keep_hours, asks_before_forgetting, can_hear)
        yield Conversation(tools, users, options, recogniser)
