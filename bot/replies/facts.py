"""One topic of one place, in a few words. None means that the data does not say."""

from bot.dialogue.outcomes import Answered, CarFit, Found, Range, Way
from bot.dialogue.reach import RESERVE, verdict
from bot.dialogue.searching import key_of
from bot.dialogue.state import Question
from bot.language.meanings import Topic
from bot.replies import details, hours_facts, money_facts, places
from bot.replies.catalogue import Words
from bot.replies.reply import Fact
from bot.replies.scene import Scene
from data.features import FREE_PARKING, PARKING, TESLA_ONLY, features
from tools.cars import PLUGS_TAKEN
from tools.schemas import Charger, Restaurant
from tools.travel import Mode


def _said(words: Words, key: str, value: object) -> Fact | None:
    return Fact(words(key, value=value)) if value else None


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


def _range(words: Words, left: Range) -> str:
    length = words.distance(left.km * 1000)
    if left.from_percent is None:
        return words("range_left", range=length)
    said = words("range_from_charge", percent=words.figure(left.from_percent), range=length)
    if left.assumed_battery_kwh:
        return words("range_assumed", range=said, battery=words.energy(left.assumed_battery_kwh))
    return said


def reach(words: Words, way: Way) -> Fact:
    assert way.range
    metres, how = (way.journey.leg.metres, "_by_road") if way.journey else (way.metres, "")
    said = words(f"reach_{verdict(metres, way.range.km)}{how}", distance=words.distance(metres))
    return Fact(
        said, words(f"reach_basis{how}", range=_range(words, way.range), reserve=round(RESERVE * 100))
    )


def distance(words: Words, way: Way, mode: Mode) -> Fact:
    """`mode` is for the estimate, where there is no way by road."""
    line = words.distance(way.metres)
    if way.journey is None:
        return Fact(words("fact_distance", value=line), details.travel_time(words, way.metres, mode))
    leg = way.journey.leg
    return Fact(
        details.road_time(words, way.journey.mode, leg.minutes, leg.metres),
        words("as_the_crow_flies", distance=line),
    )


def _distance(words: Words, item: Found, way: Way | None, mode: Mode | None) -> Fact | None:
    if way is None:
        return None
    said, more = distance(words, way, mode or details.mode_of(item))
    return Fact(said, words.join([places.detour(words, item), more]))


def _of_a_station(scene: Scene, station: Charger, topic: Topic, answer: Answered) -> Fact | None:
    words = scene.words
    match topic:
        case Topic.PRICE:
            return money_facts.price(words, station, answer.moment)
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
            return money_facts.service_fee(words, station, answer.moment)
        case Topic.CHEAP_RATE:
            return money_facts.cheap_rate(words, station, answer.moment)
        case Topic.CHARGE:
            return money_facts.charge(words, station, answer.query.budget, of_cost=answer.question.of_cost)
    return None


def _of_a_restaurant(words: Words, item: Restaurant, topic: Topic, question: Question) -> Fact | None:
    match topic:
        case Topic.PRICE:
            return money_facts.meal_price(words, item, question.party)
        case Topic.RATING:
            return _said(words, "fact_rating", places.rating(item))
        case Topic.CUISINE:
            cuisines = places.cuisines(words, item, places.CUISINES_IN_FULL)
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
            return hours_facts.hours(words, item, answer.moment, answer.question)
        case Topic.PARKING:
            return _parking(words, item)
        case Topic.DISTANCE:
            return _distance(words, item, way, answer.question.mode)
        case Topic.REACH:
            return reach(words, way) if way else None
    if isinstance(item, Charger):
        return _of_a_station(scene, item, topic, answer)
    return _of_a_restaurant(words, item, topic, answer.question)
