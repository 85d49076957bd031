"""The questions that the bot asks back."""

from bot.dialogue import acts
from bot.dialogue.acts import setting
from bot.dialogue.buttons import going_to
from bot.dialogue.outcomes import AskCuisine, AskFact, AskLocation, AskWhichPlace, PlaceUnusable
from bot.dialogue.state import Fact, Spot
from bot.query.kinds import KINDS
from bot.replies import estimates
from bot.replies.catalogue import Words
from bot.replies.keyboards import position_buttons
from bot.replies.reading import spot_name
from bot.replies.reply import Button, Reply, rows
from bot.replies.scene import Scene
from data.speech.messages import LONGEST_NOTE_S

_ANSWERS: dict[Fact, tuple[int, ...]] = {
    "need_kwh": (10, 20, 30, 40, 50, 60),
    "battery_kwh": (40, 50, 60, 70, 80, 100),
    "soc_now": (10, 20, 30, 40, 50, 60),
    "soc_target": (80, 90, 100),
    "range_km": (),
}
_USUAL_TARGET = 80


def kind_buttons(words: Words) -> list[Button]:
    return [Button(words(kind), act=setting(kind=kind)) for kind in KINDS]


def for_location(scene: Scene, asking: AskLocation) -> Reply:
    words = scene.words
    lines = [*estimates.rough_answer(words, asking.rough_answer), ""] if asking.rough_answer else []
    lines.append(words("ask_location" if scene.private else "ask_location_group"))
    if scene.options.demo:
        lines.append(words("demo_hint"))
    return Reply(lines, act="question", asks_location=True)


def for_kind_from(scene: Scene, spot: Spot) -> Reply:
    words, name = scene.words, spot_name(scene.words, spot)
    line = words("got_named_position", name=words.clip(name)) if name else words("got_position")
    return Reply([line], [kind_buttons(words), position_buttons(scene, spot)], act="question")


def for_cuisine(words: Words, asking: AskCuisine) -> Reply:
    buttons = [
        Button(words.clip(words.cuisine(one), 16), act=setting(wants=[one])) for one in asking.cuisines
    ]
    anything = Button(words("button_anything"), act=setting(wants=None))
    question = words("which_cuisine", radius=words.distance(asking.radius_m))
    return Reply([question], [*rows(buttons, 3), [anything]], act="question")


def for_fact(words: Words, asking: AskFact) -> Reply:
    fact, buttons = asking.fact, []
    if asking.car:
        buttons = [Button(words.energy(kwh), act=acts.Say(f"{kwh} kWh")) for kwh in _ANSWERS[fact]]
        return Reply(
            [words("ask_unknown_car", car=words.clip(asking.car, 40))], rows(buttons, 3), act="question"
        )
    for value in _ANSWERS[fact]:
        label = words.energy(value) if fact in ("need_kwh", "battery_kwh") else f"{value}%"
        buttons.append(Button(label, act=setting(**{fact: value})))
    if fact == "need_kwh":
        label = words("button_to_percent", percent=_USUAL_TARGET)
        buttons.append(Button(label, act=setting(soc_target=_USUAL_TARGET)))
    return Reply([words(f"ask_{fact}")], rows(buttons, 3), act="question")


def for_which_place(words: Words, asking: AskWhichPlace) -> Reply:
    lines, keyboard = [words("which_place", name=asking.name)], []
    for index, (spot, meter, address) in enumerate(asking.choices):
        number, distance = words.number(index), None if meter is None else words.distance(meter)
        lines.append(f"{number} {words.join([distance, words.clip(spot.name), words.clip(address)])}")
        keyboard.append([Button(f"{number} {words.clip(spot.name, 24)}", act=going_to(spot))])
    return Reply(lines, keyboard, act="question")


def for_another_place(words: Words, unusable: PlaceUnusable) -> Reply:
    lines = [words(unusable.fault, name=unusable.name)]
    if not unusable.can_use_position:
        return Reply(lines, act="question", asks_location=True)
    return Reply(lines, [[Button(words("button_my_position"), act=setting(near=None))]], act="question")


def greeting(scene: Scene, occasion: str) -> Reply:
    """The demo has more examples, since it is known to have the data for them."""
    words = scene.words
    examples = words("examples").split("|") + (
        words("demo_examples").split("|") if scene.options.demo else []
    )
    buttons = [Button(example, act=acts.Say(example)) for example in examples]
    voice = [words("help_voice", seconds=LONGEST_NOTE_S)] if scene.options.can_hear else []
    return Reply([words(occasion), *voice], rows(buttons, 1), asks_location=True)
