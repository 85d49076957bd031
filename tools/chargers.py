"""`charger.find`."""

from typing import Literal

from data.model import Status, Vacancy, unpack_plugs
from data.store.criteria import Search
from data.store.search import Hit
from tools.context import Tools
from tools.estimate import estimate, need_of
from tools.schemas import Charge, Charger, ChargerArgs, Chargers, Plugs, is_fast
from tools.searching import as_time, base_search, common_fields, run_search
from tools.travel import METRES_PER_MINUTE

# "Done soonest" needs an amount to compare by.
USUAL_NEED_KWH = 30
_TYPES: dict[bool | None, Literal["快充", "慢充"] | None] = {True: "快充", False: "慢充", None: None}


def charger_search(tools: Tools, args: ChargerArgs) -> Search:
    def charging_minutes(dc: bool | None, kw: float | None) -> int | None:
        charge = args.charge or Charge()
        if need_of(charge) is None:
            charge = charge.model_copy(update={"need_kwh": USUAL_NEED_KWH})
        return None if dc is None and kw is None else estimate(charge, kw, dc).minutes_needed

    return base_search(
        tools,
        "charger",
        args,
        dc=is_fast(args.type),
        min_kw=args.min_power_kw or None,
        plugs=[args.plug] if args.plug else [],
        fits=args.fits,
        vacant=args.free_only,
        food_within=args.food_within,
        charging_minutes=charging_minutes,
        metres_per_minute=METRES_PER_MINUTE["drive"],
    )


def _vacancy(status: Status | None, search: Search) -> tuple[Vacancy, int | None]:
    if status is None or status.free is None or status.at is None:
        return "unknown", None
    if search.stale_after is not None and status.at < search.now - search.stale_after:
        return "unknown", None
    free = status.free
    if (
        search.dc is not None and status.free_fast is not None
    ):  # a free slow stall is no use to one who asked for fast
        free = status.free_fast if search.dc else free - status.free_fast
    return "out_of_order" if status.broken else "vacant" if free > 0 else "full", free


def charger_item(hit: Hit, search: Search, charge: Charge | None) -> Charger:
    place, group = hit.place, search.best_group(hit.place)
    vacancy, free = _vacancy(hit.status, search)
    return Charger(
        **common_fields(hit, search.now),
        type=_TYPES[group.dc],
        power_kw=group.kw,
        stalls=place.stalls,
        free=free,
        status_at=as_time(hit.status and hit.status.at),
        vacancy=vacancy,
        live=hit.live,
        operator=place.operator,
        tariff=place.tariff,
        plugs=[
            Plugs(plug=plug, type=_TYPES[dc], power_kw=kw, count=number)
            for plug, dc, kw, number in unpack_plugs(place.plugs)
            if (plug, dc, kw) != (None, None, None)
        ],
        estimate=charge and estimate(charge, group.kw, group.dc),
    )


async def find_chargers(tools: Tools, args: ChargerArgs) -> Chargers:
    """Find charging sites, nearest first. Type, plug and power must all hold for one plug group."""
    search = charger_search(tools, args)
    found, notices = await run_search(tools, search, args.keyword)
    items = [charger_item(hit, search, args.charge) for hit in found.hits]
    return Chargers(total=found.total, notices=notices, items=items)
