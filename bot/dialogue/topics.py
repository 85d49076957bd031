"""What a question asks for, where the words alone leave that open."""

from bot.dialogue.ranking import RANKABLE
from bot.dialogue.refinement import ESTIMATES
from bot.dialogue.state import Question
from bot.dialogue.turn import Turn
from bot.language.meanings import Command, Mark, Topic
from bot.language.reading import Reading
from bot.language.times import When
from bot.language.tokens import Form
from bot.query.slots import CAR_FACTS, CHARGE_SLOTS

# A narrower topic takes in the wider ones that its words also raise: 停车多少钱 asks for no price a kWh.
_COVERS = {
    Topic.PARKING: {Topic.PRICE, Topic.HOURS},
    Topic.CHEAP_RATE: {Topic.PRICE, Topic.HOURS, Topic.VACANCY},
    Topic.SERVICE_FEE: {Topic.PRICE},
    Topic.CHARGE: {Topic.PRICE, Topic.POWER},
    Topic.REACH: {Topic.DISTANCE, Topic.CHARGE},
    Topic.VACANCY: {Topic.STALLS},
    Topic.WEBSITE: {Topic.CUISINE},
    Topic.FEATURE: {Topic.CUISINE},
    Topic.FIT: {Topic.PLUGS, Topic.STALLS},
}
# What a topic becomes when only a new time is said: 明天呢.
_AT_ANOTHER_TIME = {
    Topic.HOURS: Topic.HOURS,
    Topic.PRICE: Topic.PRICE,
    Topic.SERVICE_FEE: Topic.SERVICE_FEE,
    Topic.CHEAP_RATE: Topic.PRICE,
    Topic.CHARGE: Topic.CHARGE,
}
_NOW = When(days=0)
_LOWER_IS_BETTER = {Topic.PRICE, Topic.SERVICE_FEE, Topic.DISTANCE}


def _implied(turn: Turn, reading: Reading) -> Topic | None:
    """够不够 and 要多久 may be of the way there, of the hours, or of a charge."""
    stated = reading.stated.given().keys()
    if stated & CHARGE_SLOTS:
        return Topic.CHARGE
    if "range_km" in stated:
        return Topic.REACH if reading.is_a_question and not reading.asks else None
    if Topic.PRICE in reading.asks and reading.has(Form.SPEND) and turn.charge(turn.query).asks_something:
        return Topic.CHARGE
    if reading.command not in ESTIMATES:
        return None
    if turn.charge(turn.query).asks_something and Topic.DISTANCE not in reading.asks:
        return Topic.CHARGE
    if reading.command is Command.DURATION:
        return Topic.CHARGE if reading.stated.kind == "charger" else Topic.DISTANCE
    if reading.when or turn.query.kind == "restaurant":
        return Topic.HOURS
    return Topic.REACH if turn.session.range or "soc_now" in stated else Topic.CHARGE


def topics_of(turn: Turn, reading: Reading) -> tuple[Topic, ...]:
    topics = [*reading.asks, *filter(None, [_implied(turn, reading)])]
    is_of_a_car = turn.session.range or turn.session.soc or reading.stated.given().keys() & CAR_FACTS
    if turn.query.kind == "restaurant" and not is_of_a_car:
        topics = [Topic.DISTANCE if topic is Topic.REACH else topic for topic in topics]
    covered = {wider for topic in topics for wider in _COVERS.get(topic, ())}
    return tuple(dict.fromkeys(topic for topic in topics if topic not in covered))


def _is_opposite(reading: Reading, topics: tuple[Topic, ...]) -> bool:
    worse = Mark.LOWER if _LOWER_IS_BETTER.isdisjoint(topics) else Mark.HIGHER
    return Mark.OPPOSITE in reading.marks or worse in reading.marks


def _time_asked(reading: Reading, last: Question | None) -> When | None:
    """An hour with no day is on the day last asked of, unless another place is named."""
    if reading.when:
        return reading.when.following(last.when if last and not reading.picks else None)
    if reading.has(Form.NOW):
        return _NOW
    return last.when if last and reading.has(Form.THEN) else None


def _leaning_on(last: Question, reading: Reading) -> Question | None:
    is_of_now = reading.has(Form.NOW) and reading.has(Form.FOLLOW_UP) and not reading.picks
    if reading.when or is_of_now:
        timed = tuple(dict.fromkeys(_AT_ANOTHER_TIME[one] for one in last.topics if one in _AT_ANOTHER_TIME))
        anew = {
            "topics": timed,
            "when": _time_asked(reading, last),
            "of_weekend": Mark.WEEKEND in reading.marks,
            "of_week": False,
        }
        return last.model_copy(update=anew) if timed else None
    return last if last.topics and _asks_the_same(last, reading) else None


def _asks_the_same(last: Question, reading: Reading) -> bool:
    """Of another place. 第二家可以吗 does so only after a question that a yes answers."""
    if not reading.picks or reading.unparsed or reading.changes_the_search:
        return False
    if reading.has(Form.FOLLOW_UP, Form.TOO):
        return True
    is_yes_or_no = reading.has(Form.YES_OR_NO, Form.WHETHER)
    return bool(last.features) if is_yes_or_no else reading.has(Form.QUESTION)


def question_of(turn: Turn, reading: Reading) -> Question | None:
    """What is asked outright, or else what was asked last: 那第二家呢, 明天呢."""
    topics, asked = topics_of(turn, reading), turn.session.asked
    if not topics and asked and (again := _leaning_on(asked.question, reading)):
        return again
    last = asked.question if asked else None
    if last and Topic.CHEAP_RATE in last.topics and topics == (Topic.PRICE,) and reading.has(Form.THEN):
        return last
    if not topics and reading.when:
        topics = (Topic.HOURS,)
    if not topics:
        return None
    return Question(
        topics=topics,
        features=reading.asked_features,
        when=_time_asked(reading, last),
        opposite=_is_opposite(reading, topics),
        of_closing=Mark.CLOSING in reading.marks,
        of_weekend=Mark.WEEKEND in reading.marks,
        of_week=Mark.WHOLE_WEEK in reading.marks,
        of_cost=Topic.CHARGE in topics and Topic.PRICE in reading.asks,
        party=reading.stated.party or turn.query.party,
    )


def as_a_ranking(question: Question) -> Question:
    """By the one topic, if it has any by which places can be ranked."""
    by = [topic for topic in RANKABLE if topic in question.topics]
    return question.model_copy(update={"topics": tuple(by[:1]), "ranks": True}) if by else question
