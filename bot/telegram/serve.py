"""`nearby serve`: every handler and chore, started and stopped in order."""

import asyncio
import gc
import signal
import sys
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

from telegram import BotCommand
from telegram.error import TelegramError
from telegram.ext import Application, CallbackQueryHandler, InlineQueryHandler, MessageHandler, filters

from bot.dialogue.commands import COMMANDS
from bot.feeds import configured_feeds
from bot.language.homophones import load_sounds
from bot.language.lexicon import lexicon
from bot.logs import log
from bot.replies.catalogue import words_for
from bot.settings import Settings
from bot.telegram import chores
from bot.telegram.admin import Admin
from bot.telegram.alerts import Alerts
from bot.telegram.connection import REFUSED, App, Bot, Transport, explained, make_bot
from bot.telegram.handlers import Handlers
from bot.telegram.intake import Intake
from bot.telegram.ordering import Queues
from bot.telegram.pacing import Pacer
from bot.telegram.polling import UPDATES, Poller
from bot.telegram.preview import BUTTON
from bot.telegram.routes import Routes
from bot.telegram.voice import VoiceNotes
from bot.wiring import advice_if_empty, open_dialogue
from data.errors import NearbyError
from data.feeds.http import Http, Patience
from data.store.backup import refuse_emptied, sole_use

# A search asks for the interpreter lock at every row, and by default waits 5 ms for it each time.
_SWITCH_S = 0.0005


def _build(bot: Bot, handlers: Handlers, admin: Admin, notes: VoiceNotes) -> App:
    app = Application.builder().bot(bot).updater(None).job_queue(None).build()
    importing = r"^/import(@\w+)?(\s|$)"
    new = filters.UpdateType.MESSAGE  # an edit runs no command
    app.add_handlers(
        [
            MessageHandler(new & (filters.Regex(importing) | filters.CaptionRegex(importing)), admin.upload),
            MessageHandler(new & filters.Regex(r"^/status(@\w+)?$"), admin.status),
            MessageHandler(filters.TEXT | filters.LOCATION | filters.VENUE, handlers.converse),
            MessageHandler(new & (filters.VOICE | filters.AUDIO | filters.VIDEO_NOTE), notes.answer),
            MessageHandler(new & filters.ATTACHMENT, handlers.not_text),
            MessageHandler(new & filters.StatusUpdate.MIGRATE, handlers.upgraded),
            CallbackQueryHandler(admin.button, BUTTON),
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


def _prepare_for_voice(settings: Settings) -> None:
    if model := settings.speech_model:
        load_sounds()
        try:
            model.check()
        except NearbyError as error:
            log.warning("Voice notes are refused for now. %s", error)


async def _run_until(work: list[Coroutine[Any, Any, None]], *endings: asyncio.Event) -> None:
    """A sync or a chore that is cut short changes nothing."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(one) for one in work]
        waits = [group.create_task(ending.wait()) for ending in endings]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for task in (*tasks, *waits):
            task.cancel()


async def serve(settings: Settings, *, demo: bool = False) -> None:
    stopping, transport, pacer = asyncio.Event(), Transport(settings), Pacer(settings.send_rate)
    bot = make_bot(settings, transport, pacer)
    feeds = [] if demo else configured_feeds(settings)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with AsyncExitStack() as stack:
        folder = settings.data_dir / "demo" if demo else settings.data_dir
        stack.enter_context(sole_use(folder))
        refuse_emptied(folder)
        conversation = await stack.enter_async_context(
            open_dialogue(settings, demo=demo, can_alert=True, asks_before_forgetting=True)
        )
        handlers, http = Handlers(conversation), Http(Patience(), settings.contact)
        admin, queues = Admin(settings, handlers, transport), Queues()
        app = _build(bot, handlers, admin, VoiceNotes(conversation, transport, queues))
        intake, alerts = Intake(app, conversation, queues), Alerts(conversation, bot, pacer)
        poller = Poller(bot, intake)
        stack.push_async_callback(http.close)
        stack.push_async_callback(transport.shutdown)
        with explained(settings):
            await stack.enter_async_context(app)
            await Routes(settings, conversation, intake).listen(stack, feeds)
            await _set_menus(bot)
            lexicon()
            _prepare_for_voice(settings)
            sys.setswitchinterval(_SWITCH_S)
            gc.freeze()  # what is loaded by now stays, so the collector need not walk it again and again
            await app.start()
            for last_step in (app.stop, poller.confirm, intake.close, alerts.close):  # taken in reverse
                stack.push_async_callback(last_step)
            await alerts.open()
            await intake.open()
            if settings.webhook_url:
                await bot.set_webhook(
                    settings.webhook_url, secret_token=settings.webhook_secret, allowed_updates=UPDATES
                )
        way = "webhook" if settings.webhook_url else "polling"
        log.info("Serving @%s by %s%s", bot.username, way, ", demo data" if demo else "")
        if not feeds and (advice := await advice_if_empty(conversation.tools)):
            log.warning(advice)
        work = [
            chores.repeat(alerts.send_due, chores.ALERTS_EVERY_S),
            chores.repeat(partial(chores.tidy, conversation, admin, intake), chores.TIDY_EVERY_S),
            *(chores.keep_synced(feed, http, conversation.tools, settings) for feed in feeds),
            *([] if settings.webhook_url else [poller.run()]),
        ]
        await _run_until(work, stopping, transport.token_refused)
        log.info("Stopping, once what is in hand is answered")
    if transport.token_refused.is_set():
        raise NearbyError(REFUSED)
