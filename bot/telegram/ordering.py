"""Updates run side by side, except that one person's run in order, and a flood is cut short."""

import asyncio
from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from telegram import Update
from telegram.error import TelegramError
from telegram.ext import BaseUpdateProcessor

from bot.replies.catalogue import words_for
from bot.telegram.incoming import is_for_us, is_live_move
from bot.telegram.pacing import Allowance

FLOOD_BURST = 25
_QUIET_AFTER_NOTICE_S = 60


class InOrder(BaseUpdateProcessor):
    def __init__(self) -> None:
        super().__init__(max_concurrent_updates=10_000)
        self._locks: WeakValueDictionary[tuple[int, bool], asyncio.Lock] = WeakValueDictionary()
        self._messages = Allowance(1, FLOOD_BURST)
        self._notices = Allowance(_QUIET_AFTER_NOTICE_S, 1)

    async def initialize(self) -> None:
        """Holds nothing to open."""

    async def shutdown(self) -> None:
        """Holds nothing to close."""

    async def _turn_away(self, update: Update) -> None:
        assert update.effective_user
        user = update.effective_user
        text = words_for(user.language_code)("flooding")
        with suppress(TelegramError):
            if update.callback_query:
                await update.callback_query.answer(text)
            elif update.effective_chat and not is_live_move(update) and not self._notices.wait(user.id):
                self._notices.take(user.id)
                await update.effective_chat.send_message(text)

    async def do_process_update(self, update: object, coroutine: Awaitable[Any]) -> None:
        assert isinstance(coroutine, Coroutine)
        if not isinstance(update, Update) or update.effective_user is None or not is_for_us(update):
            coroutine.close()
            return
        # Inline queries come a keystroke at a time, and must neither wait for messages nor crowd them out.
        key = (update.effective_user.id, update.inline_query is not None)
        if self._messages.wait(key):
            coroutine.close()
            await self._turn_away(update)
            return
        self._messages.take(key)
        async with self._locks.setdefault(key, asyncio.Lock()):
            await coroutine
