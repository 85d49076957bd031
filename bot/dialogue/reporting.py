"""Notes on how the words of a sentence were taken."""

from bot.dialogue.charging import learn_car
from bot.dialogue.notes import NotSupported, Remark, Respelt, SearchLeftAlone, Unparsed
from bot.dialogue.turn import Turn
from bot.language.meanings import Mark
from bot.language.reading import Reading
from bot.query.slots import Slots


def report(turn: Turn, reading: Reading) -> None:
    """Every word that was taken for another, or not taken at all."""
    turn.notes += [Respelt(typed, taken) for typed, taken in reading.respelt]
    turn.unparsed += reading.unparsed
    if reading.unparsed:
        turn.notes.append(Unparsed(reading.unparsed))
    if reading.unsupported:
        turn.notes.append(NotSupported(reading.unsupported))
    if Mark.FREE_AS_VACANT in reading.marks:
        turn.notes.append(Remark.FREE_AS_VACANT)


def report_wishes_left(turn: Turn, reading: Reading, wishes: Slots) -> None:
    left = {name: value for name, value in wishes.without("kind").given().items() if value is not None}
    has_time = reading.when is not None and not reading.asks  # a question's time is part of the question
    has_step = reading.step is not None or reading.circumstance is not None or bool(reading.party_change)
    if reading.bill:
        left.setdefault("price_max", reading.bill)
    if left or has_time or has_step:
        turn.notes.append(SearchLeftAlone(left, has_time, has_step))


def report_without_searching(turn: Turn, reading: Reading) -> None:
    """An act that is no search still learns of the car, and says which wishes it left."""
    report(turn, reading)
    report_wishes_left(turn, reading, learn_car(turn, reading.stated, own_car=reading.is_of_own_car))
