"""Whether a sentence asks about places that are already known.

The same words can do either: 有厕所吗 is a question of the place in hand, and 有厕所的 a search.
"""

from dataclasses import replace

from bot.dialogue import acts
from bot.dialogue.acts import Act, Reference
from bot.dialogue.charging import learn_car
from bot.dialogue.naming import landmark_among
from bot.dialogue.pointing import group_meant
from bot.dialogue.refinement import ESTIMATES
from bot.dialogue.reporting import report, report_wishes_left
from bot.dialogue.state import Question
from bot.dialogue.topics import as_a_ranking, question_of, topics_of
from bot.dialogue.turn import Turn
from bot.language.lexicon import lexicon
from bot.language.meanings import Command, Topic
from bot.language.parser import Context, parse
from bot.language.reading import Reading
from bot.language.tokens import Form, Tag
from bot.query.slots import CAR_FACTS, CHARGE_SLOTS, Slots
from tools.estimate import missing_fact
from tools.travel import Mode

Places = tuple[Reference, ...]
_OF_A_WAY = {Topic.REACH, Topic.DISTANCE}


def _wishes(reading: Reading) -> set[str]:
    return reading.stated.given().keys() - {"kind", *CAR_FACTS, *CHARGE_SLOTS}


def _is_of_other_kind(turn: Turn, reading: Reading) -> bool:
    return reading.stated.kind not in (None, turn.query.kind)


def _compares(turn: Turn, reading: Reading, places: Places) -> bool:
    if len(places) > 1:
        return True
    if not turn.session.shown or _is_of_other_kind(turn, reading) or reading.has(Form.NEW_QUESTION):
        return False
    if reading.command is Command.COMPARE:
        return True
    if places:
        return reading.has(Form.THAN)
    if reading.has(Form.SEVERAL):
        return reading.has(Form.WHICH) or (reading.is_a_question and not reading.has(Form.ONES, Form.FIND))
    is_graded = reading.step or reading.has(Form.GRADED) or "sort" in reading.stated.given()
    if reading.has(Form.WHICH):
        filters = _wishes(reading) - {"sort", "price_level", "travel_mode"}
        if filters and "sort" in reading.stated.given() and not reading.asks:
            return False  # "which is the nearest that is open" is the top of a new list
        is_a_filter = filters or reading.when
        return bool(is_graded or reading.asks) if is_a_filter else not reading.has(Form.FIND)
    asked = turn.session.asked
    return bool(is_graded and asked and asked.question.ranks and reading.has(Form.FOLLOW_UP, Form.QUESTION))


def _is_of_a_place(turn: Turn, reading: Reading, places: Places) -> bool:
    session = turn.session
    if places:
        return True
    if reading.fresh and not (reading.asks and reading.has(Form.BESIDE, Form.REFERENT)):
        return False
    if not (session.shown or session.chosen):
        return bool(reading.asks) and not reading.unparsed and not _wishes(reading)
    if reading.has(Form.REFERENT) and not reading.has(Form.NEW_QUESTION):
        is_a_wish = reading.has(Form.FIND, Form.WANT) or reading.declined or reading.step
        return reading.is_a_question or (not is_a_wish and (reading.has(Form.THERE) or not _wishes(reading)))
    if reading.asks:
        return not (reading.has(Form.FIND, Form.ONES) and _wishes(reading))
    if reading.has(Form.BESIDE) and reading.is_a_question and reading.stated.given().keys() == {"features"}:
        return not reading.has(Form.ONES)
    is_a_search = reading.has(Form.ONES, Form.WHICH, Form.NEW_QUESTION, Form.FIND) or reading.stated.wants
    if is_a_search or reading.step or (_is_of_other_kind(turn, reading) and not reading.has(Form.YES_OR_NO)):
        return False
    if (
        session.asked
        and reading.has(Form.NOW)
        and reading.has(Form.FOLLOW_UP)
        and not reading.changes_the_search
    ):
        return True
    if reading.when and reading.has(Form.FOLLOW_UP) and turn.query.open_at and not session.chosen:
        return False  # "and at noon?" moves the time of the search
    says_nothing_else = not (reading.changes_the_search or reading.declined or reading.stated.kind)
    has_one_in_hand = len(session.shown) == 1 or bool(session.chosen and (session.shown or session.asked))
    return (has_one_in_hand and reading.is_a_question) or (says_nothing_else and bool(reading.unparsed))


def _is_for_the_list(turn: Turn, reading: Reading, places: Places) -> bool:
    """A list shows each place's estimate, and asks for what one lacks."""
    stated = reading.stated.given()
    if stated.get("budget") or (turn.query.budget and not stated.keys() & CHARGE_SLOTS):
        return False
    is_of_cost = Topic.PRICE in reading.asks and turn.session.shown and turn.query.kind == "charger"
    if not (places or turn.session.chosen or reading.has(Form.REFERENT) or is_of_cost):
        return True
    charge = turn.charge(turn.query.changed(**{name: stated[name] for name in stated.keys() & CHARGE_SLOTS}))
    charge = charge.model_copy(
        update={name: stated[name] for name in stated.keys() & {"battery_kwh", "soc_now"}}
    )
    needs_an_amount = reading.command in ESTIMATES or charge.minutes is None
    return needs_an_amount and missing_fact(charge) is not None


