"""The remembered car, and the questions that an estimate needs answered."""

from bot.dialogue.changes import in_range
from bot.dialogue.events import Reply
from bot.dialogue.state import Car, Query
from bot.dialogue.turn import Turn, rows
from bot.language.patch import Patch
from bot.replies import estimates
from tools.cars import CAR_MODELS
from tools.curve import MOST_AC_KW
from tools.estimate import estimate, missing_fact, need_of

CAR_SLOTS = frozenset({"kind", "car", "battery_kwh", "car_max_kw", "plug", "soc_now"})
_ANSWERS = {
    "need_kwh": (10, 20, 30, 40, 50, 60),
    "battery_kwh": (40, 50, 60, 70, 80, 100),
    "soc_now": (10, 20, 30, 40, 50, 60),
    "soc_target": (80, 90, 100),
}


def learn_car(turn: Turn, patch: Patch) -> bool:
    """Take what the sentence says of the car out of it, and tell whether there was any."""
    slots = patch.slots = in_range(patch.slots, turn.notes)
    if slots.get("soc_now") is not None:
        turn.session.soc = (slots["soc_now"], turn.now)
    car = turn.profile.car or Car()
    facts = {}
    if name := slots.pop("car", None):
        model = CAR_MODELS[name]
        car = Car(model=name, battery_kwh=model.battery_kwh, dc_kw=model.dc_kw, ac_kw=model.ac_kw)
    if slots.get("battery_kwh"):
        facts["battery_kwh"] = slots["battery_kwh"]
    if limit := slots.pop("car_max_kw", None):
        facts["ac_kw" if limit <= MOST_AC_KW else "dc_kw"] = limit
    if patch.own_car and "plug" in slots:
        facts["plug"] = slots.pop("plug")
    if not (name or facts):
        return False
    turn.profile.car = car.model_copy(update=facts)
    if name:
        slots["battery_kwh"] = turn.profile.car.battery_kwh
    turn.note("car_remembered", car=estimates.car_line(turn.words, turn.profile.car))
    return True


def charge_now_lines(turn: Turn) -> list[str]:
    if turn.session.soc is None:
        return []
    words, (percent, said_at) = turn.words, turn.session.soc
    return [words("your_soc", percent=words.figure(percent), age=words.age(turn.now - said_at))]


def show_car(turn: Turn) -> Reply:
    car, words = turn.profile.car, turn.words
    if car is None:
        return turn.say("no_car")
    lines = [] if turn.notes else [words("your_car", car=estimates.car_line(words, car))]
    lines += charge_now_lines(turn)
    return turn.reply([*lines, words("car_hint")], [[turn.button(words("button_forget_car"), "forget_car")]])


def ask_missing_fact(turn: Turn, query: Query) -> Reply | None:
    missing = missing_fact(turn.charge(query)) if query.wants_verdict else None
    if missing is None:
        return None
    turn.remember(query)
    turn.session.awaiting = missing
    words = turn.words
    label = words.energy if missing.endswith("kwh") else lambda percent: f"{percent}%"
    buttons = [turn.setter(label(value), **{missing: value}) for value in _ANSWERS[missing]]
    if missing == "need_kwh":
        buttons.append(turn.setter(words("button_to_percent", percent=80), soc_target=80))
    return turn.reply([words(f"ask_{missing}")], rows(buttons, 3))


def estimate_without_station(turn: Turn, query: Query) -> list[str]:
    """A question about charging gets its answer even where no station is at hand."""
    charge = turn.charge(query)
    if query.kind != "charger" or (charge.minutes is None and need_of(charge) is None):
        return []
    dc = query.charger_type != "slow" if query.charger_type or not query.min_power_kw else None
    result, words = (
        estimate(charge, max(1, query.min_power_kw) if query.min_power_kw else None, dc),
        turn.words,
    )
    return [
        estimates.heading(words, charge),
        estimates.line(words, result),
        *estimates.footnotes(words, [result], charge),
        "",
    ]
