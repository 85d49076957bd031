"""A voice note's words: what the recogniser is told to expect, and the text that is made of its answer."""

import asyncio

from bot.dialogue.turn import Turn
from bot.language.corrections import WhichPart, corrected
from bot.language.corrections.figures import figures_in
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
    return guide_for(
        turn.language, await _names_on_the_page(turn), may_correct=turn.session.spoken is not None
    )


def _writes_traditional(turn: Turn) -> bool:
    """Speech has no script, so the recogniser's must not change the one that a person is answered in."""
    language = language_of_tag(turn.event.language_code) if turn.language == "en" else turn.language
    return language == "zh-Hant"


def as_written(turn: Turn, text: str) -> str:
    """Never a /command."""
    return in_script(one_line(text, _LONGEST_SHOWN), traditional=_writes_traditional(turn)).lstrip("/ ")


def _corrects_a_figure(last: str, wording: str) -> bool:
    """A word that corrects may itself be misheard, so that sort is still mended."""
    try:
        return bool(figures_in(wording)) and corrected(last, wording) is not None
    except WhichPart:
        return True


async def text_of(turn: Turn, wordings: tuple[str, ...]) -> str:
    if turn.session.spoken and _corrects_a_figure(turn.session.spoken.text, wordings[0]):
        # Its words are in none of the parser's lists, and need no mending.
        return as_written(turn, wordings[0])
    context = Context(follows_a_list=bool(turn.session.shown), is_of_charging=turn.query.kind == "charger")
    page, nearby = await _names_on_the_page(turn), await _names_nearby(turn)
    # A long note is parsed many times over, which typed messages must not wait for.
    return as_written(turn, await asyncio.to_thread(mended, wordings, context, page, nearby))
