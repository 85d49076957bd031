"""`charge.estimate`: how much a stay gives, whether that is enough, and how long would do."""

from math import ceil, inf
from typing import Literal, NamedTuple

from tools.context import Tools
from tools.curve import Curve
from tools.outlooks import (
    FITTED,
    TYPICAL_BATTERY_KWH,
    TYPICAL_SOC,
    Fit,
    Post,
    car_limit,
    known_of,
    post_of,
    session,
)
from tools.schemas import Charge, Estimate, EstimateArgs, NarrowingFact, Verdict, is_fast

# A fact is worth asking for where a typical answer would leave at most this much of the range.
_WORTH_ASKING = 0.9
_TYPICAL_ANSWERS: dict[NarrowingFact, float] = {
    "soc_now": TYPICAL_SOC,
    "battery_kwh": TYPICAL_BATTERY_KWH,
}
_TYPICAL_AC_ANSWER: dict[NarrowingFact, float] = {"car_max_ac_kw": 7}


class Spread(NamedTuple):
    low: float
    likely: float
    high: float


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


def likely_session(charge: Charge, post_kw: float | None, dc: bool | None) -> Curve:
    return session(charge, post_of(post_kw, dc), "middling")


def _sessions(charge: Charge, post: Post, fit: Fit) -> tuple[Curve, Curve, Curve]:
    return (
        session(charge, post, "poor", fit),
        session(charge, post, "middling", fit),
        session(charge, post, "good", fit),
    )


def _kwh_after(sessions: tuple[Curve, Curve, Curve], minutes: float) -> Spread:
    """The three are different cars, so their curves may cross."""
    poor, middling, good = (one.kwh_after(minutes) for one in sessions)
    return Spread(min(poor, middling), middling, max(good, middling))


def _minutes_for(sessions: tuple[Curve, Curve, Curve], kwh: float) -> Spread:
    poor, middling, good = (one.minutes_for(kwh) for one in sessions)
    return Spread(min(good, middling), middling, max(poor, middling))


def _whole(minutes: float) -> int | None:
    return None if minutes == inf else ceil(minutes)


def minutes_needed(charge: Charge, kwh: float, post_kw: float | None, dc: bool | None) -> int | None:
    return _whole(likely_session(charge, post_kw, dc).minutes_for(kwh))


def most_room(charge: Charge) -> float:
    """What the battery could take, for all that is known."""
    return charge.battery_kwh * (1 - (charge.soc_now or 0) / 100) if charge.battery_kwh else inf


def _narrowing_fact(charge: Charge, post: Post, minutes: float, fit: Fit) -> NarrowingFact | None:
    """Each unknown fact is tried with a typical answer. The post's power is not the driver's to know."""

    def width(known: Charge) -> float:
        kwh = _kwh_after(_sessions(known, post, fit), minutes)
        return kwh.high - kwh.low

    answers = _TYPICAL_ANSWERS if post.dc else _TYPICAL_ANSWERS | _TYPICAL_AC_ANSWER
    widths = {
        fact: width(charge.model_copy(update={fact: answer}))
        for fact, answer in answers.items()
        if getattr(charge, fact) is None
    }
    best = min(widths, key=widths.__getitem__, default=None)
    return best if best and widths[best] < _WORTH_ASKING * width(charge) else None


def _fact_of_room(charge: Charge) -> NarrowingFact | None:
    """Where a need may not fit, what would tell."""
    if known_of(charge) == "both":
        return None
    return "soc_now" if charge.battery_kwh else "battery_kwh"


def _fact_to_ask(charge: Charge, post: Post, likely_minutes: float, fit: Fit) -> NarrowingFact | None:
    """`likely_minutes` are for the need: infinite where there is none, or it may not fit."""
    if need_of(charge) is not None and likely_minutes == inf:
        return _fact_of_room(charge)
    stay = likely_minutes if charge.minutes is None else charge.minutes
    return None if stay == inf else _narrowing_fact(charge, post, stay, fit)


def estimate(charge: Charge, post_kw: float | None, dc: bool | None, fit: Fit = FITTED) -> Estimate:
    post = post_of(post_kw, dc)
    power = min(post.kw("middling"), car_limit(charge, post.dc) or inf)
    sessions = _sessions(charge, post, fit)
    exact_need = need_of(charge)
    need = _tenths(exact_need)
    bound = low = likely = high = enough = shortfall = None
    verdict: Verdict | None = None
    if charge.minutes is not None:
        bound = min(power * charge.minutes / 60, most_room(charge))
        low, likely, high = (round(kwh, 1) for kwh in _kwh_after(sessions, charge.minutes))
        if need is not None:
            verdict = "enough" if need <= low else "marginal" if need <= high else "short"
            enough, shortfall = likely >= need, max(0.0, need - likely)
    time = Spread(inf, inf, inf) if exact_need is None else _minutes_for(sessions, exact_need)
    return Estimate(
        minutes=charge.minutes,
        kwh=_tenths(bound),
        power_kw=power,
        rough=post_kw is None,
        likely_kwh=likely,
        low_kwh=low,
        high_kwh=high,
        knowledge="power_unknown" if post_kw is None else "post_and_car" if charge.battery_kwh else "post",
        need_kwh=need,
        enough=enough,
        verdict=verdict,
        shortfall_kwh=_tenths(shortfall),
        minutes_needed=_whole(time.likely),
        minutes_low=_whole(time.low),
        minutes_high=_whole(time.high),
        missing=missing_fact(charge),
        narrowed_by=_fact_to_ask(charge, post, time.likely, fit),
    )


async def estimate_charge(tools: Tools, args: EstimateArgs) -> Estimate:
    """Estimate a charge: power × time, what is likely with an 80% range, and the minutes for a need."""
    return estimate(args, args.power_kw, is_fast(args.type))
