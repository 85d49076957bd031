"""`nearby serve`: every handler and chore, started and stopped in order."""

import asyncio
import gc
import signal
from contextlib import AsyncExitStack, suppress
from functools import partial

from telegram import BotCommand
from telegram.error import Conflict, TelegramError
from telegram.ext import Application, CallbackQueryHandler, InlineQueryHandler, MessageHandler, filters

from bot.dialogue.commands import COMMANDS
from bot.language.lexicon import lexicon
from bot.logs import log
from bot.replies.catalogue import words_for
from bot.settings import Settings
from bot.telegram import admin as admin_buttons
from bot.telegram import chores
from bot.telegram.admin import Admin
from bot.telegram.connection import REFUSED, Bot, Transport, explained, make_bot
from bot.telegram.handlers import Handlers
from bot.telegram.ordering import InOrder
from bot.telegram.routes import App, Routes
from bot.wiring import configured_feeds, open_dialogue
from data.errors import NearbyError
from data.feeds.http import Http, Patience
from data.store.backup import sole_use

_UPDATES = ["message", "edited_message", "callback_query", "inline_query"]


def _build(bot: Bot, handlers: Handlers, admin: Admin) -> App:
    app = Application.builder().bot(bot).concurrent_updates(InOrder()).job_queue(None).build()
    importing = r"^/import(@\w+)?(\s|$)"
    app.add_handlers(
        [
            MessageHandler(filters.Regex(importing) | filters.CaptionRegex(importing), admin.upload),
            MessageHandler(filters.Regex(r"^/status(@\w+)?$"), admin.status),
            MessageHandler(filters.TEXT | filters.LOCATION | filters.VENUE, handlers.converse),
            MessageHandler(filters.UpdateType.MESSAGE & filters.ATTACHMENT, handlers.not_text),
            CallbackQueryHandler(admin.button, admin_buttons.BUTTON),
            CallbackQueryHandler(handlers.converse),
            InlineQueryHandler(handlers.inline),
        ]
    )
    app.add_error_handler(handlers.failed)
    return app


async def _set_menus(bot: Bot) -> None:
    """Telegram takes two-letter codes only, so both Chinese scripts share one menu."""
    try:
        for code in (None, "zh", "en"):
            words = words_for(code or "en")
            await bot.set_my_commands(
                [BotCommand(name, words(f"command_{name}")) for name in COMMANDS], language_code=code
            )
    except TelegramError as error:
        log.warning("The command menu was not set (%s)", type(error).__name__)


def _polling_failed(error: TelegramError) -> None:
    if isinstance(error, Conflict):
        log.warning("Telegram answered 409: another program is polling with this token. Stop one of them.")
    else:
        log.warning("Polling failed (%s); trying again", type(error).__name__)


async def _receive(app: App, settings: Settings) -> None:
    if settings.webhook_url:
        await app.bot.set_webhook(
            settings.webhook_url, secret_token=settings.webhook_secret, allowed_updates=_UPDATES
        )
    elif app.updater:
        await app.updater.start_polling(
            allowed_updates=_UPDATES, error_callback=_polling_failed, bootstrap_retries=3
        )


async def _finish(app: App) -> None:
    """Take nothing new, and answer what is in hand."""
    if app.updater and app.updater.running:
        with suppress(TelegramError):
            await app.updater.stop()
    await app.stop()


async def serve(settings: Settings, *, demo: bool = False) -> None:
    stopping, transport = asyncio.Event(), Transport(settings.telegram_api_url)
    bot = make_bot(settings, transport)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with AsyncExitStack() as stack:
        stack.enter_context(sole_use(settings.data_dir / "demo" if demo else settings.data_dir))
        conversation = await stack.enter_async_context(open_dialogue(settings, demo=demo, can_alert=True))
        handlers, http = Handlers(conversation), Http(Patience(), settings.contact)
        admin = Admin(settings, handlers)
        app = _build(bot, handlers, admin)
        transport.backlog = lambda: app.update_queue.qsize() + app.update_processor.current_concurrent_updates
        stack.push_async_callback(http.close)
        stack.push_async_callback(transport.shutdown)
        with explained(settings):
            await stack.enter_async_context(app)
            await Routes(settings, conversation, app).listen(stack)
            await _set_menus(bot)
            await app.start()
            stack.push_async_callback(_finish, app)
            await _receive(app, settings)
        lexicon()
        gc.freeze()  # what is loaded by now stays, so the collector need not walk it again and again
        log.info(
            "Serving @%s by %s%s",
            bot.username,
            "webhook" if settings.webhook_url else "polling",
            ", demo data" if demo else "",
        )
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(
                chores.repeat(partial(chores.send_alerts, conversation, bot), chores.ALERTS_EVERY_S, stopping)
            )
            tasks.create_task(
                chores.repeat(partial(chores.tidy, conversation, admin), chores.TIDY_EVERY_S, stopping)
            )
            refused = tasks.create_task(transport.token_refused.wait())
            refused.add_done_callback(lambda _: stopping.set())
            feeds = [] if demo else configured_feeds(settings)
            syncs = [
                tasks.create_task(chores.keep_synced(feed, http, conversation.tools, settings, stopping))
                for feed in feeds
            ]
            await stopping.wait()
            for task in (refused, *syncs):  # a sync that is cut short changes nothing
                task.cancel()
    if transport.token_refused.is_set():
        raise NearbyError(REFUSED)