def _taken(turn: Turn, reading: Reading) -> Slots:
    """Learns of the car, reports what is left, and gives what is said of the charge."""
    report(turn, reading)
    rest = learn_car(turn, reading.stated, own_car=reading.is_of_own_car)
    report_wishes_left(
        turn, replace(reading, when=None, step=None), rest.without(*CHARGE_SLOTS, "wants", "party")
    )
    return Slots(**{name: value for name, value in rest.given().items() if name in CHARGE_SLOTS})


async def _of_a_landmark(turn: Turn, reading: Reading) -> Act | None:
    asked, topics, stated = turn.session.asked, topics_of(turn, reading), reading.stated
    if not topics and asked and reading.has(Form.FOLLOW_UP) and not stated.kind:
        topics = asked.question.topics
    if not topics or not _OF_A_WAY.issuperset(topics) or (reading.has(Form.FIND) and not reading.asks):
        return None
    name = stated.to or stated.near or await landmark_among(turn, reading)
    if name is None and Topic.REACH in topics and not turn.session.chosen:
        name = turn.query.to
    if name is None or (reading.fresh and not reading.asks):
        return None
    used = reading.having_used(name)
    _taken(turn, replace(used, stated=used.stated.without("to", "near")))
    return acts.AskOfLandmark(name, Question(topics=topics))


def _asked_again(turn: Turn, reading: Reading) -> Act | None:
    """A range or a charge that is said just after "can I reach it?" is for that question."""
    asked, stated = turn.session.asked, reading.stated.given().keys() - {"kind"}
    if asked is None or Topic.REACH not in asked.question.topics or not stated or not stated <= CAR_FACTS:
        return None
    if reading.has(Form.FIND, Form.NEW_QUESTION) or reading.picks or reading.candidates:
        return None
    _taken(turn, reading)
    if asked.landmark:
        return acts.AskOfLandmark(asked.landmark, asked.question)
    return acts.AskAbout(tuple(asked.places), asked.question)


def _comparison(turn: Turn, reading: Reading, places: Places) -> Act:
    among = (None, *places) if len(places) == 1 else places or group_meant(turn, reading)
    question, charge = question_of(turn, reading), _taken(turn, reading)
    wants_the_best = reading.has(Form.WHICH) or reading.command is Command.PICK_ONE
    is_plain_choice = reading.command is Command.PICK_ONE or not (reading.unparsed or reading.command)
    if question is None and wants_the_best and is_plain_choice:
        return acts.PickOne(among)
    if question and (
        reading.has(Form.WHICH, Form.GRADED, Form.THAN) or not (places or reading.has(Form.SEVERAL))
    ):
        question = as_a_ranking(question)
    return acts.AskAbout(among, question or Question(), charge)


def _shop_named(reading: Reading) -> str | None:
    """麦当劳几点关门 is not about the place in hand. 它的烤鸭多少钱 is."""
    names = [word for word in reading.stated.wants or () if Tag.DISH not in lexicon().tags(word)]
    return names[0] if names and not reading.has(Form.REFERENT) else None


def _question_of_one(turn: Turn, reading: Reading, places: Places, mode: Mode | None) -> Act | None:
    question, asked = question_of(turn, reading), turn.session.asked
    if question is None or (reading.unsupported and not reading.asks):
        return None
    if question.topics == (Topic.CHARGE,) and _is_for_the_list(turn, reading, places):
        return None
    if (
        asked
        and not (places or reading.asks or reading.has(Form.REFERENT))
        and (reading.when or reading.has(Form.NOW))
    ):
        places = tuple(asked.places)  # only the time is new
    question = question.model_copy(update={"mode": mode})
    name = None if places else _shop_named(reading)
    if name:
        _taken(turn, reading)
        return acts.AskOfShop(name, question)
    return acts.AskAbout(places or (None,), question, _taken(turn, reading))


async def enquiry(turn: Turn, text: str, context: Context, reading: Reading, places: Places) -> Act | None:
    """None where the sentence is no question about places."""
    if act := _asked_again(turn, reading) or (None if places else await _of_a_landmark(turn, reading)):
        return act
    compares = _compares(turn, reading, places)
    if not (compares or _is_of_a_place(turn, reading, places)):
        return None
    is_plain = reading.asks and not (compares or reading.unparsed or _wishes(reading))
    as_asked = reading if is_plain else parse(text, context._replace(is_enquiry=True))
    if compares and (places or as_asked.asks or not as_asked.unparsed):
        return _comparison(turn, as_asked, places)
    is_a_guess = as_asked.unparsed and not (places or reading.is_a_question or reading.has(Form.REFERENT))
    return (
        None
        if compares or is_a_guess
        else _question_of_one(turn, as_asked, places, reading.stated.travel_mode)
    )
