"""A voice note's words: what the recogniser is told to expect, and the text that is made of its answer."""

from bot.dialogue.turn import Turn
from bot.language.homophones import mended
from bot.language.parser import Context
from bot.language.script import language_of_tag
from bot.language.speech import guide_for
from bot.query.kinds import KINDS
from data.speech.messages import Guide
from data.text import in_script, one_line
from tools.locate import names_around
from tools.searching import AMAP_SOURCE, look_up

_LONGEST_SHOWN = 800  # characters, which nobody says in half a minute


async def _names_on_the_page(turn: Turn) -> list[str]:
    keys = [key for key in (turn.session.chosen, *turn.session.shown) if key and key[0] != AMAP_SOURCE]
    return [hit.place.name for hit in await look_up(turn.tools, list(dict.fromkeys(keys))) if hit.place.name]


async def _names_nearby(turn: Turn) -> list[str]:
    centre = turn.query.centre or turn.session.position
    return [name for kind in KINDS if centre for name in await names_around(turn.tools, kind, centre.point)]


async def guide(turn: Turn) -> Guide:
    return guide_for(turn.language, await _names_on_the_page(turn))


def _writes_traditional(turn: Turn) -> bool:
    """Speech has no script, so the recogniser's must not change the one that a person is answered in."""
    language = language_of_tag(turn.event.language_code) if turn.language == "en" else turn.language
    return language == "zh-Hant"


def as_written(turn: Turn, text: str) -> str:
    """Never a /command."""
    return in_script(one_line(text, _LONGEST_SHOWN), traditional=_writes_traditional(turn)).lstrip("/ ")


async def text_of(turn: Turn, wordings: tuple[str, ...]) -> str:
    context = Context(follows_a_list=bool(turn.session.shown), is_of_charging=turn.query.kind == "charger")
    text = mended(wordings, context, await _names_on_the_page(turn), await _names_nearby(turn))
    return as_written(turn, text)
