"""Place names that the store lacks: Nominatim, at most once a second, and never twice for one name."""

import asyncio
from urllib.parse import urlsplit

from geopy.adapters import AioHTTPAdapter
from geopy.exc import GeopyError
from geopy.extra.rate_limiter import AsyncRateLimiter
from geopy.geocoders import Nominatim

from data.errors import ServiceError
from data.feeds.http import user_agent
from data.formats import osm
from data.model import Place
from data.text import one_line, words

_CACHED_NAMES = 2000
_MOST_WAITING = 10


class Geocoder:
    def __init__(self, url: str, contact: str = "", timeout_s: float = 10) -> None:
        parts = urlsplit(url)
        self._service = Nominatim(
            domain=parts.netloc + parts.path,
            scheme=parts.scheme,
            user_agent=user_agent(contact),
            adapter_factory=AioHTTPAdapter,
            timeout=timeout_s,
        )
        # Left to itself the limiter swallows errors, and a 429 would read as "no such place".
        self._geocode = AsyncRateLimiter(
            self._service.geocode, min_delay_seconds=1, max_retries=0, swallow_exceptions=False
        )
        # In memory only: the names that people ask for say where they are.
        self._lookups: dict[str, asyncio.Task[list[Place] | str]] = {}

    async def _look_up(self, name: str) -> list[Place] | str:
        try:
            found = await self._geocode(name, exactly_one=False, limit=5) or []
            return [
                Place(
                    "landmark",
                    str(spot.raw.get("place_id")),
                    spot.latitude,
                    spot.longitude,
                    "UTC",
                    one_line(spot.raw.get("name") or spot.address.split(",")[0], 200),
                    address=one_line(spot.address, 300),
                    category=spot.raw.get("addresstype") or spot.raw.get("type"),
                    credit=osm.CREDIT,
                )
                for spot in found
            ]
        except (GeopyError, AttributeError, LookupError, TypeError, ValueError) as error:
            del self._lookups[words(name)]
            return type(error).__name__

    async def named(self, name: str) -> list[Place]:
        key = words(name)
        if key not in self._lookups:
            if sum(not lookup.done() for lookup in self._lookups.values()) >= _MOST_WAITING:
                raise ServiceError("too many names are waiting")
            if len(self._lookups) >= _CACHED_NAMES:
                del self._lookups[next(k for k, lookup in self._lookups.items() if lookup.done())]
            self._lookups[key] = asyncio.create_task(self._look_up(name))
        # A caller that gives up leaves the lookup running, so that asking again finds it cached.
        outcome = await asyncio.shield(self._lookups[key])
        if isinstance(outcome, str):
            raise ServiceError(outcome)
        return outcome

    async def close(self) -> None:
        for lookup in self._lookups.values():
            lookup.cancel()
        await self._service.__aexit__(None, None, None)
