"""Which places a sentence points at: by name, by number or by description."""

from bot.dialogue.acts import Reference
from bot.dialogue.answering import moment_of
from bot.dialogue.ranking import ranked
from bot.dialogue.searching import items_for, key_of
from bot.dialogue.state import Question
from bot.dialogue.turn import Turn
from bot.language.meanings import Command, Extreme, Meaning, Needs, Pick, Sets, Topic
from bot.language.mentions import KnownPlace, mentions_in
from bot.language.reading import Reading
from bot.language.scanner import Mention
from bot.language.tokens import Form
from bot.query.kinds import KINDS
from data.features import features_of
from data.model import Key, unpack_plugs
from data.store.search import Hit
from tools.locate import places_around, stored_places, town_named
from tools.searching import AMAP_SOURCE, look_up

_NEAREST_KNOWN = 40  # of each kind
_MOST_LOOKED_UP = 2  # names, each of which costs a look through the places around
_DESCRIBED = {
    Extreme.CHEAPEST: Question(topics=(Topic.PRICE,)),
    Extreme.DEAREST: Question(topics=(Topic.PRICE,), opposite=True),
    Extreme.NEAREST: Question(topics=(Topic.DISTANCE,)),
    Extreme.FARTHEST: Question(topics=(Topic.DISTANCE,), opposite=True),
    Extreme.BEST_RATED: Question(topics=(Topic.RATING,)),
    Extreme.FASTEST: Question(topics=(Topic.POWER,)),
}


def asks_of_a_feature(reading: Reading) -> bool:
    """寿司店能刷卡吗; but 有能刷卡的寿司吗 is a search."""
    is_yes_or_no = reading.has(Form.WHETHER, Form.YES_OR_NO)
    return (
        bool(reading.stated.features)
        and is_yes_or_no
        and not reading.has(Form.ONES, Form.NEW_QUESTION, Form.FIND)
    )


def _names_its_topic(turn: Turn, reading: Reading) -> bool:
    """Or takes that of the last question, as 火锅呢 does."""
    if turn.session.asked and reading.has(Form.FOLLOW_UP):
        return True
    is_a_comparison = reading.has(Form.WHICH) or reading.command is Command.COMPARE
    return any((reading.asks, is_a_comparison, reading.has(Form.HOW_MUCH_CHARGE), asks_of_a_feature(reading)))


def _has_a_name(reading: Reading) -> bool:
    """Or words that may be one."""
    stated = reading.stated
    return any((stated.wants, stated.exclude, stated.near, stated.to, reading.unparsed, reading.respelt))


def _may_name_a_place(turn: Turn, reading: Reading) -> bool:
    """A whole new search is not about one, and nor is a sentence with no name in it."""
    stated = reading.stated
    if _names_its_topic(turn, reading) or (reading.command is Command.GO and stated.near):
        return True
    if stated.to and not (stated.kind or reading.has(Form.ON_THE_WAY)):
        return bool(turn.session.shown)  # 我要去石桥巷 may choose one from the page
    if stated.to or (reading.fresh and not (reading.unparsed or reading.has(Form.BESIDE))):
        return bool(stated.near) and reading.is_a_question
    if not (_has_a_name(reading) or reading.has(Form.REFERENT, Form.SINGLED_OUT)):
        return False
    return bool(turn.session.shown) or reading.is_a_question


def _may_be_off_the_page(reading: Reading) -> bool:
    """A name alone is a word to search for, and a destination is looked up as one."""
    if reading.stated.to and not reading.asks:
        return False
    says_more = reading.forms or reading.asks or reading.command
    return bool(reading.unparsed or (_has_a_name(reading) and says_more))


def _as_shown(hit: Hit, now: float) -> KnownPlace:
    place = hit.place
    traits: set[Meaning] = {Needs(name, True) for name, present in features_of(place, now).items() if present}
    currents = {group.dc for group in unpack_plugs(place.plugs)}
    if currents in ({True}, {False}):
        traits.add(Sets("charger_type", "fast" if True in currents else "slow"))
    sort = place.category or place.operator or ""
    return KnownPlace((hit.source, place.id), place.name or "", sort, True, frozenset(traits))


async def _on_the_page(turn: Turn) -> list[KnownPlace]:
    session = turn.session
    keys = [key for key in (*session.shown, session.chosen) if key and key[0] != AMAP_SOURCE]
    return [_as_shown(hit, turn.now) for hit in await look_up(turn.tools, list(dict.fromkeys(keys)))]


async def _off_the_page(turn: Turn, reading: Reading) -> list[KnownPlace]:
    centre = turn.query.centre or turn.session.position
    near, places = centre.point if centre else None, []
    may_describe = reading.is_a_question or _names_its_topic(turn, reading)  # 火锅那家好停车吗
    for kind in sorted(KINDS, key=lambda kind: kind != turn.query.kind):
        around = await places_around(turn.tools, kind, near, _NEAREST_KNOWN) if near else []
        places += [KnownPlace(key, name, sort if may_describe else "", False) for key, name, sort in around]
    names = [*(reading.stated.wants or ()), *(one.name for one in reading.candidates if not one.is_ordinary)]
    may_be_far = reading.is_a_question or reading.command is Command.GO
    for name in names[:_MOST_LOOKED_UP] if may_be_far else ():
        found = sorted(await stored_places(turn.tools, name, near), key=lambda one: one.meter or 0)
        shops = [one for one in found if one.place.kind != "landmark"]
        places += [KnownPlace((one.source, one.place.id), one.place.name or "", "", False) for one in shops]
    return places


async def _moves_to_another_town(turn: Turn, reading: Reading) -> bool:
    """After "chargers in Tacoma", "what about Kent" is no station of that name."""
    centre = turn.query.centre
    if not (centre and centre.span_m and reading.bare_name) or reading.asks or reading.command:
        return False
    return bool(await town_named(turn.tools, reading.bare_name.name, centre.point))


async def mentions(turn: Turn, text: str, reading: Reading) -> tuple[Mention, ...]:
    """`reading` is of the words alone."""
    if not _may_name_a_place(turn, reading) or await _moves_to_another_town(turn, reading):
        return ()
    places = await _on_the_page(turn)
    if _may_be_off_the_page(reading):
        places += await _off_the_page(turn, reading)
    return mentions_in(text, places, is_a_question=_names_its_topic(turn, reading))


def group_meant(turn: Turn, reading: Reading) -> tuple[Key, ...]:
    """这两家 are those last compared, and so are those of a bare 哪个近; 这几家 are the page."""
    return tuple(turn.session.shown) if reading.has(Form.WHOLE_PAGE) else _last_compared(turn)


def _last_compared(turn: Turn) -> tuple[Key, ...]:
    asked = turn.session.asked
    return tuple(asked.places if asked and len(asked.places) > 1 else turn.session.shown)


async def _described(turn: Turn, extreme: Extreme) -> Key | None:
    among = _last_compared(turn)
    if extreme is Extreme.OTHER:
        others = [key for key in among if key != (turn.session.chosen or among[0])]
        return others[0] if others else None
    items, question = await items_for(turn, turn.query, among), _DESCRIBED[extreme]
    if not items:
        return None
    in_order, best = ranked(items, question, moment_of(turn, question, items[0].time_zone))
    return key_of(in_order[0]) if best else None


async def references(turn: Turn, picks: tuple[Pick, ...]) -> tuple[Reference, ...] | None:
    """None where a description fits no place."""
    found = [await _described(turn, pick) if isinstance(pick, Extreme) else pick for pick in picks]
    return None if None in found else tuple(found)
