"""Charge estimates in words: one line for the list, and the working for the detail view."""

from collections.abc import Sequence
from math import ceil

from bot.dialogue.outcomes import RoughAnswer
from bot.dialogue.state import Car
from bot.replies.catalogue import Words
from tools.curve import TYPICAL_BATTERY_KWH, TYPICAL_SOC
from tools.estimate import ASSUMED_KW, need_of
from tools.schemas import Charge, Charger, Estimate

_LONG_MINUTES = 60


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
        parts.append(words("for_range", km=figure(charge.need_km), use=figure(charge.kwh_per_100km)))
    if need is not None:
        parts.append(words("needs", energy=words.energy(need)))
    return words.join(parts)


def _time(words: Words, estimate: Estimate, *, ranged: bool) -> str:
    if estimate.minutes_needed is None:
        return words("may_not_fit")
    if ranged and estimate.minutes_low is not None and estimate.minutes_high is not None:
        low, high = _minutes(estimate.minutes_low), _minutes(estimate.minutes_high)
        return words("takes_range", minutes=_minutes(estimate.minutes_needed), low=low, high=high)
    return words("takes", minutes=_minutes(estimate.minutes_needed))


def line(words: Words, estimate: Estimate) -> str:
    level = words(f"level_{estimate.knowledge}")
    if estimate.kwh is None:
        return level + (
            words("need_unknown") if estimate.need_kwh is None else _time(words, estimate, ranged=True)
        )
    figures = words(
        "delivers",
        likely=words.energy(estimate.likely_kwh or 0),
        low=words.amount(estimate.low_kwh or 0),
        high=words.amount(estimate.high_kwh or 0),
        most=words.energy(estimate.kwh),
    )
    if estimate.verdict is None:
        return level + figures
    parts = [words(f"verdict_{estimate.verdict}")]
    if gap := estimate.shortfall_kwh:
        # The shortfall is no more exact than the figure that it comes from.
        parts.append(words("short_by", energy=words.energy(ceil(gap) if estimate.kwh >= 10 else gap)))
    if estimate.verdict != "enough":
        parts.append(_time(words, estimate, ranged=False))
    return level + words.join([*parts, figures])


def footnotes(words: Words, estimates: Sequence[Estimate], charge: Charge) -> list[str]:
    notes = []
    for estimate in estimates:
        if estimate.rough:
            slow = estimate.power_kw <= ASSUMED_KW[False]
            notes.append(words("rough_slow" if slow else "rough_fast"))
    if charge.minutes is not None:
        notes.append(words("bound_note"))
    return list(dict.fromkeys(notes))


def rough_answer(words: Words, answer: RoughAnswer) -> list[str]:
    charge, estimate = answer
    return [heading(words, charge), line(words, estimate), *footnotes(words, [estimate], charge)]


def working(words: Words, station: Charger, charge: Charge) -> list[str]:
    estimate = station.estimate
    assert estimate
    lines = [heading(words, charge), line(words, estimate)]
    if estimate.kwh is not None and charge.minutes is not None:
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
    lines.append(words("losses" if station.type == "慢充" else "taper"))
    if charge.battery_kwh is None:
        lines.append(words("assumed_battery", size=words.energy(TYPICAL_BATTERY_KWH)))
    if charge.soc_now is None:
        lines.append(words("assumed_soc", percent=round(TYPICAL_SOC, -1)))
    if amount := cost(words, station):
        lines.append(words("cost", cost=amount))
    return [*lines, *footnotes(words, [estimate], charge)]


def cost(words: Words, station: Charger) -> str | None:
    """Of what the stay likely delivers, or of the need where no time was given."""
    estimate = station.estimate
    energy = estimate and (estimate.need_kwh if estimate.likely_kwh is None else estimate.likely_kwh)
    if not (energy and station.price):
        return None
    amount = energy * station.price
    return words("about", amount=words.money(round(amount, 1 if amount < 10 else 0), station.currency))
