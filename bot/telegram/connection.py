"""python-telegram-bot's link to the Bot API."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from telegram.error import InvalidToken, NetworkError, TelegramError, TimedOut
from telegram.ext import ExtBot
from telegram.request import BaseRequest, RequestData

from bot.settings import Settings
from bot.telegram.pacing import Pacer
from data.errors import NearbyError

TIMEOUT_S = 10
MAX_BACKLOG = 300
REFUSED = "Telegram refused TELEGRAM_BOT_TOKEN; copy it again from @BotFather."
Bot = ExtBot[Any]


def _form(request: RequestData) -> aiohttp.FormData:
    form = aiohttp.FormData(request.json_parameters)
    for field, (name, content, content_type) in request.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=content_type)
    return form


class Transport(BaseRequest):
    """aiohttp in place of the default httpx, which spends more on a send than we do on a search."""

    def __init__(self, api_url: str) -> None:
        parts = urlsplit(api_url)
        self._proxy = None if proxy_bypass(parts.hostname or "") else getproxies().get(parts.scheme)
        self._session: aiohttp.ClientSession | None = None
        self.token_refused = asyncio.Event()
        self.backlog: Callable[[], int] = lambda: 0

    @property
    def read_timeout(self) -> float:
        return TIMEOUT_S

    async def initialize(self) -> None:
        self._session = self._session or aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=256))

    async def shutdown(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    async def do_request(  # type: ignore[override]
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        **_: Any,
    ) -> tuple[int, bytes]:
        assert self._session
        # Updates that wait at Telegram take none of our memory, and survive a crash.
        while url.endswith("/getUpdates") and self.backlog() > MAX_BACKLOG:
            await asyncio.sleep(0.02)
        form = _form(request_data) if request_data else None
        seconds = read_timeout if isinstance(read_timeout, int | float) else TIMEOUT_S
        timeout = aiohttp.ClientTimeout(sock_connect=TIMEOUT_S, sock_read=seconds)
        try:
            async with self._session.request(
                method, url, data=form, timeout=timeout, proxy=self._proxy
            ) as reply:
                if reply.status == 401:
                    self.token_refused.set()
                return reply.status, await reply.read()
        # Their messages hold the URL, and so the token.
        except aiohttp.SocketTimeoutError:
            raise TimedOut from None
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise NetworkError(type(error).__name__) from None


def make_bot(settings: Settings, transport: Transport) -> Bot:
    if not settings.telegram_bot_token:
        raise NearbyError(
            "TELEGRAM_BOT_TOKEN is not set. Get one from @BotFather, or try `nearby chat --demo`."
        )
    return ExtBot(
        settings.telegram_bot_token,
        base_url=f"{settings.telegram_api_url}/bot",
        base_file_url=f"{settings.telegram_api_url}/file/bot",
        request=transport,
        get_updates_request=transport,
        rate_limiter=Pacer(settings.send_rate),
    )


@contextmanager
def explained(settings: Settings) -> Iterator[None]:
    """One line for a start that fails."""
    try:
        yield
    except InvalidToken:
        raise NearbyError(REFUSED) from None
    except TelegramError as error:
        host = urlsplit(settings.telegram_api_url).netloc.rpartition("@")[2]
        cause = error.message.replace(settings.telegram_bot_token or "", "…").splitlines()[0][:200]
        raise NearbyError(f"Cannot reach or use the Telegram Bot API at {host} ({cause}).") from None


async def check_token(settings: Settings) -> str:
    transport = Transport(settings.telegram_api_url)
    try:
        with explained(settings):
            async with make_bot(settings, transport) as bot:
                return bot.username
    finally:
        await transport.shutdown()
