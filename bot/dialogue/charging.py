"""The remembered car, and the questions that an estimate needs answered."""

from bot.dialogue.changes import in_range
from bot.dialogue.notes import CarRemembered, UnknownCar
from bot.dialogue.outcomes import AskFact, CarShown, Outcome, RoughAnswer, Told
from bot.dialogue.state import AwaitsFact, Car, Query, RangeLeft, StateOfCharge
from bot.dialogue.turn import Turn
from bot.query.slots import CAR_FACTS, Slots
from data.text import one_line
from tools.cars import car_named
from tools.estimate import estimate, missing_fact, need_of
from tools.outlooks import USUAL_AC_KW

_LONGEST_NAME = 40


def _car_called(turn: Turn, name: str, battery_kwh: float | None) -> Car | None:
    """None for one that is in no list, until its battery is known."""
    if model := car_named(name):
        return Car(model=model.name, battery_kwh=model.battery_kwh, dc_kw=model.dc_kw, ac_kw=model.ac_kw)
    if battery_kwh:
        return Car(model=one_line(name, _LONGEST_NAME))
    turn.notes.append(UnknownCar(name))
    return None


def learn_car(turn: Turn, stated: Slots, *, own_car: bool) -> Slots:
    """Give what is said of the car to its owners, and return the rest."""
    facts_stated = CAR_FACTS & stated.model_fields_set
    plug = stated.plug if own_car else None
    if not facts_stated and not plug:
        return stated
    facts = in_range(Slots(**{name: getattr(stated, name) for name in facts_stated}), turn.notes)
    if facts.soc_now is not None:
        turn.session.soc = StateOfCharge(facts.soc_now, turn.now)
    if facts.range_km is not None:
        turn.session.range = RangeLeft(facts.range_km, turn.now)
    elif facts.soc_now is not None:
        turn.session.range = None  # the newer figure stands
    named = _car_called(turn, facts.car, facts.battery_kwh) if facts.car else None
    figures: dict[str, object] = {"battery_kwh": facts.battery_kwh, "plug": plug}
    if facts.car_max_kw:
        figures["ac_kw" if facts.car_max_kw <= USUAL_AC_KW else "dc_kw"] = facts.car_max_kw
    known = {name: value for name, value in figures.items() if value}
    if named or (known and not facts.car):
        car = (named or turn.car).model_copy(update=known)
        if any(getattr(car, name) != fact for name, fact in turn.car if fact is not None):
            turn.about_to_lose("car")
        turn.car = car
        turn.notes.append(CarRemembered(turn.car))
    return stated.without(*CAR_FACTS, *(["plug"] if plug else []))


def describe_car(turn: Turn, facts: Slots) -> Outcome:
    learn_car(turn, facts, own_car=True)
    if isinstance(turn.session.awaiting, AwaitsFact) and turn.session.awaiting.car:
        turn.session.awaiting = None
    if facts.car and UnknownCar(facts.car) in turn.notes:
        turn.notes.remove(UnknownCar(facts.car))
        turn.session.awaiting = AwaitsFact(fact="battery_kwh", car=facts.car)
        return AskFact("battery_kwh", facts.car)
    if turn.car == Car() and turn.session.soc is None:
        return Told.NO_CAR
    is_to_be_shown = turn.car != Car() and CarRemembered(turn.car) not in turn.notes
    return CarShown(turn.car if is_to_be_shown else None, turn.session.soc)


def forget_car(turn: Turn) -> Outcome:
    turn.car = None
    turn.session.soc = turn.session.range = turn.session.query = None
    return Told.CAR_FORGOTTEN


def ask_missing_fact(turn: Turn, query: Query) -> AskFact | None:
    """A verdict needs it. So does a charge to some percentage, of a car that has just proved unknown."""
    unknown = next((note for note in turn.notes if isinstance(note, UnknownCar)), None)
    missing = missing_fact(turn.charge(query))
    asks_of_the_car = unknown and missing == "battery_kwh"
    if missing is None or not (query.wants_verdict or asks_of_the_car):
        return None
    turn.remember(query)
    car = None
    if unknown and asks_of_the_car:
        turn.notes.remove(unknown)
        car = unknown.name
    turn.session.awaiting = AwaitsFact(fact=missing, car=car)
    return AskFact(missing, car)


def rough_answer(turn: Turn, query: Query) -> RoughAnswer | None:
    """A question about charging gets its answer even where no station is at hand."""
    charge = turn.charge(query)
    if query.kind != "charger" or (charge.minutes is None and need_of(charge) is None):
        return None
    post_kw = max(1, query.min_power_kw) if query.min_power_kw else None
    told_by_power = post_kw is not None and query.charger_type is None
    is_dc = None if told_by_power else query.charger_type != "slow"
    return RoughAnswer(charge, estimate(charge, post_kw, is_dc))
