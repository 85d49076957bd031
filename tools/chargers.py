"""`charger.find`."""

from math import inf
from typing import Literal

from data.hours import local_time
from data.model import Place, Status, Vacancy, unpack_plugs
from data.rates import Band, minute_of, unpack_rates
from data.store.criteria import Search
from data.store.search import Hit
from tools.context import Tools
from tools.cost import cost_of, kwh_for
from tools.estimate import estimate, likely_session, minutes_needed, most_room, need_of
from tools.paging import page_of
from tools.schemas import Bought, Charge, Charger, ChargerArgs, Chargers, Estimate, Plugs, Rate, is_fast
from tools.searching import as_local, as_time, base_search, common_fields
from tools.travel import METRES_PER_MINUTE

# "Done soonest" needs an amount to compare by.
USUAL_NEED_KWH = 30
_NEVER_FULL_KWH = 1000
_TYPES: dict[bool | None, Literal["快充", "慢充"] | None] = {True: "快充", False: "慢充", None: None}


def charger_search(tools: Tools, args: ChargerArgs) -> Search:
    def charging_minutes(dc: bool | None, kw: float | None) -> int | None:
        if dc is None and kw is None:
            return None
        charge = args.charge or Charge()
        need = need_of(charge)
        return minutes_needed(charge, USUAL_NEED_KWH if need is None else need, kw, dc)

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
        price_at=as_local(args.price_at),
        by_site=args.by_site,
    )


def _vacancy(status: Status | None, search: Search) -> tuple[Vacancy, int | None]:
    if status is None or status.free is None or not status.holds(search.fresh_since):
        return "unknown", None
    free = status.free
    if (
        search.dc is not None and status.free_fast is not None
    ):  # a free slow stall is no use to one who asked for fast
        free = status.free_fast if search.dc else free - status.free_fast
    return "out_of_order" if status.broken else "vacant" if free > 0 else "full", free


def _bands(place: Place) -> tuple[Band, ...]:
    return unpack_rates(place.rates) or (() if place.price is None else (Band(0, place.price),))


def _plugged_in_at(place: Place, search: Search) -> int:
    return minute_of(search.price_at or local_time(place.zone, search.now))


def _cost(place: Place, search: Search, charge: Charge, estimated: Estimate) -> float | None:
    """Of what the stay likely delivers, or of the need where no time was given."""
    kwh = estimated.need_kwh if estimated.likely_kwh is None else estimated.likely_kwh
    if kwh is None or not _bands(place):
        return None
    group = search.best_group(place)
    session = likely_session(charge, group.kw, group.dc)
    return round(cost_of(kwh, session, _bands(place), _plugged_in_at(place, search)), 2)


def _bought(place: Place, search: Search, charge: Charge, budget: float) -> Bought | None:
    if not _bands(place):
        return None
    group = search.best_group(place)
    # A battery of unknown size is not taken to fill, and so to slow the charge into the next band.
    roomy = charge if charge.battery_kwh else charge.model_copy(update={"battery_kwh": _NEVER_FULL_KWH})
    session = likely_session(roomy, group.kw, group.dc)
    kwh = kwh_for(budget, session, _bands(place), _plugged_in_at(place, search))
    room = most_room(charge)
    added = min(kwh, room)
    if added == inf:
        return None
    return Bought(kwh=round(added, 1), km=round(100 * added / charge.kwh_per_100km), fills_battery=kwh > room)


def charger_item(hit: Hit, search: Search, charge: Charge | None, budget: float | None = None) -> Charger:
    place, group = hit.place, search.best_group(hit.place)
    # Beside a budget, the car's figures alone ask for no estimate.
    asks_of_a_stay = charge and (budget is None or charge.asks_something)
    estimated = estimate(charge, group.kw, group.dc) if charge and asks_of_a_stay else None
    vacancy, free = _vacancy(hit.status, search)
    return Charger(
        **common_fields(hit, search),
        type=_TYPES[group.dc],
        power_kw=group.kw,
        stalls=place.stalls,
        free=free,
        status_at=as_time(hit.status and hit.status.at),
        vacancy=vacancy,
        offline=hit.status.offline if hit.status and free is not None else None,
        live=hit.live,
        operator=place.operator,
        tariff=place.tariff,
        other_fees=place.other_fees,
        plugs=[
            Plugs(plug=plug, type=_TYPES[dc], power_kw=kw, count=number)
            for plug, dc, kw, number in unpack_plugs(place.plugs)
            if (plug, dc, kw) != (None, None, None)
        ],
        estimate=estimated,
        rates=[Rate(minute=b.minute, price=b.price, service_fee=b.service_fee) for b in _bands(place)],
        cost=_cost(place, search, charge, estimated) if charge and estimated else None,
        bought=_bought(place, search, charge or Charge(), budget) if budget else None,
    )


async def find_chargers(tools: Tools, args: ChargerArgs) -> Chargers:
    """Find charging sites, nearest first. Type, plug and power must all hold for one plug group."""
    search = charger_search(tools, args)
    paged = await page_of(tools, search, args)
    items = [charger_item(hit, search, args.charge, args.budget) for hit in paged.found.hits]
    return Chargers(**paged.as_fields(items))
