"""The words that go with voice notes: the recogniser's guide, and a yes or a no."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from bot.language.script import Language
from data.speech.messages import Guide
from data.text import is_han, one_line, run_together, spellings, words

_LONGEST_NAME = 24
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


def guide_for(language: Language, names: list[str]) -> Guide:
    """A name in the other script would draw the recogniser into that language."""
    ours = speech_tables()["guide"]
    chinese = _fitting((name for name in names if any(map(is_han, name))), _MOST_LETTERS_OF_NAMES["zh"])
    latin = _fitting((name for name in names if not any(map(is_han, name))), _MOST_LETTERS_OF_NAMES["en"])
    return Guide(
        prompts={
            "zh": ours["zh"] + "".join(f"{name}。" for name in chinese),
            "en": ours["en"] + "".join(f" {name}." for name in latin),
        },
        usual="en" if language == "en" else "zh",
    )


def _is_only(answer: str, text: str) -> bool:
    """Whether it is made of the words for that answer, as 对对，确认 and "yes please" are."""
    listed = {run_together(word) for word in spellings(speech_tables()["answers"][answer])}
    said, ends = run_together(text), {0}
    for start in range(len(said)):
        if start in ends:
            ends.update(start + len(word) for word in listed if said.startswith(word, start))
    return bool(words(text)) and len(said) in ends


def is_yes(text: str) -> bool:
    return _is_only("yes", text)


def is_no(text: str) -> bool:
    return _is_only("no", text)
