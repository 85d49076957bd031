"""A reading as a change to the search."""

from bot.dialogue.acts import Refine
from bot.dialogue.notes import Remark
from bot.dialogue.turn import Turn
from bot.language.lexicon import lexicon
from bot.language.meanings import Command, Mark, Step
from bot.language.reading import Reading
from bot.language.tokens import Form
from bot.query.slots import Slots

ESTIMATES = (Command.ENOUGH, Command.DURATION)


def _slots_meant(turn: Turn, reading: Reading) -> Slots:
    """The stated slots, with the figures whose role follows from the search in force."""
    stated, query = reading.stated, turn.query
    is_for_a_charge = query.kind == "charger" and stated.kind is None and stated.party is None
    if is_for_a_charge and (reading.bill or 0) > lexicon().sizes["ABOVE_A_RATE"][0]:
        stated = stated.without("price_max").adding(budget=reading.bill)
    party = stated.party or query.party
    if reading.party_change and party:
        stated = stated.adding(party=party + reading.party_change)
    elif reading.party_change:
        turn.notes.append(Remark.PARTY_UNKNOWN)
    return stated


def as_refinement(turn: Turn, reading: Reading) -> Refine:
    stated, wants_verdict = _slots_meant(turn, reading), reading.command in ESTIMATES
    is_about_charging = wants_verdict or (reading.step is Step.FASTER and turn.query.kind is None)
    if is_about_charging and stated.kind is None:
        stated = stated.adding(kind="charger")
    is_first_position = stated.given().keys() == {"near"} and turn.session.position is None
    return Refine(
        stated,
        reading.when,
        reading.step,
        reading.circumstance,
        reading.declined,
        fresh=reading.fresh or reading.command is Command.START_OVER,
        is_here=Mark.IS_HERE in reading.marks or is_first_position,
        also=Mark.ALSO in reading.marks,
        own_car=reading.is_of_own_car and not (stated.car and reading.has(Form.WANT)),
        wants_verdict=wants_verdict,
        wants_choice=reading.command is Command.CHOOSE_CUISINE,
        regional_ccs=Mark.REGIONAL_CCS in reading.marks,
        on_the_way=reading.has(Form.ON_THE_WAY) and "to" not in stated.given(),
        bill=reading.bill,
    )
