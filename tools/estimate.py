"""`charge.estimate`: how much a stay gives, whether that is enough, and how long would do."""

from math import ceil
from typing import Literal

from tools.context import Tools
from tools.curve import FITTED, MOST_AC_KW, Curve, Fit, car_limit, curve, known_of
from tools.schemas import Charge, Estimate, EstimateArgs, is_fast

ASSUMED_KW = {True: 60.0, False: 7.0}


def need_of(charge: Charge) -> float | None:
    battery, soc = charge.battery_kwh, charge.soc_now
    if charge.need_kwh is not None:
        need = charge.need_kwh
    elif charge.soc_target is not None and battery and soc is not None:
        need = battery * (charge.soc_target - soc) / 100
    elif charge.need_km is not None:
        need = charge.need_km * charge.kwh_per_100km / 100 - (battery or 0) * (soc or 0) / 100
    else:
        return None
    return max(0.0, need)


def missing_fact(charge: Charge) -> Literal["need_kwh", "battery_kwh", "soc_now", "soc_target"] | None:
    if need_of(charge) is not None:
        return None
    if charge.soc_target is not None:
        return "soc_now" if charge.battery_kwh else "battery_kwh"
    return "soc_target" if known_of(charge) == "both" else "need_kwh"


def _tenths(kwh: float | None) -> float | None:
    return None if kwh is None else round(kwh, 1)


def _post(post_kw: float | None, dc: bool | None) -> tuple[float, bool]:
    """Its power and current, with what must be assumed."""
    if dc is None:
        dc = post_kw is None or post_kw > MOST_AC_KW
    return post_kw or ASSUMED_KW[dc], dc


def likely_session(charge: Charge, post_kw: float | None, dc: bool | None) -> Curve:
    return curve(charge, *_post(post_kw, dc), rough=post_kw is None, outlook=1)


def estimate(charge: Charge, post_kw: float | None, dc: bool | None, fit: Fit = FITTED) -> Estimate:
    rough = post_kw is None
    post_kw, dc = _post(post_kw, dc)
    power = min(post_kw, car_limit(charge, dc) or post_kw)
    curves = [curve(charge, post_kw, dc, rough, outlook, fit) for outlook in (0, 1, 2)]
    exact_need = need_of(charge)
    need = _tenths(exact_need)
    bound = low = likely = high = None
    if charge.minutes is not None:
        bound = power * charge.minutes / 60
        if charge.battery_kwh:
            bound = min(bound, charge.battery_kwh * (1 - (charge.soc_now or 0) / 100))
        low, likely, high = (round(min(bound, session.kwh_after(charge.minutes)), 1) for session in curves)
    verdict: Literal["enough", "marginal", "short"] | None = None
    enough = shortfall = None
    if need is not None and low is not None and likely is not None and high is not None:
        verdict = "enough" if need <= low else "marginal" if need <= high else "short"
        enough, shortfall = likely >= need, max(0.0, need - likely)
    slowest, middling, quickest = (
        None if exact_need is None or (minutes := session.minutes_for(exact_need)) is None else ceil(minutes)
        for session in curves
    )
    return Estimate(
        minutes=charge.minutes,
        kwh=_tenths(bound),
        power_kw=power,
        rough=rough,
        likely_kwh=likely,
        low_kwh=low,
        high_kwh=high,
        knowledge="power_unknown" if rough else "post_and_car" if charge.battery_kwh else "post",
        need_kwh=need,
        enough=enough,
        verdict=verdict,
        shortfall_kwh=_tenths(shortfall),
        minutes_needed=middling,
        minutes_low=quickest,
        minutes_high=slowest,
        missing=missing_fact(charge),
    )


async def estimate_charge(tools: Tools, args: EstimateArgs) -> Estimate:
    """Estimate a charge: its upper bound, what is likely with an 80% range, and the minutes for a need."""
    return estimate(args, args.power_kw, is_fast(args.type))
