"""A figure with no role of its own that changes an earlier one: 改成一百五, make it 30, 十分钟也行."""

from dataclasses import replace
from typing import NamedTuple

from bot.dialogue.turn import Turn
from bot.language.lexicon import lexicon
from bot.language.parser import figure_alone
from bot.language.quantities import MINUTES
from bot.language.reading import Reading
from bot.language.tokens import Form, Tag
from tools.travel import METRES_IN_A_MILE, METRES_PER_MINUTE

_PLAIN_AMOUNTS = ("party", "min_rating", "min_power_kw", "charge_minutes", "need_kwh", "soc_target", "budget")
_MINUTES = ("travel_minutes", "charge_minutes")
_WIDEST_CHANGE = 3  # times


class _Amount(NamedTuple):
    slot: str
    figure: float  # as the person would have said it
    unit: float = 1


def _in_force(turn: Turn) -> list[_Amount]:
    query = turn.query
    slots = [*_PLAIN_AMOUNTS, "bill" if query.bill else "price_max"]
    if query.travel_minutes:
        slots.append("travel_minutes")
    amounts = [_Amount(slot, getattr(query, slot)) for slot in slots if getattr(query, slot)]
    if query.radius_m and not query.travel_minutes:
        units = (1, METRES_IN_A_MILE if turn.miles else 1000)
        amounts += [_Amount("radius_m", query.radius_m / unit, unit) for unit in units]
    return amounts


def _with_amount(turn: Turn, reading: Reading, said: str, amount: _Amount, figure: float) -> Reading:
    match amount.slot:
        case "bill":
            return replace(reading.having_used(said), bill=figure)
        case "travel_minutes":
            mode = turn.query.travel_mode or turn.query.traits.usual_mode
            radius = round(figure * METRES_PER_MINUTE[mode])
            return reading.having_used(said, travel_minutes=figure, travel_mode=mode, radius_m=radius)
        case "radius_m" | "party":
            return reading.having_used(said, **{amount.slot: round(figure * amount.unit)})
    return reading.having_used(said, **{amount.slot: figure})


def amended(turn: Turn, reading: Reading) -> Reading:
    """It replaces the one amount in force that is of its size. Where there are two, it stays unread."""
    if (
        not reading.has(Form.CORRECT, Form.FOLLOW_UP, Form.ANYHOW)
        or reading.changes_the_search
        or reading.asks
    ):
        return reading
    for said in reading.unparsed:
        figure = figure_alone(said)
        if figure is None or figure.unit not in (None, MINUTES) or figure.low is not None:
            continue
        low, high = figure.value / _WIDEST_CHANGE, figure.value * _WIDEST_CHANGE
        alike = [amount for amount in _in_force(turn) if low <= amount.figure <= high]
        if figure.unit:
            alike = [amount for amount in _in_force(turn) if amount.slot in _MINUTES]
        if len(alike) == 1:
            cues = [word for word in reading.unparsed if Tag.PRICE in lexicon().tags(word)]
            rest = replace(reading, unparsed=[word for word in reading.unparsed if word not in cues])
            return _with_amount(turn, rest, said, alike[0], figure.value)
    return reading
