"""Commands into acts, whether typed with a slash or said in words."""

from bot.dialogue import acts
from bot.dialogue.acts import Act, Nothing, Simple
from bot.dialogue.outcomes import Told
from bot.dialogue.reporting import report, report_wishes_left
from bot.dialogue.state import Question
from bot.dialogue.turn import Turn
from bot.language.lexicon import lexicon
from bot.language.meanings import Command, Topic
from bot.language.parser import parse_as_own_car
from bot.language.quantities import METRES
from bot.language.reading import Reading
from bot.query.kinds import PAGE_SIZE
from bot.query.slots import CAR_FACTS
from data.text import fold
from tools.travel import METRES_IN_A_MILE

COMMANDS = (
    "start",
    "help",
    "car",
    "units",
    "watches",
    "home",
    "work",
    "privacy",
    "forget",
)  # those in the menu
_BY_NAME: dict[str, Act] = {
    "start": acts.Greet("start"),
    "help": acts.Greet("help"),
    "map": Simple.SHOW_MAP,
    "poll": Simple.START_POLL,
    "watches": Simple.LIST_WATCHES,
    "home": acts.SavePlace("home"),
    "work": acts.SavePlace("work"),
    "privacy": Simple.SHOW_PRIVACY,
    "forget": Simple.FORGET,
}


def is_command(name: str) -> bool:
    return name in ("car", "units") or name in _BY_NAME


def _car(turn: Turn, description: str) -> Act:
    reading = parse_as_own_car(description)
    if description and reading.stated.given().keys().isdisjoint({"plug", *CAR_FACTS}):
        turn.unparsed.append(description)
        return Nothing(Told.CAR_NOT_UNDERSTOOD)
    report(turn, reading)
    report_wishes_left(turn, reading, reading.stated.without("plug", *CAR_FACTS))
    return acts.DescribeCar(reading.stated)


def _units(turn: Turn, named: str) -> Act:
    """With no word it switches to the other."""
    unit = lexicon().units.get(fold(named).strip())
    if named and (unit is None or unit.name != METRES):
        turn.unparsed.append(named)
        return Nothing(Told.NOT_UNDERSTOOD)
    in_miles = unit.size == METRES_IN_A_MILE if unit else not turn.miles
    return acts.UseUnits("miles" if in_miles else "km")


def slash_command(turn: Turn, text: str) -> Act:
    name, *rest = text.removeprefix("/").split(maxsplit=1) or [""]
    if name.lower() == "car":
        return _car(turn, "".join(rest))
    if name.lower() == "units":
        return _units(turn, "".join(rest))
    if name.lower() == "forget" and "".join(rest).lower() in ("yes", "confirm"):
        return Simple.FORGET_FOR_SURE
    return _BY_NAME.get(name.lower(), Nothing(Told.UNKNOWN_COMMAND))


def _page_at(turn: Turn, offset: int) -> Act:
    return acts.ShowPage(max(0, offset)) if turn.query.kind else Nothing(Told.NO_LIST_YET)


def _whatever_else_is_said(command: Command) -> Act | None:
    match command:
        case Command.UNWATCH:
            return acts.Unwatch(None)
        case Command.WATCHES:
            return Simple.LIST_WATCHES
        case Command.CORRECT_DATUM:
            return Simple.CORRECT_DATUM
        case Command.SAVE_HOME:
            return acts.SavePlace("home")
        case Command.SAVE_WORK:
            return acts.SavePlace("work")
        case Command.USE_MILES:
            return acts.UseUnits("miles")
        case Command.USE_KILOMETRES:
            return acts.UseUnits("km")
        case Command.RESTORE:
            return Simple.UNDO_REJECTIONS
        case Command.POLL:
            return Simple.START_POLL
    return None


def _when_said_alone(turn: Turn, command: Command, reading: Reading) -> Act | None:
    query, kind = turn.query, reading.stated.kind
    match command:
        case Command.GO:
            return acts.ShowPlace(None)
        case Command.DURATION if query.kind == "restaurant" and kind is None:  # of the way to a meal
            return acts.AskAbout((None,), Question(topics=(Topic.DISTANCE,)))
        case Command.PICK_ONE | Command.COMPARE | Command.REJECT if kind is None:
            return Nothing(Told.NO_LIST_YET)
        case Command.MORE | Command.ANOTHER if kind in (None, query.kind):
            return _page_at(turn, query.offset + PAGE_SIZE)
        case Command.PREVIOUS:
            return _page_at(turn, query.offset - PAGE_SIZE)
        case Command.BACK:
            return _page_at(turn, query.offset)
        case Command.MAP:
            return Simple.SHOW_MAP
        case Command.HELP:
            return acts.Greet("help")
        case Command.NEVER_MIND if kind is None and not reading.picks and not reading.asks:
            return Simple.NEVER_MIND
        case Command.START_OVER if kind is None:
            return Simple.START_OVER
    return None


def spoken_command(turn: Turn, reading: Reading) -> Act | None:
    """None where there is none, or it only goes with a search, as in "take me to a pizzeria"."""
    if reading.command is None:
        return None
    if act := _whatever_else_is_said(reading.command):
        return act
    return None if reading.changes_the_search else _when_said_alone(turn, reading.command, reading)
