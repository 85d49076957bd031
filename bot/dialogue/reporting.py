"""Notes on how the words of a sentence were taken."""

from bot.dialogue.charging import learn_car
from bot.dialogue.notes import NotApplied, NotSupported, Remark, Respelt, Unparsed
from bot.dialogue.turn import Turn
from bot.language.meanings import Mark
from bot.language.reading import Reading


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
    if Mark.SHARED_BILL in reading.marks:
        turn.notes.append(Remark.SHARED_BILL)


def report_without_searching(turn: Turn, reading: Reading) -> None:
    """An act that is no search still learns of the car, and says which wishes it left."""
    report(turn, reading)
    wishes = learn_car(turn, reading.stated, own_car=reading.is_of_own_car).without("kind").given()
    left = {name: value for name, value in wishes.items() if value is not None}
    if left:
        turn.notes.append(NotApplied(left))
