"""One topic of one place, in a few words. None means that the data does not say."""

from calendar import SUNDAY
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.dialogue.outcomes import Answered, CarFit, Found, Moment, Range, Way
from bot.dialogue.ranking import price_at, rate_at
from bot.dialogue.reach import RESERVE, verdict
from bot.dialogue.searching import key_of
from bot.dialogue.state import Question
from bot.language.meanings import Topic
from bot.replies import details, estimates, places, times
from bot.replies.catalogue import Words
from bot.replies.scene import Scene
from data.features import FREE_PARKING, PARKING, TESLA_ONLY, features
from data.hours import is_open_at, spans_on
from data.rates import MINUTES_A_DAY, minute_of
from tools.cars import PLUGS_TAKEN
from tools.curve import TYPICAL_BATTERY_KWH
from tools.schemas import Charger, Estimate, Restaurant
from tools.travel import Mode

_MOST_CUISINES = 6


class Fact(NamedTuple):
    said: str
    more: str | None = None  # for a second line, where there is room


def _said(words: Words, key: str, value: object) -> Fact | None:
    return Fact(words(key, value=value)) if value else None


def _weekend(words: Words, item: Found, moment: Moment) -> Fact:
    saturday, today = moment.at.date(), moment.now.date()
    sunday = today if today.weekday() == SUNDAY else saturday + timedelta(days=1)
    return Fact(words.join(times.hours_on(words, item, day, today) for day in sorted((saturday, sunday))))


def _hours(words: Words, item: Found, moment: Moment, question: Question) -> Fact | None:
    now, at, has_hour = moment
    if not item.hours:
        return None
    is_open = is_open_at(item.hours, at)
    if spans_on(item.hours, at.date()) is None and is_open is None:
        return Fact(words("hours_as_written", hours="; ".join(times.week(words, item, now.date()))))
    if question.of_weekend and not has_hour:
        return _weekend(words, item, moment)
    whole_day, state = times.hours_on(words, item, at.date(), now.date()), times.opening(words, item, at, now)
    if not has_hour or question.ranks or state is None:
        return Fact(whole_day)
    if state == words("all_day"):
        return Fact(state)
    if at != now:
        state = times.opening_then(words, item, at, now)
    elif is_open:
        state = words("open_until", closes=state)
    return Fact(state, whole_day)


def _if_shut(words: Words, item: Found, at: datetime, now: datetime) -> str | None:
    """A price is of no use at an hour when the place is closed."""
    if is_open_at(item.hours, at) is not False:
        return None
    return words("shut_then", hours=times.hours_on(words, item, at.date(), now.date()))


def _when_priced(words: Words, moment: Moment) -> str:
    return words("now") if moment.at == moment.now else times.day_and_time(words, moment.at, moment.now)


def _meal_price(words: Words, item: Restaurant, party: int | None) -> Fact | None:
    said = places.price(words, item, item.price)
    if said is None or not (party and item.price) or party == 1:
        return Fact(said) if said else None
    return Fact(said, words("party_total", count=party, total=words.money(party * item.price, item.currency)))


def _price(words: Words, station: Charger, moment: Moment) -> Fact | None:
    said, rate = places.price(words, station, price_at(station, moment)), rate_at(station, moment)
    if rate is None or said is None:
        return _said(words, "fact_tariff", station.tariff)
    fee = rate.service_fee and words("fee_included", fee=words.money(rate.service_fee, station.currency))
    shut = _if_shut(words, station, moment.at, moment.now)
    if not details.bands(words, station):
        return Fact(said, words.join([shut, fee]))
    current = moment.at != moment.now and _price_now(words, station, moment)
    return Fact(f"{_when_priced(words, moment)} {said}", words.join([shut, fee, current]))


def _price_now(words: Words, station: Charger, moment: Moment) -> str:
    return f"{words('now')} {places.price(words, station, price_at(station, moment._replace(at=moment.now)))}"


