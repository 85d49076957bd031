"""A place's name into positions: from the store, then from any live service."""

from typing import NamedTuple

from data.model import Kind, Place
from data.sphere import Point, metres
from data.store.criteria import Search
from data.store.search import named, nearest_names
from data.text import words
from tools.context import Tools
from tools.searching import AMAP_SOURCE

MAX_CHOICES = 5
_AROUND_M = 20_000
_MOST_NAMES = 1000
_SAME_CITY_M = 60_000
_SAME_SPOT_M = 150
_WIDE_AREAS = {"city", "state", "province", "country", "county", "region", "municipality", "城市"}


class Candidate(NamedTuple):
    place: Place
    source: str
    meter: int | None

    @property
    def too_wide(self) -> bool:
        """A city gives no circle."""
        category = self.place.category or ""
        return category in _WIDE_AREAS or category.endswith(("省级地名", "地市级地名", "直辖市级地名"))


def _best(candidates: list[Candidate], name: str) -> list[Candidate]:
    """The candidates of the best sort, nearest first, and one for each spot."""

    def sort(candidate: Candidate) -> tuple[bool, ...]:
        place = candidate.place
        exact = words(name) in map(words, [place.name or "", *(place.aliases or "").split(";")])
        is_landmark, far = place.kind == "landmark", (candidate.meter or 0) > _SAME_CITY_M
        return not (exact and is_landmark), far, not exact, not is_landmark

    best: list[Candidate] = []
    ranked = sorted(candidates, key=lambda candidate: (sort(candidate), candidate.meter or 0))
    for candidate in ranked:
        here = Point(candidate.place.lat, candidate.place.lng)
        apart = (metres(here, Point(other.place.lat, other.place.lng)) for other in best)
        if sort(candidate) == sort(ranked[0]) and all(distance > _SAME_SPOT_M for distance in apart):
            best.append(candidate)
    return best[:MAX_CHOICES]


async def stored_places(tools: Tools, name: str, near: Point | None) -> list[Candidate]:
    around = Search("landmark", tools.clock(), tools.stale_after, near, _AROUND_M if near else None)
    hits = await tools.store.read(named, words(name), around, 2 * MAX_CHOICES) if words(name) else []
    return [Candidate(hit.place, hit.source, hit.meter) for hit in hits]


async def names_around(tools: Tools, kind: Kind, near: Point, radius: int = _AROUND_M) -> list[str]:
    """The names, aliases, cuisines and operators of the nearest places: what a misspelt word may be."""
    around = Search(kind, tools.clock(), tools.stale_after, near, radius, limit=_MOST_NAMES, counted=False)
    return await tools.store.read(nearest_names, around)


async def locate(tools: Tools, name: str, near: Point | None) -> list[Candidate] | None:
    """None where nothing was found and a service did not answer, so that the place may well exist."""

    def candidates(places: list[Place], source: str) -> list[Candidate]:
        return [Candidate(p, source, near and round(metres(near, Point(p.lat, p.lng)))) for p in places]

    if stored := await stored_places(tools, name, near):
        return _best(stored, name)
    failed = False
    if tools.amap:
        places = await tools.in_time(tools.amap.named(name, near))
        if places:
            return candidates(
                places[:1], AMAP_SOURCE
            )  # a choice would have to be stored, which its terms forbid
        failed = places is None
    if tools.geocoder:
        places = await tools.in_time(tools.geocoder.named(name))
        if places:
            return _best(candidates(places, "nominatim"), name)
        failed = failed or places is None
    return None if failed else []
