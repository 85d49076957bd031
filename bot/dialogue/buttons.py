"""How a button's act is stored in its card: a verb and an argument.

Cards outlive a release, so these verbs never change, whatever the acts come to be called.
"""

from typing import Any

from bot.dialogue.acts import (
    Act,
    AskWait,
    CentreOn,
    Consent,
    EatWhileCharging,
    Move,
    Refine,
    Say,
    ShowPage,
    ShowPlace,
    ShowUnknown,
    Simple,
    Unwatch,
    Watch,
    setting,
)
from bot.dialogue.state import Query, Spot
from data.model import Key

_SIMPLE = {
    "map": Simple.SHOW_MAP,
    "options": Simple.SHOW_OPTIONS,
    "poll": Simple.START_POLL,
    "undo_rejections": Simple.UNDO_REJECTIONS,
    "ask_location": Simple.UPDATE_POSITION,
    "correct_datum": Simple.CORRECT_DATUM,
    "forget_car": Simple.FORGET_CAR,
    "forget": Simple.FORGET_FOR_SURE,
    "keep_data": Simple.KEEP_DATA,
}
_VERBS = {act: verb for verb, act in _SIMPLE.items()}


def stored(act: Act) -> tuple[str, Any]:
    match act:
        case Refine(wants_verdict=True):
            return "set", {"wants_verdict": True}
        case Refine(changes):
            return "set", changes.given()
        case ShowUnknown(shown):
            return "set", {"unknown": shown}
        case ShowPage(offset):
            return "page", offset
        case Say(text):
            return "say", text
        case Consent(spoken_at, is_given):
            return "consent", (spoken_at, is_given)
        case ShowPlace(place, None):
            return "detail", place
        case ShowPlace(place, Query() as query):
            return "station", (place, query.without_a_position().model_dump(exclude_defaults=True))
        case EatWhileCharging(place):
            return "eat", place
        case Watch(place):
            return "watch", place
        case AskWait(place):
            return "wait", place
        case Unwatch(place):
            return "unwatch", place
        case Move(spot) | CentreOn(spot):
            return "centre", spot.model_dump()
        case Simple() if act in _VERBS:
            return _VERBS[act], None
    raise ValueError(f"a button cannot hold {type(act).__name__}")


def _key(argument: list[str]) -> Key:
    source, id_ = argument
    return source, id_


def restored(verb: str, argument: Any) -> Act:
    match verb, argument:
        case "set", {"wants_verdict": True}:
            return Refine(wants_verdict=True)
        case "set", {"unknown": shown}:
            return ShowUnknown(shown)
        case "set", slots:
            return setting(**slots)
        case "page", offset:
            return ShowPage(offset)
        case "say", text:
            return Say(text)
        case "consent", (spoken_at, is_given):
            return Consent(spoken_at, is_given)
        case "detail", key:
            return ShowPlace(_key(key))
        case "station", (key, query):
            return ShowPlace(_key(key), Query.model_validate(query))
        case "eat", key:
            return EatWhileCharging(_key(key))
        case "watch", key:
            return Watch(_key(key))
        case "wait", key:
            return AskWait(_key(key))
        case "unwatch", key:
            return Unwatch(_key(key))
        case "centre", fields:
            return going_to(Spot.model_validate(fields))
    return _SIMPLE[verb]


def going_to(spot: Spot) -> Move | CentreOn:
    """A spot with a time is where the person is; any other is only the centre of a search."""
    return CentreOn(spot) if spot.at is None else Move(spot)
