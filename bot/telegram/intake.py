"""An update is written down before Telegram is told that it came, and erased once it is answered."""

import asyncio
import json
from collections.abc import Coroutine
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, NamedTuple
from zlib import crc32

from telegram import Update

from bot.conversation import Conversation
from bot.logs import describe, log
from bot.telegram.connection import App
from bot.telegram.incoming import is_for_us, sender_of
from bot.telegram.ordering import FloodGuard, Queues
from bot.telegram.outgoing import apologise
from data.errors import StoreError
from data.store import inbox
from data.store.database import empty_log

INBOX_NUMBER: ContextVar[int | None] = ContextVar("inbox_number", default=None)  # of the update in hand
_LAST_ANSWERS_S = 20
_NEEDED_OF_A_QUOTED = {"message_id", "date", "chat", "from", "reply_markup", "document"}


def _without_others_words(document: Any) -> None:
    """A reply comes with the message that it answers, which may be another member's location."""
    for message in filter(None, (document.get("message"), document.get("edited_message"))):
        message.pop("external_reply", None)
        message.pop("quote", None)
        if quoted := message.get("reply_to_message"):
            message["reply_to_message"] = {key: quoted[key] for key in _NEEDED_OF_A_QUOTED & quoted.keys()}


class Arrival(NamedTuple):
    update: Update
    body: str

    @property
    def letter(self) -> inbox.Letter:
        checksum = crc32(self.body.encode(errors="surrogatepass"))
        return inbox.Letter(self.update.update_id, checksum, sender_of(self.update), self.body)


class Intake:
    def __init__(self, app: App, conversation: Conversation, queues: Queues) -> None:
        self._app, self._conversation, self._users = app, conversation, conversation.users
        self._queues, self._flood = queues, FloodGuard()
        self._tasks: set[asyncio.Task[None]] = set()
        self._unkept: list[Arrival] = []
        self._keeping = asyncio.Lock()
        self._answered: list[int] = []  # and not yet erased
        self._erasing = asyncio.Lock()
        self._unanswered = 0
        self.is_open = False

    def read(self, document: Any) -> Arrival | None:
        """None for what is no update."""
        try:
            _without_others_words(document)
            update = Update.de_json(document, self._app.bot)
            # In ASCII, since Telegram can send half of a surrogate pair, which SQLite refuses.
            body = json.dumps(document, sort_keys=True, separators=(",", ":"))
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            return None
        return Arrival(update, body) if isinstance(update.update_id, int) else None

    async def open(self) -> None:
        """Begins with what the last run left unanswered."""
        since = self._conversation.kept_since(self._conversation.tools.clock())
        waiting = await self._users.write(inbox.reopen, since)
        for number, body in waiting:
            if arrival := self.read(json.loads(body)):
                self._answer_soon(arrival.update, number)
        if waiting:
            log.info("Answering %d messages that came before the last stop", len(waiting))
        self.is_open = True

    async def room(self) -> None:
        await self._queues.room()

    async def take(self, arrivals: list[Arrival]) -> None:
        """Once this returns, a crash loses none of them."""
        await asyncio.shield(self._start(self._take(arrivals)))

    async def close(self) -> None:
        """Answer what is in hand. What takes too long is left for the next start."""
        self.is_open = False
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_ANSWERS_S):
                while self._tasks:
                    await asyncio.wait(self._tasks)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.erase_answered()

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _take(self, arrivals: list[Arrival]) -> None:
        for arrival in arrivals:
            update = arrival.update
            if not is_for_us(update):
                continue
            if self._queues.is_full_for(update) or not self._flood.admits(update):
                self._start(self._flood.turn_away(update))
            elif update.inline_query:  # it lapses in seconds
                self._answer_soon(update, None)
            else:
                self._unkept.append(arrival)
        async with self._keeping:  # those that came meanwhile are written together, and wait for a lock once
            together, self._unkept = self._unkept, []
            if together:
                await self._keep(together)

    async def _keep(self, arrivals: list[Arrival]) -> None:
        letters = [arrival.letter for arrival in arrivals]
        try:
            numbers = await self._users.write(inbox.keep, letters, self._conversation.tools.clock())
        except StoreError as error:  # with no receipt, one that is sent again would take effect twice
            log.error("%d messages were refused: %s", len(arrivals), describe(error))
            for arrival in arrivals:
                self._start(apologise(arrival.update, error))
            return
        for arrival, number in zip(arrivals, numbers, strict=True):
            if number is not None:
                self._answer_soon(arrival.update, number)

    def _answer_soon(self, update: Update, number: int | None) -> None:
        self._queues.join(update)
        self._unanswered += 1
        self._start(self._answer(update, number))

    async def _answer(self, update: Update, number: int | None) -> None:
        INBOX_NUMBER.set(number)
        try:
            async with self._queues.turn_of(update):
                await self._app.process_update(update)
        finally:
            self._queues.leave(update)
            self._unanswered -= 1
        if number is not None:
            self._answered.append(number)
            if not self._erasing.locked():
                await self.erase_answered()

    async def erase_answered(self) -> None:
        """In the order of their answers, and many at once under load. What fails is tried with the next."""
        async with self._erasing:
            with suppress(StoreError):
                while numbers := self._answered.copy():
                    await self._users.briefly(inbox.erase, numbers)
                    del self._answered[: len(numbers)]
                    if not (self._unanswered or self._answered):
                        await self._users.write(empty_log, waiting=False)
