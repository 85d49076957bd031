"""Whether a sentence compares places, asks about one, or does neither.

The same words can do either: 有厕所吗 is a question of the place in hand, and 有厕所的 a search.
In each list of rules, the first that applies decides.
"""

from bot.dialogue.acts import Reference
from bot.dialogue.turn import Turn
from bot.language.meanings import Command
from bot.language.reading import Reading
from bot.language.tokens import Form
from bot.query.slots import CAR_FACTS, CHARGE_SLOTS

Places = tuple[Reference, ...]
_NO_FILTERS = {"sort", "price_level", "travel_mode"}


def wishes_in(reading: Reading) -> set[str]:
    return reading.stated.given().keys() - {"kind", *CAR_FACTS, *CHARGE_SLOTS}


def is_of_other_kind(turn: Turn, reading: Reading) -> bool:
    return reading.stated.kind not in (None, turn.query.kind)


def _is_graded(reading: Reading) -> bool:
    return any((reading.step, reading.has(Form.GRADED), "sort" in reading.stated.given()))


def _asks_of_several(reading: Reading) -> bool:
    """这两家都开着吗 does, and 这几家里有带包间的吗 is a search."""
    if reading.has(Form.WHICH):
        return True
    return reading.is_a_question and not reading.has(Form.ONES, Form.FIND)


def _which_compares(reading: Reading) -> bool:
    filters = wishes_in(reading) - _NO_FILTERS
    if not (filters or reading.when):
        return not reading.has(Form.FIND)  # 哪个便宜
    if reading.asks:
        return True  # which is open latest
    if filters and "sort" in reading.stated.given():
        return False  # "which is the nearest that is open" is the top of a new list
    if filters == {"free_only"} and not reading.has(Form.FIND, Form.ONES):
        return True  # 哪个有空位 is answered with each one's count
    return _is_graded(reading)  # 哪家开得晚, but not 哪家有包间


def _ranks_again(turn: Turn, reading: Reading) -> bool:
    """After 哪个最便宜: 最近的呢."""
    asked = turn.session.asked
    if asked is None or not asked.question.ranks:
        return False
    return _is_graded(reading) and reading.has(Form.FOLLOW_UP, Form.QUESTION)


def compares(turn: Turn, reading: Reading, places: Places) -> bool:
    if len(places) > 1:
        return True
    starts_a_search = is_of_other_kind(turn, reading) or reading.has(Form.NEW_QUESTION)
    if starts_a_search or not turn.session.shown:
        return False
    if reading.command is Command.COMPARE:
        return True
    if places:
        return reading.has(Form.THAN)  # 比第二家便宜吗
    if reading.has(Form.SEVERAL):
        return _asks_of_several(reading)
    if reading.has(Form.WHICH):
        return _which_compares(reading)
    return _ranks_again(turn, reading)


def _asks_of_its_surroundings(reading: Reading) -> bool:
    """那边停车收费吗 has the words of a new question, and is none."""
    return bool(reading.asks) and reading.has(Form.BESIDE, Form.REFERENT)


def _is_only_a_topic(reading: Reading) -> bool:
    return bool(reading.asks) and not (reading.unparsed or wishes_in(reading))


def _with_a_referent(reading: Reading) -> bool:
    if reading.is_a_question:
        return True
    if any((reading.has(Form.FIND, Form.WANT), reading.declined, reading.step)):
        return False  # make it cheaper
    return reading.has(Form.THERE) or not wishes_in(reading)


def _asks_for_a_feature_beside(reading: Reading) -> bool:
    """门口好停车吗, 那边还有位子吗."""
    stated = reading.stated.given().keys()
    is_only_a_feature = bool(stated) and stated <= {"features", "free_only", "open_now"}
    return is_only_a_feature and reading.has(Form.BESIDE) and reading.is_a_question


def _is_worded_as_a_search(turn: Turn, reading: Reading) -> bool:
    seeks = reading.has(Form.ONES, Form.WHICH, Form.NEW_QUESTION, Form.FIND)
    changes_kind = is_of_other_kind(turn, reading) and not reading.has(Form.YES_OR_NO)
    return any((seeks, reading.stated.wants, reading.step, changes_kind))


def _is_the_last_question_for_now(turn: Turn, reading: Reading) -> bool:
    """现在呢."""
    says_only_now = reading.has(Form.NOW) and not reading.changes_the_search
    return says_only_now and reading.has(Form.FOLLOW_UP) and turn.session.asked is not None


def _moves_the_time_of_the_search(turn: Turn, reading: Reading) -> bool:
    """After "open at 7 tomorrow": "and at noon?"."""
    return all((reading.when, reading.has(Form.FOLLOW_UP), turn.query.open_at, turn.session.chosen is None))


def has_one_in_hand(turn: Turn) -> bool:
    """A place that an empty list only names is not in hand until it has been asked about."""
    session = turn.session
    if session.chosen and (session.shown or session.asked):
        return True
    return len(session.shown) == 1


def _is_only_unread(reading: Reading) -> bool:
    """Its words may still be cues, as a bare "kw" is."""
    return bool(reading.unparsed) and not any(
        (reading.changes_the_search, reading.declined, reading.stated.kind)
    )


def is_of_a_place(turn: Turn, reading: Reading, places: Places) -> bool:
    if places:
        return True
    if None in reading.stated.without("near").given().values():
        return False  # 有没有空位无所谓
    if reading.fresh and not _asks_of_its_surroundings(reading):
        return False
    if not (turn.session.shown or turn.session.chosen):
        return _is_only_a_topic(reading)
    if reading.has(Form.REFERENT) and not reading.has(Form.NEW_QUESTION):
        return _with_a_referent(reading)
    if reading.asks:
        return not (reading.has(Form.FIND, Form.ONES) and wishes_in(reading))  # 找个便宜的，电话多少
    if _asks_for_a_feature_beside(reading):
        return not reading.has(Form.ONES)
    if _is_worded_as_a_search(turn, reading):
        return False
    if _is_the_last_question_for_now(turn, reading):
        return True
    if _moves_the_time_of_the_search(turn, reading):
        return False
    return _is_only_unread(reading) or (reading.is_a_question and has_one_in_hand(turn))
