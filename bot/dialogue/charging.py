"""The remembered car, and the questions that an estimate needs answered."""

from bot.dialogue.changes import in_range
from bot.dialogue.notes import CarRemembered
from bot.dialogue.outcomes import AskFact, CarShown, Outcome, RoughAnswer, Told
from bot.dialogue.state import AwaitsFact, Car, Query, StateOfCharge
from bot.dialogue.turn import Turn
from bot.query.slots import CAR_FACTS, Slots
from tools.cars import CAR_MODELS
from tools.curve import MOST_AC_KW
from tools.estimate import estimate, missing_fact, need_of


def learn_car(turn: Turn, stated: Slots, *, own_car: bool) -> Slots:
    """Give what is said of the car to its owners, and return the rest."""
    facts_stated = CAR_FACTS & stated.model_fields_set
    plug = stated.plug if own_car else None
    if not facts_stated and not plug:
        return stated
    facts = in_range(Slots(**{name: getattr(stated, name) for name in facts_stated}), turn.notes)
    if facts.soc_now is not None:
        turn.session.soc = StateOfCharge(facts.soc_now, turn.now)
    car = turn.car
    if facts.car:
        model = CAR_MODELS[facts.car]
        car = Car(model=facts.car, battery_kwh=model.battery_kwh, dc_kw=model.dc_kw, ac_kw=model.ac_kw)
    figures: dict[str, object] = {"battery_kwh": facts.battery_kwh, "plug": plug}
    if facts.car_max_kw:
        figures["ac_kw" if facts.car_max_kw <= MOST_AC_KW else "dc_kw"] = facts.car_max_kw
    known = {name: value for name, value in figures.items() if value}
    if facts.car or known:
        turn.profile.car = car.model_copy(update=known)
        turn.notes.append(CarRemembered(turn.profile.car))
    return stated.without(*CAR_FACTS, *(["plug"] if plug else []))


def describe_car(turn: Turn, facts: Slots) -> Outcome:
    learn_car(turn, facts, own_car=True)
    if turn.profile.car is None and turn.session.soc is None:
        return Told.NO_CAR
    just_shown = any(isinstance(note, CarRemembered) for note in turn.notes)
    return CarShown(None if just_shown else turn.profile.car, turn.session.soc)


def forget_car(turn: Turn) -> Outcome:
    turn.profile.car = turn.session.soc = turn.session.query = None
    return Told.CAR_FORGOTTEN


def ask_missing_fact(turn: Turn, query: Query) -> AskFact | None:
    missing = missing_fact(turn.charge(query)) if query.wants_verdict else None
    if missing is None:
        return None
    turn.remember(query)
    turn.session.awaiting = AwaitsFact(fact=missing)
    return AskFact(missing)


def rough_answer(turn: Turn, query: Query) -> RoughAnswer | None:
    """A question about charging gets its answer even where no station is at hand."""
    charge = turn.charge(query)
    if query.kind != "charger" or (charge.minutes is None and need_of(charge) is None):
        return None
    post_kw = max(1, query.min_power_kw) if query.min_power_kw else None
    told_by_power = post_kw is not None and query.charger_type is None
    is_dc = None if told_by_power else query.charger_type != "slow"
    return RoughAnswer(charge, estimate(charge, post_kw, is_dc))
