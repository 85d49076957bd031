"""Answers about prices, and about what a charge gives and costs. None means that the data does not say."""

from datetime import datetime, timedelta

from bot.dialogue.outcomes import Found, Moment
from bot.dialogue.ranking import price_then, rate_then
from bot.replies import details, estimates, places, times
from bot.replies.catalogue import Words
from bot.replies.reply import Fact
from data.hours import is_open_at
from data.rates import MINUTES_A_DAY, minute_of
from tools.outlooks import TYPICAL_BATTERY_KWH
from tools.schemas import Charger, Estimate, Restaurant


def _as_written(words: Words, station: Charger) -> Fact | None:
    return Fact(words("fact_tariff", value=station.tariff)) if station.tariff else None


def _if_shut(words: Words, item: Found, at: datetime, now: datetime) -> str | None:
    """A price is of no use at an hour when the place is closed."""
    if is_open_at(item.hours, at, item.position) is not False:
        return None
    return words("shut_then", hours=times.hours_on(words, item, at.date(), now.date()))


def _when_priced(words: Words, moment: Moment) -> str:
    return words("now") if moment.at == moment.now else times.day_and_time(words, moment.at, moment.now)


def meal_price(words: Words, item: Restaurant, party: int | None) -> Fact | None:
    said = places.price_or_level(words, item)
    if said is None or not (party and item.price) or party == 1:
        return Fact(said) if said else None
    return Fact(said, words("party_total", count=party, total=words.money(party * item.price, item.currency)))


def price(words: Words, station: Charger, moment: Moment) -> Fact | None:
    said, rate = places.price(words, station, price_then(station, moment)), rate_then(station, moment)
    if rate is None or said is None:
        return _as_written(words, station)
    fee = rate.service_fee and words("fee_included", fee=words.money(rate.service_fee, station.currency))
    fee = words.join([fee, details.other_fees(words, station)])
    shut = _if_shut(words, station, moment.at, moment.now)
    if not details.bands(words, station):
        return Fact(said, words.join([shut, fee]))
    is_now = moment.at == moment.now
    beside = _next_price(words, station, moment) if is_now else _price_now(words, station, moment)
    return Fact(f"{_when_priced(words, moment)} {said}", words.join([shut, fee, beside]))


def _next_price(words: Words, station: Charger, moment: Moment) -> str:
    """Of a station whose price changes in the day."""
    minute, current = minute_of(moment.at), price_then(station, moment)
    others = [rate for rate in station.rates if rate.price != current]
    coming = min(others, key=lambda rate: (rate.minute - minute) % MINUTES_A_DAY)
    price = places.price(words, station, coming.price)
    return words("next_price", start=times.clock(words, coming.minute), price=price)


def _price_now(words: Words, station: Charger, moment: Moment) -> str:
    return (
        f"{words('now')} {places.price(words, station, price_then(station, moment._replace(at=moment.now)))}"
    )


def cheap_rate(words: Words, station: Charger, moment: Moment) -> Fact | None:
    """The cheapest band that holds now, or else the next."""
    rates = station.rates
    if not rates:
        return _as_written(words, station)
    lowest = min(rate.price for rate in rates)
    cheapest = places.price(words, station, lowest)
    if not details.bands(words, station):
        return Fact(words("one_price", price=cheapest))
    pairs = list(zip([rates[-1], *rates], rates, strict=False))
    starts = [rate.minute for before, rate in pairs if rate.price == lowest < before.price]
    ends = [rate.minute for before, rate in pairs if before.price == lowest < rate.price]
    minute = minute_of(moment.now)
    is_now = price_then(station, moment._replace(at=moment.now)) == lowest
    start = min(starts, key=lambda one: (minute - one if is_now else one - minute) % MINUTES_A_DAY)
    end = min(ends, key=lambda one: (one - start) % MINUTES_A_DAY)
    said = words("cheap_rate", start=times.clock(words, start), end=times.clock(words, end), price=cheapest)
    begins = moment.now + timedelta(minutes=0 if is_now else (start - minute) % MINUTES_A_DAY)
    current = words("cheap_rate_now") if is_now else _price_now(words, station, moment)
    return Fact(said, words.join([_if_shut(words, station, begins, moment.now), current]))


def service_fee(words: Words, station: Charger, moment: Moment) -> Fact | None:
    rate = rate_then(station, moment)
    if rate is None or rate.service_fee is None:
        return None
    fee = words("each_kwh", price=words.money(rate.service_fee, station.currency))
    return Fact(
        words("fact_service_fee", value=fee), words("in_all", price=places.price(words, station, rate.price))
    )


def _cost(words: Words, station: Charger, estimate: Estimate) -> Fact | None:
    cost = words("no_charge") if station.cost == 0 else estimates.cost(words, station)
    if cost is None:
        return None
    said = words("cost", cost=cost) if station.cost else cost
    more = [
        estimates.line(words, estimate),
        *estimates.rough_notes(words, [estimate]),
        details.other_fees(words, station),
    ]
    return Fact(said, " ".join(filter(None, more)))


def charge(words: Words, station: Charger, budget: float | None, *, of_cost: bool) -> Fact | None:
    if budget and station.bought:
        return Fact(estimates.bought(words, station, budget), places.price(words, station, station.price))
    if budget and station.price == 0:
        return Fact(words("no_charge"))
    if budget or station.estimate is None:
        return None
    if of_cost:
        return _cost(words, station, station.estimate)
    cost = estimates.cost(words, station)
    more = [cost and words("cost", cost=cost), *estimates.rough_notes(words, [station.estimate])]
    if station.estimate.knowledge == "post":
        more.append(words("assumed_battery", size=words.energy(TYPICAL_BATTERY_KWH)))
    more += estimates.narrowing_question(words, [station.estimate])
    return Fact(estimates.line(words, station.estimate), " ".join(filter(None, more)))