def _cheap_rate(words: Words, station: Charger, moment: Moment) -> Fact | None:
    """The cheapest band that holds now, or else the next."""
    rates = station.rates
    if not rates:
        return _said(words, "fact_tariff", station.tariff)
    lowest = min(rate.price for rate in rates)
    price = places.price(words, station, lowest)
    if not details.bands(words, station):
        return Fact(words("one_price", price=price))
    pairs = list(zip([rates[-1], *rates], rates, strict=False))
    starts = [rate.minute for before, rate in pairs if rate.price == lowest < before.price]
    ends = [rate.minute for before, rate in pairs if before.price == lowest < rate.price]
    minute = minute_of(moment.now)
    is_now = price_at(station, moment._replace(at=moment.now)) == lowest
    start = min(starts, key=lambda one: (minute - one if is_now else one - minute) % MINUTES_A_DAY)
    end = min(ends, key=lambda one: (one - start) % MINUTES_A_DAY)
    said = words("cheap_rate", start=times.clock(words, start), end=times.clock(words, end), price=price)
    begins = moment.now + timedelta(minutes=0 if is_now else (start - minute) % MINUTES_A_DAY)
    current = words("cheap_rate_now") if is_now else _price_now(words, station, moment)
    return Fact(said, words.join([_if_shut(words, station, begins, moment.now), current]))


def _service_fee(words: Words, station: Charger, moment: Moment) -> Fact | None:
    rate = rate_at(station, moment)
    if rate is None or rate.service_fee is None:
        return None
    fee = words("each_kwh", price=words.money(rate.service_fee, station.currency))
    return Fact(
        words("fact_service_fee", value=fee), words("in_all", price=places.price(words, station, rate.price))
    )


def _parking(words: Words, item: Found) -> Fact | None:
    if item.parking_fee:
        return Fact(words("fact_parking", value=item.parking_fee))
    for name in (FREE_PARKING, PARKING):
        if name in item.features:
            is_fee_unknown = name == PARKING and item.features[name]
            return Fact(
                feature(words, item, name) or "", words("parking_fee_unknown") if is_fee_unknown else None
            )
    return None


def feature(words: Words, item: Found, name: str) -> str | None:
    if name not in item.features:
        return None
    row = features()[name]
    return (row.having if item.features[name] else row.lacking)[words.language]


def _vacancy(scene: Scene, station: Charger) -> Fact | None:
    said = places.vacancy_with_age(scene.words, station, scene.now)
    return Fact(said) if said and station.vacancy != "unknown" else None


def _stalls(scene: Scene, station: Charger) -> Fact | None:
    if not station.stalls:
        return None
    return Fact(
        scene.words("fact_stalls", value=station.stalls),
        places.vacancy_with_age(scene.words, station, scene.now),
    )


def _power(words: Words, station: Charger) -> Fact | None:
    if station.power_kw is None:
        return None
    groups = details.plug_groups(words, station)
    return Fact(places.power(words, station), words("comma").join(groups) if len(groups) > 1 else None)


def _plugs(words: Words, station: Charger) -> Fact | None:
    is_known = any(group.plug for group in station.plugs)
    return Fact(words("comma").join(details.plug_groups(words, station))) if is_known else None


def _fit(words: Words, station: Charger, car: CarFit) -> Fact | None:
    if station.features.get(TESLA_ONLY):
        only = feature(words, station, TESLA_ONLY)
        return Fact(words("fits_not", reason=only) if car.is_other_make else only or "")
    plugs = _plugs(words, station)
    if plugs is None:
        return None
    if car.plug is None:
        return Fact(plugs.said, words("fits_unknown_car"))
    fitting = [group for group in station.plugs if group.plug in PLUGS_TAKEN[car.plug]]
    its_plug = words("your_plug", plug=words.plug(car.plug))
    if fitting:
        groups = details.plug_groups(words, station.model_copy(update={"plugs": fitting}))
        return Fact(words("fits", plugs=words("comma").join(groups)), its_plug)
    is_sure = all(group.plug for group in station.plugs)
    return Fact(
        words("fits_not", reason=words("has_only", plugs=plugs.said)) if is_sure else plugs.said, its_plug
    )


