"""Messages, buttons and inline queries, through the dialogue."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from telegram import InlineQueryResultArticle, InlineQueryResultsButton, InputTextMessageContent, Update
from telegram.constants import ChatAction
from telegram.error import Forbidden, TelegramError
from telegram.ext import ContextTypes

from bot.conversation import Conversation
from bot.dialogue.commands import is_command
from bot.dialogue.events import Event
from bot.logs import describe, log
from bot.replies.cards import Offer
from bot.replies.catalogue import Words, words_for
from bot.replies.reply import Reply
from bot.telegram.incoming import event_of, topic_of
from bot.telegram.intake import INBOX_NUMBER
from bot.telegram.outgoing import apologise, deliver, inline_keyboard
from bot.telegram.text import body
from data.errors import StoreError
from data.sphere import Point
from data.store import people, watches

Context = ContextTypes.DEFAULT_TYPE
_TYPING_AFTER_S = 0.6
# More turns at once would only queue for the two databases, each holding its memory.
_TURNS_AT_ONCE = 64


def _is_foreign_command(event: Event) -> bool:
    """In a group, a command that we lack is some other bot's."""
    if event.private or not event.text or not event.text.startswith("/"):
        return False
    name, _, _ = event.text[1:].partition(" ")
    return not is_command(name.lower())


def _article(number: int, offer: Offer) -> InlineQueryResultArticle:
    text, entities = body(offer.lines, links=[offer.website] if offer.website else [])
    return InlineQueryResultArticle(
        str(number),
        offer.title,
        InputTextMessageContent(text, api_kwargs={"entities": entities}),
        description=offer.summary,
        api_kwargs=inline_keyboard(offer.buttons),
    )


async def show_typing(update: Update) -> None:
    with suppress(TelegramError):
        if update.effective_chat:
            await update.effective_chat.send_action(ChatAction.TYPING, topic_of(update))


class Handlers:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self._turns = asyncio.Semaphore(_TURNS_AT_ONCE)

    async def words(self, update: Update) -> Words:
        with suppress(StoreError):
            return await self.conversation.words(event_of(update))
        return words_for(event_of(update).language_code)

    def typing_soon(self, update: Update, context: Context) -> asyncio.TimerHandle:
        """Cancel the handle when the work is done."""
        loop = asyncio.get_running_loop()
        return loop.call_later(_TYPING_AFTER_S, lambda: context.application.create_task(show_typing(update)))

    async def converse(self, update: Update, context: Context) -> None:
        event = replace(event_of(update), inbox_number=INBOX_NUMBER.get())
        if _is_foreign_command(event):
            return
        async with self._turns:
            typing = self.typing_soon(update, context)
            try:
                reply = await self.conversation.handle(event)
            finally:
                typing.cancel()
        if update.callback_query:
            with suppress(TelegramError):  # a press that waited through a restart is too old to answer
                await update.callback_query.answer(reply.text if reply and reply.notice else None)
        if reply:
            await deliver(update, reply, words_for(reply.language))

    async def not_text(self, update: Update, context: Context) -> None:
        words = await self.words(update)
        await deliver(update, Reply([words("only_text")]), words)

    async def upgraded(self, update: Update, context: Context) -> None:
        """A group has become a supergroup. Both chats are told so."""
        message = update.message
        assert message
        old = message.migrate_from_chat_id or message.chat_id
        new = message.migrate_to_chat_id or message.chat_id
        await self.conversation.users.write(people.move_chat, old, new)

    async def inline(self, update: Update, context: Context) -> None:
        asked = update.inline_query
        assert asked
        position = Point(asked.location.latitude, asked.location.longitude) if asked.location else None
        offers = await self.conversation.offers(event_of(update), asked.query, position)
        results = [_article(number, offer) for number, offer in enumerate(offers.places)]
        prompt = InlineQueryResultsButton(offers.words("inline_needs_position"), start_parameter="location")
        await asked.answer(
            results, cache_time=0, is_personal=True, button=None if offers.has_position else prompt
        )

    async def failed(self, update: object, context: Context) -> None:
        """The update itself is never logged: it may hold a position."""
        error = context.error
        assert error
        chat = update.effective_chat if isinstance(update, Update) else None
        if isinstance(error, Forbidden) and chat:  # blocked, or put out of the group
            with suppress(StoreError):
                await self.conversation.users.write(watches.drop_all_in, chat.id)
            return
        if isinstance(error, TelegramError):
            log.error("Telegram did not take a reply: %s", describe(error))
            return
        log.error("An update failed: %s", describe(error))
        if isinstance(update, Update):
            await apologise(update, error)
