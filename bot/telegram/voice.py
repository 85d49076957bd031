"""Voice notes. One is heard outside its sender's turn, so that what they type meanwhile does not wait."""

import asyncio
from dataclasses import replace
from functools import partial

from telegram import Update
from telegram.error import TelegramError

from bot.conversation import Conversation
from bot.logs import describe, log
from bot.replies.catalogue import words_for
from bot.telegram import files
from bot.telegram.connection import Transport
from bot.telegram.handlers import Context, show_typing
from bot.telegram.incoming import Recording, note_event_of, recording_in
from bot.telegram.intake import INBOX_NUMBER
from bot.telegram.ordering import Queues
from bot.telegram.outgoing import deliver
from data.speech.messages import LARGEST_NOTE_BYTES, LONGEST_NOTE_S, NotHeard, Unheard
from data.store import inbox

_TYPING_EVERY_S = 4  # Telegram shows it for five


async def _keep_typing(update: Update) -> None:
    while True:
        await show_typing(update)
        await asyncio.sleep(_TYPING_EVERY_S)


def _is_too_long(recording: Recording) -> bool:
    """By what the sender's app says. The recogniser measures it again."""
    return recording.to_dict()["duration"] > LONGEST_NOTE_S or (recording.file_size or 0) > LARGEST_NOTE_BYTES


class VoiceNotes:
    def __init__(self, conversation: Conversation, transport: Transport, queues: Queues) -> None:
        self._conversation, self._transport, self._queues = conversation, transport, queues

    async def _fetch(self, recording: Recording) -> bytes:
        if _is_too_long(recording):
            raise NotHeard(Unheard.TOO_LONG)
        try:
            return await files.fetch_into_memory(recording, self._transport)
        except (TelegramError, OSError) as error:
            log.warning("A voice note could not be fetched: %s", describe(error))
            raise NotHeard(Unheard.NOT_FETCHED) from None

    async def answer(self, update: Update, context: Context) -> None:
        conversation, recording, number = self._conversation, recording_in(update), INBOX_NUMBER.get()
        assert recording and number is not None
        event = replace(note_event_of(update), inbox_number=number)
        typing = asyncio.create_task(_keep_typing(update)) if conversation.can_hear else None
        try:
            event = await conversation.listen(event, partial(self._fetch, recording))
        finally:
            if typing:
                typing.cancel()
        async with self._queues.turn_among_messages(update):
            was_forgotten = not await conversation.users.briefly(inbox.holds, number)
            if not was_forgotten and (reply := await conversation.handle(event)):
                await deliver(update, reply, words_for(reply.language))