def _cost(words: Words, station: Charger, estimate: Estimate) -> Fact | None:
    cost = words("no_charge") if station.cost == 0 else estimates.cost(words, station)
    if cost is None:
        return None
    said = words("cost", cost=cost) if station.cost else cost
    return Fact(said, " ".join([estimates.line(words, estimate), *estimates.rough_notes(words, [estimate])]))


def _charge(words: Words, station: Charger, budget: float | None, *, of_cost: bool) -> Fact | None:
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
    return Fact(estimates.line(words, station.estimate), " ".join(filter(None, more)))


def _range(words: Words, left: Range) -> str:
    distance = words.distance(left.km * 1000)
    if left.from_percent is None:
        return words("range_left", range=distance)
    said = words("range_from_charge", percent=words.figure(left.from_percent), range=distance)
    if left.assumed_battery_kwh:
        return words("range_assumed", range=said, battery=words.energy(left.assumed_battery_kwh))
    return said


def reach(words: Words, way: Way) -> Fact:
    assert way.range
    said = words(f"reach_{verdict(way.metres, way.range.km)}", distance=words.distance(way.metres))
    return Fact(said, words("reach_by", range=_range(words, way.range), reserve=round(RESERVE * 100)))


def _distance(words: Words, item: Found, way: Way | None, mode: Mode | None) -> Fact | None:
    if way is None:
        return None
    more = [details.travel_time(words, way.metres, mode or details.mode_of(item))]
    if item.detour_meter is not None:
        more.insert(0, words("detour", distance=words.distance(item.detour_meter)))
    return Fact(words("fact_distance", value=words.distance(way.metres)), words.join(more))


def _of_a_station(scene: Scene, station: Charger, topic: Topic, answer: Answered) -> Fact | None:
    words = scene.words
    match topic:
        case Topic.PRICE:
            return _price(words, station, answer.moment)
        case Topic.FIT:
            return _fit(words, station, answer.car)
        case Topic.VACANCY:
            return _vacancy(scene, station)
        case Topic.STALLS:
            return _stalls(scene, station)
        case Topic.POWER:
            return _power(words, station)
        case Topic.PLUGS:
            return _plugs(words, station)
        case Topic.OPERATOR:
            return Fact(details.operator(words, station.operator)) if station.operator else None
        case Topic.SERVICE_FEE:
            return _service_fee(words, station, answer.moment)
        case Topic.CHEAP_RATE:
            return _cheap_rate(words, station, answer.moment)
        case Topic.CHARGE:
            return _charge(words, station, answer.query.budget, of_cost=answer.question.of_cost)
    return None


def _of_a_restaurant(words: Words, item: Restaurant, topic: Topic, question: Question) -> Fact | None:
    match topic:
        case Topic.PRICE:
            return _meal_price(words, item, question.party)
        case Topic.RATING:
            return _said(words, "fact_rating", places.rating(item))
        case Topic.CUISINE:
            cuisines = places.cuisines(words, item, _MOST_CUISINES)
            return Fact(cuisines) if cuisines else None
    return None


def fact(scene: Scene, item: Found, topic: Topic, answer: Answered) -> Fact | None:
    """Of any topic but a feature."""
    words, way = scene.words, answer.ways.get(key_of(item))
    match topic:
        case Topic.PHONE:
            return _said(words, "fact_phone", item.phone)
        case Topic.ADDRESS:
            return _said(words, "fact_address", item.address)
        case Topic.WEBSITE:
            return Fact(item.website) if item.website else None
        case Topic.HOURS:
            return _hours(words, item, answer.moment, answer.question)
        case Topic.PARKING:
            return _parking(words, item)
        case Topic.DISTANCE:
            return _distance(words, item, way, answer.question.mode)
        case Topic.REACH:
            return reach(words, way) if way else None
    if isinstance(item, Charger):
        return _of_a_station(scene, item, topic, answer)
    return _of_a_restaurant(words, item, topic, answer.question)
