"""python-telegram-bot's link to the Bot API."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, BinaryIO
from urllib.parse import urlsplit

import aiohttp
from aiohttp_socks import ProxyError
from telegram.error import InvalidToken, NetworkError, TelegramError, TimedOut
from telegram.ext import Application, ExtBot
from telegram.request import BaseRequest, RequestData
from yarl import URL

from bot.settings import TELEGRAM_HOST, Settings
from bot.telegram.pacing import Pacer
from data.errors import NearbyError
from data.feeds.proxy import UNREACHABLE, open_session, proxy_for, through

TIMEOUT_S = 10
REFUSED = "Telegram refused TELEGRAM_BOT_TOKEN; copy it again from @BotFather."
Bot = ExtBot[Any]
App = Application[Any, Any, Any, Any, Any, Any]


def proxy_of(settings: Settings) -> str | None:
    return settings.telegram_proxy or proxy_for(settings.telegram_api_url)


@contextmanager
def _without_urls() -> Iterator[None]:
    """aiohttp's messages hold the URL, and so the token."""
    try:
        yield
    except aiohttp.SocketTimeoutError:
        raise TimedOut from None
    except aiohttp.ClientHttpProxyError as error:
        raise NetworkError(f"the proxy answered HTTP {error.status}") from None
    except ProxyError as error:  # in the SOCKS library's own fixed words
        raise NetworkError(f"the proxy refused: {error}") from None
    except (*UNREACHABLE, TimeoutError) as error:
        raise NetworkError(type(error).__name__) from None


def _timeout(reading_s: float) -> aiohttp.ClientTimeout:
    """Only `connect` covers a proxy that takes the connection and never answers."""
    return aiohttp.ClientTimeout(connect=1.5 * TIMEOUT_S, sock_connect=TIMEOUT_S, sock_read=reading_s)


def _form(request: RequestData) -> aiohttp.FormData | aiohttp.Payload:
    if not request.contains_files:  # yarl quotes in C, and ten times as fast as a form does
        encoded = URL.build(query=request.json_parameters).raw_query_string.encode()
        return aiohttp.BytesPayload(encoded, content_type="application/x-www-form-urlencoded")
    form = aiohttp.FormData(request.json_parameters)
    for field, (name, content, content_type) in request.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=content_type)
    return form


class Transport(BaseRequest):
    """aiohttp in place of the default httpx, which spends more on a send than we do on a search."""

    def __init__(self, settings: Settings) -> None:
        self._proxy = proxy_of(settings)
        self._session: aiohttp.ClientSession | None = None
        self.token_refused = asyncio.Event()

    @property
    def read_timeout(self) -> float:
        return TIMEOUT_S

    async def initialize(self) -> None:
        self._session = self._session or open_session(self._proxy)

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
        form = _form(request_data) if request_data else None
        seconds = read_timeout if isinstance(read_timeout, int | float) else TIMEOUT_S
        timeout = _timeout(seconds)
        with _without_urls():
            async with self._session.request(method, url, data=form, timeout=timeout) as reply:
                if reply.status == 401:
                    self.token_refused.set()
                if reply.status == 407:
                    raise NetworkError("the proxy answered HTTP 407")
                return reply.status, await reply.read()

    async def download(self, url: str, file: BinaryIO, enough_bytes: float = math.inf) -> None:
        """The library's own download holds the whole file in memory, whatever its size."""
        assert self._session
        timeout = _timeout(6 * TIMEOUT_S)
        with _without_urls():
            async with self._session.get(url, timeout=timeout, raise_for_status=True) as reply:
                async for chunk in reply.content.iter_chunked(1 << 16):
                    file.write(chunk)
                    if file.tell() >= enough_bytes:
                        return


def make_bot(settings: Settings, transport: Transport, pacer: Pacer | None = None) -> Bot:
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
        rate_limiter=pacer,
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
        way = through(proxy_of(settings))
        advice = "" if way or host != TELEGRAM_HOST else " Where Telegram is blocked, set TELEGRAM_PROXY."
        raise NearbyError(
            f"Cannot reach or use the Telegram Bot API at {host}{way} ({cause}).{advice}"
        ) from None


@asynccontextmanager
async def trial_bot(settings: Settings) -> AsyncIterator[Bot]:
    """One that Telegram has accepted."""
    transport = Transport(settings)
    try:
        with explained(settings):
            async with make_bot(settings, transport) as bot:
                yield bot
    finally:
        await transport.shutdown()
