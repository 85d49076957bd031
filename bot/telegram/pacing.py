"""Telegram's rate limits, and trying again when it falters."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Hashable
from datetime import timedelta
from typing import Any

from telegram.error import BadRequest, NetworkError, RetryAfter, TimedOut
from telegram.ext import BaseRateLimiter

AT_MOST_ONCE = "at most once"  # a send that timed out may have arrived
_TRIES = 5
_BACKOFF_S = 0.5
_MARGIN = 1.04  # keeps a little under the rate, as timers wake late and in bunches


class Allowance:
    """A burst, then one every `interval` seconds, for each key. Keys at rest take no memory."""

    def __init__(self, interval: float, burst: int) -> None:
        self._interval, self._credit = interval, interval * (burst - 1)
        self._rested_at: dict[Hashable, float] = {}
        self._sweep_at = 1000

    def wait(self, key: Hashable) -> float:
        return max(0.0, self._rested_at.get(key, 0) - self._credit - time.monotonic())

    def take(self, key: Hashable) -> float:
        """Book the next turn, and give the seconds until it."""
        now, wait = time.monotonic(), self.wait(key)
        self._rested_at[key] = max(now, self._rested_at.get(key, 0)) + self._interval
        if len(self._rested_at) > self._sweep_at:
            self._rested_at = {key: at for key, at in self._rested_at.items() if at > now}
            self._sweep_at = max(1000, 2 * len(self._rested_at))
        return wait


class Pacer(BaseRateLimiter[str]):
    """The library's own limiter has no limit for one private chat, and retries neither 5xx nor time-outs."""

    def __init__(self, per_second: float) -> None:
        self._paced = bool(per_second)
        self._overall = Allowance(_MARGIN / per_second if per_second else 0, 1)
        self._private = Allowance(1, 5)
        self._groups = Allowance(4, 5)  # 5 + 15 is the 20 a minute that a group may get

    async def initialize(self) -> None:
        """Holds nothing to open."""

    async def shutdown(self) -> None:
        """Holds nothing to close."""

    async def _await_turn(self, chat: int) -> None:
        is_group = chat < 0
        of_chat = self._groups if is_group else self._private
        for allowance, key in ((of_chat, chat), (self._overall, None)):
            if wait := allowance.take(key):
                await asyncio.sleep(wait)

    async def process_request(
        self,
        callback: Callable[..., Coroutine[Any, Any, Any]],
        args: Any,
        kwargs: dict[str, Any],
        endpoint: str,
        data: dict[str, Any],
        rate_limit_args: str | None,
    ) -> Any:
        is_message = "chat_id" in data and endpoint != "sendChatAction"
        retries = _TRIES - 1 if is_message or endpoint == "getFile" else 0
        for attempt in range(retries):
            if is_message and self._paced:
                await self._await_turn(int(data["chat_id"]))
            try:
                return await callback(*args, **kwargs)
            except RetryAfter as error:
                pause = error.retry_after
                await asyncio.sleep(pause.total_seconds() if isinstance(pause, timedelta) else pause)
            except BadRequest:
                raise
            except NetworkError as error:
                if isinstance(error, TimedOut) and (attempt or rate_limit_args == AT_MOST_ONCE):
                    raise
                await asyncio.sleep(_BACKOFF_S * 2**attempt)
        return await callback(*args, **kwargs)
