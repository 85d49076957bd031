"""The car, and what is held about a person, in words."""

from bot.dialogue.acts import Consent, Simple
from bot.dialogue.outcomes import CarShown, ConfirmFirst, Holdings
from bot.dialogue.state import Car, Spot, StateOfCharge
from bot.dialogue.turn import CHARGE_KEPT_S
from bot.replies.catalogue import Words
from bot.replies.estimates import car_line
from bot.replies.reply import Button, Reply
from bot.replies.scene import Scene


def _car_lines(scene: Scene, car: Car | None, soc: StateOfCharge | None) -> list[str]:
    words = scene.words
    lines = [words("your_car", car=car_line(words, car))] if car else []
    if soc:
        lines.append(
            words("your_soc", percent=words.figure(soc.percent), age=words.age(scene.now - soc.said_at))
        )
    return lines


def car(scene: Scene, shown: CarShown) -> Reply:
    forget = Button(scene.words("button_forget_car"), act=Simple.FORGET_CAR)
    return Reply([*_car_lines(scene, shown.car, shown.soc), scene.words("car_hint")], [[forget]])


def forgetting_buttons(words: Words) -> list[Button]:
    return [
        Button(words("button_forget"), act=Simple.FORGET_FOR_SURE),
        Button(words("button_cancel"), act=Simple.KEEP_DATA),
    ]


def confirming(words: Words, asked: ConfirmFirst) -> Reply:
    buttons = [
        Button(words("button_confirm"), act=Consent(asked.spoken_at, is_given=True)),
        Button(words("button_cancel"), act=Consent(asked.spoken_at, is_given=False)),
    ]
    return Reply([words(f"loses_{asked.loss}"), words("confirm_heard")], [buttons], act="question")


def _degrees(spot: Spot) -> str:
    return f"{spot.lat:.4f}, {spot.lng:.4f}"


def _held_lines(scene: Scene, held: Holdings) -> list[str]:
    words, profile, session = scene.words, held.profile, held.session
    lines = [f"{words(name)}: {_degrees(spot)}" for name, spot in profile.places.items()]
    if spot := session.position:
        age = words.age(scene.now - (spot.at or scene.now))
        lines.append(words("held_position", position=_degrees(spot), age=age))
    lines += _car_lines(scene, profile.car, session.soc)
    if session.range:
        lines.append(words("range_left", range=words.distance(session.range.km * 1000)))
    if held.searches:
        lines.append(words("held_searches", count=held.searches))
    if session.spoken:
        lines.append(words("held_spoken"))
    if held.watches:
        lines.append(words("held_watches", count=held.watches))
    if profile.language:
        lines.append(words("held_language"))
    if profile.units:
        lines.append(words("held_units"))
    return lines


def privacy(scene: Scene, held: Holdings | None) -> Reply:
    words = scene.words
    policy = words(
        "privacy_policy", hours=words.figure(scene.options.keep_hours), soc_minutes=CHARGE_KEPT_S // 60
    )
    if held is None:
        return Reply([policy, words("privacy_in_private")])
    bullets = [f"• {line}" for line in _held_lines(scene, held)]
    services = [words(f"privacy_{service}") for service in held.services]
    return Reply([words("held" if bullets else "held_nothing"), *bullets, "", policy, *services])
