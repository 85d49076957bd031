"""What the dialogue asks of the store beside a page: the one nearest match, and what is known of them all."""

from dataclasses import replace

from data.store.criteria import Search
from data.store.search import Hit, can_rank, find
from tools.chargers import charger_item, charger_search
from tools.context import Tools
from tools.restaurants import restaurant_item, restaurant_search
from tools.schemas import Charger, ChargerArgs, Restaurant, RestaurantArgs

FARTHEST_M = 50_000


def search_for(tools: Tools, args: ChargerArgs | RestaurantArgs) -> Search:
    return charger_search(tools, args) if isinstance(args, ChargerArgs) else restaurant_search(tools, args)


def item_of(hit: Hit, search: Search, args: ChargerArgs | RestaurantArgs) -> Charger | Restaurant:
    if isinstance(args, ChargerArgs):
        return charger_item(hit, search, args.charge, args.budget)
    return restaurant_item(hit, search)


async def nearest(
    tools: Tools, args: ChargerArgs | RestaurantArgs, radius: float | None
) -> Charger | Restaurant | None:
    """Within this radius, and not the search's own. None is for a trip, which bounds the search itself."""
    search = replace(
        search_for(tools, args), radius=radius, sort="distance", limit=1, offset=0, counted=False
    )
    if search.unusable == "last":
        search = replace(search, unusable="in_order")
    hits = (await tools.store.read(find, search)).hits
    return item_of(hits[0], search, args) if hits else None


async def can_sort(tools: Tools, args: ChargerArgs | RestaurantArgs, sort: str) -> bool:
    """Whether any match has the figure that this order goes by. One of Amap's restaurants may."""
    if tools.amap and isinstance(args, RestaurantArgs):
        return True
    return await tools.store.read(can_rank, replace(search_for(tools, args), sort=sort))
