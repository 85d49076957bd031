"""The names of places that are really there, which come before any listed word."""

from collections.abc import Sequence

from bot.language.homophones.sounds import BLURRED, SAME_SOUND, Swap, gaps
from bot.language.homophones.verdicts import Verdict
from bot.language.lexicon import lexicon
from bot.language.tokens import Tag
from data.text import fold, is_han, words


def name_on_the_page(heard: Verdict, names: Sequence[str]) -> Swap | None:
    """People say a name's beginning, or that of its branch."""
    folded = fold(heard.text)
    parts = [part for name in names for part in words(name).split() if is_han(part[0])]
    beginnings = [part[:length] for part in parts for length in range(2, len(part) + 1)]
    for name in sorted(beginnings, key=len, reverse=True):
        for start in range(len(folded) - len(name) + 1):
            end = start + len(name)
            stretch = folded[start:end]
            is_in_doubt = not heard.doubtful.isdisjoint(range(start, end)) and stretch not in beginnings
            if is_in_doubt and max(gaps(stretch, name)) <= BLURRED:
                return Swap(start, end, name)
    return None


def name_nearby(heard: Verdict, nearby: Sequence[str]) -> Swap | None:
    """What is wanted is not around, and something of the same sound is: 香菜, where there is 湘菜."""
    folded, names = fold(heard.text), dict.fromkeys(" ".join(nearby).split())
    for wanted in map(fold, heard.reading.stated.wants or ()):
        is_a_cuisine = Tag.CUISINE in lexicon().tags(wanted)
        if wanted in folded and not is_a_cuisine and not any(wanted in name for name in names):
            for name in (name for name in names if max(gaps(wanted, name)) == SAME_SOUND):
                return Swap(folded.index(wanted), folded.index(wanted) + len(wanted), name)
    return None
