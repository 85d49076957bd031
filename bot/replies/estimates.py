"""Charge estimates in words: one line for the list, and the working for the detail view."""

from collections.abc import Sequence
from math import ceil
from typing import get_args

from bot.dialogue.outcomes import RoughAnswer
from bot.dialogue.state import Car, Query
from bot.replies.catalogue import Words
from tools import travel
from tools.estimate import likely_session, need_of
from tools.outlooks import TYPICAL_BATTERY_KWH, TYPICAL_SOC, UNRATED_FAST_KW, UNRATED_SLOW_KW
from tools.schemas import Bought, Charge, Charger, Estimate, NarrowingFact, is_fast

_LONG_MINUTES = 60
_CLOSE_SHARE = 0.8  # two times are close where the shorter is more than this of the longer


def _minutes(minutes: int) -> int:
    return minutes if minutes < _LONG_MINUTES else -(-minutes // 5) * 5


def car_line(words: Words, car: Car) -> str:
    parts = [car.model]
    if car.battery_kwh:
        parts.append(words("battery", size=words("kwh", n=words.figure(car.battery_kwh))))
    if car.dc_kw:
        parts.append(words("car_dc", kw=words.figure(car.dc_kw)))
    if car.ac_kw:
        parts.append(words("car_ac", kw=words.figure(car.ac_kw)))
    if car.plug:
        parts.append(words.plug(car.plug))
    return words.join(parts)


def heading(words: Words, charge: Charge) -> str:
    """What the estimates below are of."""
    need, figure, parts = need_of(charge), words.figure, []
    if charge.minutes:
        parts.append(words("charging_for", minutes=figure(charge.minutes)))
    if charge.battery_kwh:
        parts.append(words("battery", size=words.energy(charge.battery_kwh)))
    soc_now = None if charge.soc_now is None else f"{figure(charge.soc_now)}%"
    if charge.soc_target is not None:
        parts.append(f"{soc_now or '?'}→{figure(charge.soc_target)}%")
    elif soc_now:
        parts.append(soc_now)
    if charge.need_km:
        parts.append(
            words("for_range", range=words.distance(charge.need_km * 1000), use=figure(charge.kwh_per_100km))
        )
    if need is not None:
        parts.append(words("needs", energy=words.energy(need)))
    return words.join(parts)


def _time(words: Words, estimate: Estimate, *, ranged: bool) -> str:
    if estimate.minutes_needed is None:
        is_room_known = estimate.narrowed_by is None  # or else the battery or its charge would be asked for
        return words("will_not_fit" if is_room_known else "may_not_fit")
    if estimate.need_kwh == 0:
        return words("none_needed")
    if ranged and estimate.minutes_low is not None and estimate.minutes_high is not None:
        low, high = _minutes(estimate.minutes_low), _minutes(estimate.minutes_high)
        return words("takes_range", minutes=_minutes(estimate.minutes_needed), low=low, high=high)
    return words("takes", minutes=_minutes(estimate.minutes_needed))


def _marked(words: Words, estimate: Estimate, parts: Sequence[object]) -> str:
    return words("rough_mark" if estimate.rough else "estimate_mark", estimate=words.join(parts))


def _needed(words: Words, estimate: Estimate, *, ranged: bool) -> str:
    return words("need_unknown") if estimate.need_kwh is None else _time(words, estimate, ranged=ranged)


def _shortfall(words: Words, estimate: Estimate) -> str | None:
    """It is no more exact than the figure that it comes from."""
    gap = estimate.shortfall_kwh
    return (
        words("short_by", energy=words.energy(ceil(gap) if (estimate.kwh or 0) >= 10 else gap))
        if gap
        else None
    )


def _verdict(words: Words, estimate: Estimate) -> str:
    """A need inside the range is a close call only where the likely time is close to the stay."""
    if estimate.verdict != "marginal":
        return words(f"verdict_{estimate.verdict}")
    needed, stay = estimate.minutes_needed, estimate.minutes or 0
    if needed is None or needed * _CLOSE_SHARE > stay:
        return words("verdict_improbable")
    return words("verdict_probable" if needed <= stay * _CLOSE_SHARE else "verdict_marginal")


def _time_in_doubt(words: Words, estimate: Estimate) -> str:
    """Where the likely time fits the stay, what the doubt is."""
    if not estimate.minutes_needed or not estimate.enough:
        return _time(words, estimate, ranged=False)
    if estimate.minutes_high is None:
        return words("takes_if_room", minutes=estimate.minutes_needed)
    return words("takes_or_slowly", minutes=estimate.minutes_needed, slow=_minutes(estimate.minutes_high))


def _rough_figure(words: Words, estimate: Estimate, *, ranged: bool) -> str:
    """Power × time, until the stay is so long that no likely car would take that much."""
    product, low, high = estimate.kwh or 0, estimate.low_kwh or 0, estimate.high_kwh or 0
    if product > high:
        figure = words("likely", energy=words.energy(estimate.likely_kwh or 0))
    else:
        figure = words.energy(product)
    if not ranged:
        return figure
    return words("ranged", figure=figure, low=words.amount(low), high=words.amount(high))


def _one_figure(words: Words, estimate: Estimate, *, with_bound: bool) -> list[str | None]:
    if estimate.kwh is None:
        return [_needed(words, estimate, ranged=False)]
    likely, most = (
        words("likely", energy=words.energy(estimate.likely_kwh or 0)),
        words("at_most", energy=words.energy(estimate.kwh)),
    )
    if estimate.verdict:
        turns_on_the_battery = estimate.minutes_needed is None or estimate.need_kwh == 0
        reason = _time(words, estimate, ranged=False) if turns_on_the_battery else _shortfall(words, estimate)
        return [_verdict(words, estimate), reason or likely]
    if estimate.rough:
        return [_rough_figure(words, estimate, ranged=with_bound)]
    return [likely, most if with_bound else None]


def has_no_figure(estimate: Estimate) -> bool:
    """Neither the stay nor the need is known."""
    return estimate.kwh is None and estimate.need_kwh is None


def in_a_list(words: Words, station: Charger, query: Query, *, with_bound: bool) -> list[str]:
    """A verdict and one figure. The cost is added where the list is by price."""
    estimate, lines = station.estimate, []
    if estimate and query.sort == "soonest" and estimate.minutes_needed is not None:
        total = (station.minutes or travel.minutes(station.meter or 0, "drive")) + estimate.minutes_needed
        lines.append(_marked(words, estimate, [words("done_in", total=total)]))
    elif estimate and not has_no_figure(estimate):
        figure = _one_figure(words, estimate, with_bound=with_bound)
        lines.append(_marked(words, estimate, [*figure, query.sort == "price" and cost(words, station)]))
    if station.bought and query.budget:
        lines.append(words("estimate_mark", estimate=_buys(words, station.bought)))
    return lines


def _buys(words: Words, what: Bought) -> str:
    return words(
        "fills" if what.fills_battery else "buys",
        energy=words.energy(what.kwh),
        range=words.distance(what.km * 1000),
    )


def bought(words: Words, station: Charger, budget: float) -> str:
    assert station.bought
    return words(
        "budget_buys", budget=words.money(budget, station.currency), buys=_buys(words, station.bought)
    )


def line(words: Words, estimate: Estimate) -> str:
    """All the figures."""
    if estimate.kwh is None:
        return _marked(words, estimate, [_needed(words, estimate, ranged=True)])
    figures = words(
        "delivers_roughly" if estimate.rough else "delivers",
        kw=words.figure(estimate.power_kw),
        likely=words.energy(estimate.likely_kwh or 0),
        low=words.amount(estimate.low_kwh or 0),
        high=words.amount(estimate.high_kwh or 0),
        product=words.energy(estimate.kwh),
    )
    if estimate.verdict is None:
        return _marked(words, estimate, [figures])
    wants_a_reason = estimate.verdict != "enough" or estimate.need_kwh == 0
    time = _time_in_doubt(words, estimate) if wants_a_reason else None
    return _marked(words, estimate, [_verdict(words, estimate), _shortfall(words, estimate), time, figures])


def _is_assumed_slow(estimate: Estimate) -> bool:
    return estimate.power_kw <= UNRATED_SLOW_KW["middling"]


def rough_notes(words: Words, estimates: Sequence[Estimate]) -> list[str]:
    keys = ("rough_slow" if _is_assumed_slow(one) else "rough_fast" for one in estimates if one.rough)
    return [words(key) for key in dict.fromkeys(keys)]


def rough_range_note(words: Words, estimate: Estimate) -> str:
    posts = UNRATED_SLOW_KW if _is_assumed_slow(estimate) else UNRATED_FAST_KW
    return words("rough_range", weakest=words.figure(posts["poor"]), strongest=words.figure(posts["good"]))


def is_in_doubt(estimate: Estimate) -> bool:
    may_not_fit = estimate.need_kwh is not None and estimate.minutes_needed is None
    return estimate.verdict == "marginal" or may_not_fit


def narrowing_question(words: Words, estimates: Sequence[Estimate]) -> list[str]:
    """One at most, with an example of its answer."""
    return [words(f"narrow_{one.narrowed_by}") for one in estimates if one.narrowed_by][:1]


def fact_invited(words: Words, text: str) -> NarrowingFact | None:
    """Lists, cards and answers each decide whether to ask, so only the finished reply can tell."""
    return next((fact for fact in get_args(NarrowingFact) if words(f"narrow_{fact}") in text), None)


def _footnotes(words: Words, estimate: Estimate) -> list[str]:
    lines = rough_notes(words, [estimate])
    if estimate.kwh is not None:
        lines.append(rough_range_note(words, estimate) if estimate.rough else words("bound_note"))
    return lines + narrowing_question(words, [estimate])


def rough_answer(words: Words, answer: RoughAnswer) -> list[str]:
    charge, estimate = answer
    return [heading(words, charge), line(words, estimate), *_footnotes(words, estimate)]


def _likely_fills(station: Charger, charge: Charge, estimate: Estimate) -> bool:
    room = likely_session(charge, station.power_kw, is_fast(station.type)).room
    return estimate.likely_kwh is not None and estimate.likely_kwh >= round(room, 1)


def working(words: Words, station: Charger, charge: Charge) -> list[str]:
    estimate = station.estimate
    assert estimate
    lines = [heading(words, charge), line(words, estimate)]
    if estimate.kwh is not None and charge.minutes is not None and not estimate.rough:
        product = estimate.power_kw * charge.minutes / 60
        lines.append(
            words(
                "product",
                kw=words.figure(estimate.power_kw),
                minutes=words.figure(charge.minutes),
                energy=words.energy(product),
            )
        )
        if estimate.kwh < product - 0.1:
            lines.append(words("room", energy=words.energy(estimate.kwh)))
    if station.power_kw and estimate.power_kw < station.power_kw:
        lines.append(
            words("car_is_limit", post=words.figure(station.power_kw), car=words.figure(estimate.power_kw))
        )
    if has_no_figure(estimate):
        return lines
    if _likely_fills(station, charge, estimate):
        lines.append(words("full_by_then"))
    elif estimate.kwh is not None and not estimate.rough:
        lines.append(words("losses" if station.type == "慢充" else "taper"))
    if charge.battery_kwh is None:
        lines.append(words("assumed_battery", size=words.energy(TYPICAL_BATTERY_KWH)))
    if charge.soc_now is None:
        lines.append(words("assumed_soc", percent=round(TYPICAL_SOC, -1)))
    if amount := cost(words, station):
        lines.append(words("cost", cost=amount))
    return [*lines, *_footnotes(words, estimate)]


def cost(words: Words, station: Charger) -> str | None:
    if not station.cost:
        return None
    return words(
        "about", amount=words.money(round(station.cost, 1 if station.cost < 10 else 0), station.currency)
    )
