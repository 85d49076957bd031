"""The single nearest match in the store, past a search's radius if need be: what an empty answer names."""

from dataclasses import replace

from data.store.search import find
from tools.chargers import charger_item, charger_search
from tools.context import Tools
from tools.restaurants import restaurant_item, restaurant_search
from tools.schemas import Charger, ChargerArgs, Restaurant, RestaurantArgs

FARTHEST_M = 50_000


async def nearest(
    tools: Tools, args: ChargerArgs | RestaurantArgs, radius: float
) -> Charger | Restaurant | None:
    search = charger_search(tools, args) if isinstance(args, ChargerArgs) else restaurant_search(tools, args)
    search = replace(search, radius=radius, sort="distance", limit=1, offset=0, counted=False)
    hits = (await tools.store.read(find, search)).hits
    if not hits:
        return None
    return (
        charger_item(hits[0], search, args.charge)
        if isinstance(args, ChargerArgs)
        else restaurant_item(hits[0], search.now)
    )
