"""Messages, buttons and inline queries, through the dialogue."""

import asyncio
from contextlib import suppress

from telegram import InlineQueryResultArticle, InlineQueryResultsButton, InputTextMessageContent, Update
from telegram.constants import ChatAction
from telegram.error import Forbidden, TelegramError
from telegram.ext import ContextTypes

from bot.dialogue.engine import COMMANDS, Dialogue
from bot.dialogue.events import Event, Reply
from bot.dialogue.sharing import offers
from bot.dialogue.state import Spot
from bot.logs import describe, log
from bot.replies.catalogue import Words, words_for
from bot.telegram.incoming import event_of
from bot.telegram.outgoing import body, deliver, inline_keyboard
from data.errors import StoreError
from data.store import people

Context = ContextTypes.DEFAULT_TYPE
_TYPING_AFTER_S = 0.6
# More turns at once would only queue for the two databases, each holding its memory.
_TURNS_AT_ONCE = 64


def _is_foreign_command(event: Event) -> bool:
    """In a group, a command that we lack is some other bot's."""
    name = (event.text or "").removeprefix("/").partition(" ")[0].lower()
    return not event.private and (event.text or "").startswith("/") and name not in (*COMMANDS, "map")


class Handlers:
    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self._turns = asyncio.Semaphore(_TURNS_AT_ONCE)

    async def words(self, update: Update) -> Words:
        with suppress(StoreError):
            return (await self.dialogue.begin(event_of(update)))[0].words
        return words_for(event_of(update).language_code)

    async def _show_typing(self, update: Update) -> None:
        with suppress(TelegramError):
            if update.effective_chat:
                await update.effective_chat.send_action(ChatAction.TYPING)

    def typing_soon(self, update: Update, context: Context) -> asyncio.TimerHandle:
        """Cancel the handle when the work is done."""
        loop = asyncio.get_running_loop()
        return loop.call_later(
            _TYPING_AFTER_S, lambda: context.application.create_task(self._show_typing(update))
        )

    async def converse(self, update: Update, context: Context) -> None:
        event = event_of(update)
        if _is_foreign_command(event):
            return
        async with self._turns:
            typing = self.typing_soon(update, context)
            try:
                reply = await self.dialogue.handle(event)
            finally:
                typing.cancel()
        if update.callback_query:
            with suppress(TelegramError):  # a press that waited through a restart is too old to answer
                await update.callback_query.answer(reply.text if reply and reply.notice else None)
        if reply:
            await deliver(update, reply, words_for(reply.language))

    async def not_text(self, update: Update, context: Context) -> None:
        message, words = update.effective_message, await self.words(update)
        spoken = message and (message.voice or message.audio or message.video_note)
        await deliver(update, Reply([words("no_voice" if spoken else "only_text")]), words)

    async def inline(self, update: Update, context: Context) -> None:
        asked = update.inline_query
        assert asked
        turn, _ = await self.dialogue.begin(event_of(update))
        if asked.location:
            turn.session.position = Spot(lat=asked.location.latitude, lng=asked.location.longitude)
        results = [
            InlineQueryResultArticle(
                str(number),
                offer.title,
                InputTextMessageContent(body(offer.lines)[0]),
                description=offer.summary,
                api_kwargs=inline_keyboard(offer.buttons),
            )
            for number, offer in enumerate(await offers(turn, asked.query))
        ]
        prompt = InlineQueryResultsButton(turn.words("inline_needs_position"), start_parameter="location")
        await asked.answer(
            results, cache_time=0, is_personal=True, button=None if turn.session.position else prompt
        )

    async def failed(self, update: object, context: Context) -> None:
        """The update itself is never logged: it may hold a position."""
        error = context.error
        assert error
        chat = update.effective_chat if isinstance(update, Update) else None
        if isinstance(error, Forbidden) and chat:  # blocked, or put out of the group
            with suppress(StoreError):
                await self.dialogue.users.write(people.drop_watches, chat.id)
            return
        log.error("An update failed: %s", describe(error))
        if isinstance(update, Update) and not isinstance(error, TelegramError):
            text = words_for(event_of(update).language_code)(
                f"store_{error.fault}" if isinstance(error, StoreError) else "failed"
            )
            with suppress(TelegramError):
                if update.callback_query:
                    await update.callback_query.answer(text, show_alert=True)
                elif chat:
                    await chat.send_message(text)
