"""Sends each act to its handler."""

from dataclasses import replace
from typing import assert_never

from bot.dialogue import account, acts, answering, charging, mapping, place, refining, watching
from bot.dialogue.acts import Act, Simple
from bot.dialogue.centre import ask_for_location
from bot.dialogue.listing import show_list
from bot.dialogue.outcomes import CannotDo, Greeting, Listed, Outcome, Told
from bot.dialogue.turn import Turn
from bot.dialogue.understanding import understand

_NO_ANSWERS = (acts.Nothing(Told.COURTESY), acts.Nothing(Told.NOT_UNDERSTOOD))


async def _simple(turn: Turn, act: Simple) -> Outcome:
    match act:
        case Simple.SHOW_MAP:
            return await mapping.show_map(turn)
        case Simple.SHOW_OPTIONS:
            listed = await show_list(turn, turn.query)
            return replace(listed, shows_options=True) if isinstance(listed, Listed) else listed
        case Simple.START_POLL:
            return await place.start_poll(turn)
        case Simple.UNDO_REJECTIONS:
            return await show_list(turn, turn.query.changed(rejected=[], offset=0))
        case Simple.LIST_WATCHES:
            return await watching.list_watches(turn)
        case Simple.UPDATE_POSITION:
            turn.remember(turn.query)
            return ask_for_location(turn)
        case Simple.CORRECT_DATUM:
            return await refining.correct_datum(turn)
        case Simple.FORGET_CAR:
            return charging.forget_car(turn)
        case Simple.SHOW_PRIVACY:
            return await account.privacy(turn)
        case Simple.FORGET if turn.options.asks_before_forgetting:
            return Told.SURE_TO_FORGET_TYPED if turn.event.is_anonymous else Told.SURE_TO_FORGET
        case Simple.FORGET | Simple.FORGET_FOR_SURE:
            return await account.forget(turn)
        case Simple.KEEP_DATA:
            return Told.DATA_KEPT
        case Simple.NEVER_MIND:
            return refining.never_mind(turn)
        case Simple.START_OVER:
            return refining.start_over(turn)
        case _:
            assert_never(act)


async def _go_by(turn: Turn, consent: acts.Consent) -> Outcome:
    """Only while it is the question in hand: later, the same words would erase something else."""
    spoken = turn.session.spoken
    if not (spoken and spoken.would_lose and spoken.at == consent.spoken_at):
        turn.leave_no_trace = True
        return Told.BUTTON_EXPIRED
    return await answer(turn, spoken.text) if consent.is_given else Told.NOTHING_CHANGED


async def answer(turn: Turn, text: str) -> Outcome:
    act = await understand(turn, text)
    if turn.session.asked_to_forget and act in _NO_ANSWERS:  # a typed "yes" must not seem to have erased
        act = Simple.FORGET
    return await carry_out(turn, act)


async def carry_out(turn: Turn, act: Act) -> Outcome:
    """The outcome of an act. The turn is left holding the new state, and the notes."""
    match act:
        case acts.Refine():
            return await refining.refine(turn, act)
        case acts.ShowPage(offset):
            return await show_list(turn, turn.query.changed(offset=offset))
        case acts.ShowUnknown(shown):
            return await show_list(turn, turn.query.changed(unknown=shown, offset=0))
        case acts.ShowPlace(reference, query):
            return await place.show_place(turn, query or turn.query, reference)
        case acts.AskAbout():
            return await answering.answer(turn, act)
        case acts.AskOfLandmark(name, question):
            return await answering.answer_of_landmark(turn, name, question)
        case acts.AskOfShop(word, question):
            return await answering.answer_of_shop(turn, word, question)
        case acts.PickOne(among):
            return await answering.pick_one(turn, among)
        case acts.Reject(places, then):
            return await place.reject(turn, places, then)
        case acts.SearchBeside(reference, search):
            return await place.search_beside(turn, reference, search)
        case acts.UseUnits(units):
            return account.use_units(turn, units)
        case acts.EatWhileCharging(reference, meal):
            return await place.eat_while_charging(turn, reference, meal)
        case acts.Watch(reference, search):
            return await watching.watch(turn, reference, search)
        case acts.AskWait(reference, search):
            return await watching.ask_wait(turn, reference, search)
        case acts.Unwatch(key):
            return await watching.unwatch(turn, key)
        case acts.Move(spot):
            return await refining.move(turn, spot)
        case acts.CentreOn(spot):
            return await show_list(turn, turn.query.changed(centre=spot))
        case acts.DescribeCar(facts):
            return charging.describe_car(turn, facts)
        case acts.SavePlace(name):
            return account.save_place(turn, name)
        case acts.Greet(occasion):
            return Greeting(occasion)
        case acts.Say(text):
            return await carry_out(turn, await understand(turn, text))
        case acts.Consent():
            return await _go_by(turn, act)
        case acts.AskUnsupported(what, search):
            return CannotDo(what, search)
        case acts.Nothing(told):
            return told
        case Simple():
            return await _simple(turn, act)
        case _:
            assert_never(act)
