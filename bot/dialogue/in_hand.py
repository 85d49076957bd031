"""Which place a reference comes to, among those last shown."""

from collections.abc import Sequence

from bot.dialogue.acts import Reference
from bot.dialogue.outcomes import NoSuchNumber, Told
from bot.dialogue.turn import Turn
from data.model import Key


def key_meant(turn: Turn, place: Reference) -> Key | NoSuchNumber | None:
    """None where no place is named, and none was chosen before."""
    shown = turn.session.shown
    if not isinstance(place, int):
        return place or turn.session.chosen
    if place == 1 and not shown and turn.session.chosen:
        return turn.session.chosen  # the first that an empty list named
    if not 1 <= abs(place) <= len(shown):
        return NoSuchNumber(len(shown))
    return shown[place - 1 if place > 0 else place]


def in_hand(turn: Turn) -> Key | None:
    """The place last spoken of, or else the first. Among meals, the station that waits is not meant."""
    session = turn.session
    is_the_station = turn.query.eat_within and session.chosen not in session.shown and session.asked is None
    chosen = None if is_the_station else session.chosen
    return chosen or next(iter(session.shown), None)


def keys_meant(turn: Turn, places: Sequence[Reference]) -> list[Key] | NoSuchNumber | Told:
    keys = []
    for place in places:
        key = in_hand(turn) if place is None else key_meant(turn, place)
        if key is None or key == NoSuchNumber(0):
            return Told.NO_LIST_YET
        if isinstance(key, NoSuchNumber):
            return key
        keys.append(key)
    return list(dict.fromkeys(keys)) or Told.NO_LIST_YET
