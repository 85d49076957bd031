"""Builds the tools, the feeds and the dialogue from the settings."""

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
from data.store.sources import Source
from tools.context import Tools

if TYPE_CHECKING:
    from bot.conversation import Conversation
    from data.feeds.feed import Feed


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
        elif settings.amap_key or settings.tile_url or settings.nominatim_url:
            tools = _with_live_services(tools, settings, stack)
        yield tools


@asynccontextmanager
async def open_dialogue(
    settings: Settings,
    *,
    demo: bool = False,
    remember: bool = True,
    can_alert: bool = False,
    clock: Clock = time.time,
) -> AsyncIterator["Conversation"]:
    from bot.conversation import Conversation
    from bot.dialogue.turn import Options

    async with AsyncExitStack() as stack:
        tools = await stack.enter_async_context(open_tools(settings, demo=demo, clock=clock))
        folder = (
            _scratch(stack) if not remember else settings.data_dir / "demo" if demo else settings.data_dir
        )
        users = stack.enter_context(closing(Database(folder / "users.db", USERS, private=True)))
        yield Conversation(tools, users, Options(demo, can_alert, settings.keep_hours))


def configured_feeds(settings: Settings) -> list["Feed"]:
    from data.feeds.catalogues import OpenChargeMap, Overpass
    from data.feeds.feed import Area, Feed
    from data.feeds.ocpi import Ocpi
    from data.feeds.tcec import Tcec

    feeds: list[Feed] = []
    if settings.sync_area and settings.overpass_url:
        feeds.append(
            Overpass(name="openstreetmap", url=settings.overpass_url, area=Area(*settings.sync_area))
        )
    if settings.sync_area and settings.ocm_key:
        area = Area(*settings.sync_area)
        feeds.append(
            OpenChargeMap(name="openchargemap", url=settings.ocm_url, area=area, key=settings.ocm_key)
        )
    if settings.file_url:
        feeds.append(Feed(name="file-url", url=settings.file_url, datum=settings.file_datum))
    if settings.ocpi_url and settings.ocpi_token:
        feeds.append(Ocpi(name="ocpi", url=settings.ocpi_url, token=settings.ocpi_token))
    if settings.tcec_url:
        keys = {name.removeprefix("tcec_"): value for name, value in settings if name.startswith("tcec_")}
        feeds.append(Tcec(name="tcec", **keys))
    return feeds


def with_unsynced(listed: list[Source], settings: Settings) -> list[Source]:
    """The store's sources, and the configured feeds that it has not heard from yet."""
    known = {source.name for source in listed}
    waiting = [feed.name for feed in configured_feeds(settings) if feed.name not in known]
    return listed + [Source(name, 0, None, None, None, None) for name in waiting]
