"""Who goes when: one person's updates run in order, and a flood is cut short."""

import asyncio
from collections import Counter
from contextlib import suppress
from typing import Literal
from weakref import WeakValueDictionary

from telegram import Update
from telegram.error import TelegramError

from bot.replies.catalogue import words_for
from bot.telegram.incoming import event_of, is_live_move, recording_in, sender_of
from bot.telegram.outgoing import tell
from bot.telegram.pacing import Allowance

FLOOD_BURST = 25
MAX_BACKLOG = 300
_QUIET_AFTER_NOTICE_S = 60
_Lane = Literal["messages", "inline", "notes"]


def _chat_of(update: Update) -> int:
    return update.effective_chat.id if update.effective_chat else sender_of(update)


class Queues:
    """The updates in hand."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[tuple[int, _Lane], asyncio.Lock] = WeakValueDictionary()
        self._by_chat: Counter[int] = Counter()
        self._backlog = 0  # one slow chat counts for a burst at most, so that it holds no other up
        self._has_room = asyncio.Event()
        self._has_room.set()

    def turn_of(self, update: Update) -> asyncio.Lock:
        """Inline queries come a keystroke at a time, and notes are slow: each sort waits only for its own."""
        lane: _Lane = "inline" if update.inline_query else "notes" if recording_in(update) else "messages"
        return self._locks.setdefault((sender_of(update), lane), asyncio.Lock())

    def turn_among_messages(self, update: Update) -> asyncio.Lock:
        """For a note that has been heard."""
        return self._locks.setdefault((sender_of(update), "messages"), asyncio.Lock())

    def is_full_for(self, update: Update) -> bool:
        return self._by_chat[_chat_of(update)] >= MAX_BACKLOG

    def join(self, update: Update) -> None:
        chat = _chat_of(update)
        self._backlog += self._by_chat[chat] < FLOOD_BURST
        self._by_chat[chat] += 1
        if self._backlog > MAX_BACKLOG:
            self._has_room.clear()

    def leave(self, update: Update) -> None:
        chat = _chat_of(update)
        self._by_chat[chat] -= 1
        self._backlog -= self._by_chat[chat] < FLOOD_BURST
        if not self._by_chat[chat]:
            del self._by_chat[chat]
        if self._backlog <= MAX_BACKLOG:
            self._has_room.set()

    async def room(self) -> None:
        """Updates that wait at Telegram take none of our memory."""
        await self._has_room.wait()


class FloodGuard:
    def __init__(self) -> None:
        self._updates = Allowance(1, FLOOD_BURST)
        self._notices = Allowance(_QUIET_AFTER_NOTICE_S, 1)

    def admits(self, update: Update) -> bool:
        # Neither keystrokes nor a moving live location may crowd a person's messages out.
        key = (sender_of(update), update.inline_query is not None, is_live_move(update))
        if self._updates.wait(key):
            return False
        self._updates.take(key)
        return True

    async def turn_away(self, update: Update) -> None:
        text, chat = words_for(event_of(update).language_code)("flooding"), _chat_of(update)
        with suppress(TelegramError):
            if update.callback_query:
                await update.callback_query.answer(text)
            elif update.message and not self._notices.wait(chat):
                self._notices.take(chat)
                await tell(update, text)
