"""What `serve` does by the clock: alerts, syncs and clearing out."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from telegram.error import BadRequest, Forbidden, TelegramError, TimedOut

from bot.conversation import Conversation
from bot.dialogue.watching import due_alerts
from bot.logs import describe, log
from bot.replies.waiting import alert
from bot.settings import Settings
from bot.telegram.admin import Admin
from bot.telegram.connection import Bot
from bot.telegram.pacing import AT_MOST_ONCE
from data.feeds.feed import Feed
from data.feeds.http import Http
from data.feeds.sync import sync
from data.store import people, sources, status
from data.store.people import Watch
from tools import Tools

ALERTS_EVERY_S = 1
TIDY_EVERY_S = 300
_RETRY_CATALOGUE_S = 900


async def repeat(chore: Callable[[], Awaitable[None]], every: float, stopping: asyncio.Event) -> None:
    """A chore that fails is logged, once while the cause stays the same, and tried again."""
    last_cause = None
    while not stopping.is_set():
        try:
            await chore()
            last_cause = None
        except Exception as error:
            cause = describe(error)
            if cause != last_cause:
                log.warning("%s", cause)
            last_cause = cause
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), every)


async def send_alerts(conversation: Conversation, bot: Bot) -> None:
    async def send(watch: Watch, text: str) -> None:
        # Dropped first: a crash here may cost an alert, but can never double one.
        await conversation.users.write(people.drop_watch, watch)
        try:
            await bot.send_message(watch.chat, text, rate_limit_args=AT_MOST_ONCE)
        except Forbidden:
            await conversation.users.write(people.drop_watches, watch.chat)
        except (BadRequest, TimedOut) as error:
            log.warning("An alert may not have arrived: %s", describe(error))
        except TelegramError:
            await conversation.users.write(people.add_watch, watch)

    tools = conversation.tools
    due = [(watch, ending) async for watch, ending in due_alerts(tools, conversation.users)]
    await asyncio.gather(*(send(watch, alert(watch, ending, tools.clock())) for watch, ending in due))


async def tidy(conversation: Conversation, admin: Admin) -> None:
    tools = conversation.tools
    await conversation.expire()
    await asyncio.to_thread(admin.prune)
    if tools.tiles:
        await asyncio.to_thread(tools.tiles.prune)
    await tools.store.write(status.prune, tools.clock())


async def keep_synced(
    feed: Feed, http: Http, tools: Tools, settings: Settings, stopping: asyncio.Event
) -> None:
    """A restart does not fetch a catalogue again before it is due."""
    period = settings.status_seconds if feed.live else settings.sync_hours * 3600

    async def sync_if_due() -> None:
        _, whole_at = await tools.store.read(sources.sync_state, feed.name)
        if feed.live or tools.clock() - (whole_at or 0) >= period:
            await sync(feed, http, tools.store, tools.clock)

    await repeat(sync_if_due, period if feed.live else min(period, _RETRY_CATALOGUE_S), stopping)
