"""Amap's web API, asked live. Its terms forbid storing results, so nothing here touches a file."""

import asyncio
from typing import Any

from data.datum import to_gcj02
from data.errors import ServiceError
from data.feeds.http import Http, parse_json
from data.formats.documents import decode
from data.importing.reader import Reader
from data.importing.report import ImportJob, ImportReport
from data.model import Kind, Place
from data.sphere import Point

_TYPES = {"restaurant": "050000", "charger": "011100"}
_PAGE_SIZE = 25
_PAGES = 2


class Amap:
    def __init__(self, http: Http, url: str, key: str) -> None:
        self._http, self._url, self._key = http, url, key

    async def _ask(self, path: str, **query: Any) -> tuple[list[Place], int]:
        query |= {"key": self._key, "extensions": "all"}
        reply = parse_json(await self._http.body("GET", f"{self._url}/v3/place/{path}", params=query))
        if str(reply.get("status")) != "1" or not isinstance(reply.get("pois"), list):
            code = str(reply.get("infocode"))[:5]
            raise ServiceError(
                f"infocode {code}" + (", the credentials were refused" if code == "10001" else "")
            )
        reader = Reader(ImportJob(files=[], source="amap", now=0), ImportReport())
        pois = [
            {"biz_ext": {}, "typecode": "", "location": ""} | poi
            for poi in reply["pois"]
            if isinstance(poi, dict)
        ]
        outcomes = [reader.read(record) for poi in pois if "id" in poi and (record := decode(0, poi))]
        count = str(reply.get("count"))
        return [place for place in outcomes if isinstance(place, Place)], int(
            count
        ) if count.isdecimal() else 0

    async def around(
        self, kind: Kind, centre: Point, radius: int, keywords: list[str]
    ) -> tuple[list[Place], bool]:
        """The nearest places, and whether Amap has more than those."""
        lat, lng = to_gcj02(centre)
        query = {
            "location": f"{lng:.6f},{lat:.6f}",
            "radius": radius,
            "types": _TYPES[kind],
            "offset": _PAGE_SIZE,
        }
        query |= {"keywords": "|".join(keywords)} if keywords else {}
        places, count = await self._ask("around", page=1, **query)
        more = range(2, min(_PAGES, -(-count // _PAGE_SIZE)) + 1)
        for page, _ in await asyncio.gather(*(self._ask("around", page=number, **query) for number in more)):
            places += page
        return list(
            {place.id: place for place in places if place.kind == kind}.values()
        ), count > _PAGES * _PAGE_SIZE

    async def named(self, name: str, near: Point | None) -> list[Place]:
        if near:
            lat, lng = to_gcj02(near)
            around = {"location": f"{lng:.6f},{lat:.6f}", "radius": 50_000, "sortrule": "weight"}
            if places := (await self._ask("around", keywords=name, offset=5, **around))[0]:
                return places
        return (await self._ask("text", keywords=name, offset=5))[0]

    async def by_id(self, id_: str) -> Place | None:
        return next(iter((await self._ask("detail", id=id_))[0]), None)
