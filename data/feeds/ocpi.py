"""OCPI 2.2.1: a charge point operator's locations, pulled whole or since the last pull."""

import base64
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import ClassVar

from yarl import URL

from data.errors import ServiceError
from data.feeds.feed import Feed, Pull, page_files
from data.feeds.http import Http, parse_json

# An operator may record a change a little after the time that it gives it.
_OVERLAP = timedelta(minutes=2)


def _cursor(timestamp: object) -> str | None:
    """By the operator's clock, which is the one that `date_from` is judged by."""
    try:
        moment = datetime.fromisoformat(str(timestamp))
    except ValueError:
        return None
    return f"{(moment.astimezone(UTC) if moment.tzinfo else moment) - _OVERLAP:%Y-%m-%dT%H:%M:%SZ}"


@dataclass(frozen=True, repr=False, kw_only=True)
class Ocpi(Feed):
    token: str
    live: ClassVar[bool] = True

    def secrets(self) -> list[str]:
        return [self.token, base64.b64encode(self.token.encode()).decode()]

    async def pull(self, http: Http, folder: Path, cursor: str | None) -> Pull:
        url = URL(self.url).update_query({"limit": 500} | ({"date_from": cursor} if cursor else {}))
        files, received, next_cursor, correlation = [], 0, None, str(uuid.uuid4())
        for page in page_files(folder):
            headers = {
                "Authorization": f"Token {self.secrets()[1]}",
                "X-Request-ID": str(uuid.uuid4()),
                "X-Correlation-ID": correlation,
            }
            answer = await http.download(page, "GET", str(url), headers=headers)
            reply = parse_json(page.read_bytes())
            if not str(reply.get("status_code")).startswith("1"):
                raise ServiceError(f"OCPI status_code {str(reply.get('status_code'))[:4]}")
            locations = reply.get("data") or []
            if not isinstance(locations, list):
                raise ServiceError("the reply holds no list of locations")
            next_cursor = next_cursor or _cursor(reply.get("timestamp"))
            received += len(locations)
            files += [page] if locations else []
            if not answer.next_url or not locations:
                break
            url = URL(answer.next_url)
            if url.origin() != URL(self.url).origin():
                raise ServiceError("the next page is on another host, which is not sent the token")
        promised = answer.headers.get("X-Total-Count", "")
        if promised.isdecimal() and received < int(promised):
            raise ServiceError(f"the reply is partial: {received} of {promised} locations")
        return Pull(files, whole=cursor is None, cursor=next_cursor)
