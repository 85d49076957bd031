"""The words that go with voice notes: the recogniser's guide, and a yes or a no."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from bot.language.script import Language
from data.speech.messages import Guide
from data.text import is_han, one_line, run_together, spellings

_LONGEST_NAME = 24
_LONGEST_ANSWER = 28
_MOST_LETTERS_OF_NAMES = {"zh": 40, "en": 120}


@cache
def speech_tables() -> dict[str, Any]:
    return tomllib.loads(files("bot.language").joinpath("speech.toml").read_text("utf-8"))


def _fitting(names: Iterable[str], room: int) -> list[str]:
    kept = []
    for name in dict.fromkeys(one_line(name.partition("(")[0], _LONGEST_NAME) for name in names):
        if name and len(name) <= room:
            kept.append(name)
            room -= len(name)
    return kept


def guide_for(language: Language, names: list[str], *, may_correct: bool = False) -> Guide:
    """A name in the other script would draw the recogniser into that language."""
    ours = speech_tables()["guide"]
    if may_correct:
        ours = {code: words + speech_tables()["guide_to_corrections"][code] for code, words in ours.items()}
    chinese = _fitting((name for name in names if any(map(is_han, name))), _MOST_LETTERS_OF_NAMES["zh"])
    latin = _fitting((name for name in names if not any(map(is_han, name))), _MOST_LETTERS_OF_NAMES["en"])
    return Guide(
        prompts={
            "zh": ours["zh"] + "".join(f"{name}," for name in chinese),
            "en": ours["en"] + "".join(f" {name}." for name in latin),
        },
        usual="en" if language == "en" else "zh",
    )


@cache
def _answer(which: str) -> re.Pattern[str]:
    """One of its words, among any more of them and any that only go with them: 对对，确认; "yes please"."""
    table = speech_tables()["answers"]
    own, either = ("|".join(map(run_together, spellings(table[name]))) for name in (which, "with_either"))
    return re.compile(f"(?:{either})*(?:{own})(?:{own}|{either})*")


def _is_only(which: str, text: str) -> bool:
    return len(text) <= _LONGEST_ANSWER and bool(_answer(which).fullmatch(run_together(text)))


def is_yes(text: str) -> bool:
    return _is_only("yes", text)


def is_no(text: str) -> bool:
    return _is_only("no", text)
