"""Which words are everyday ones, by wordfreq's lists. An everyday word is no dish, no place and no typo."""

import gzip
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgpack

from bot.language.lexicon import lexicon
from data.text import is_han

# On the Zipf scale, where 3 is once in a million words and 4 is ten times.
_ORDINARY_ZIPF = 3.8
LONGEST_CHINESE_WORD = 4


@cache
def _frequencies(language: str) -> dict[str, float]:
    """Every word above 3 on the scale.

    The list is read in wordfreq's documented format, since importing it costs 0.3 s and 17 MB.
    """
    package = find_spec("wordfreq")
    assert package and package.origin
    frequencies: dict[str, float] = {}
    with gzip.open(Path(package.origin).parent / "data" / f"small_{language}.msgpack.gz") as file:
        buckets = msgpack.Unpacker(file, read_size=1 << 14)
        count = buckets.read_array_header() - 1
        buckets.skip()  # its header
        for centibels in range(count):
            zipf = 9 - centibels / 100
            if language != "en" and zipf < _ORDINARY_ZIPF:
                break
            frequencies.update(dict.fromkeys(buckets.unpack(), zipf))
    return frequencies


def load_frequencies() -> None:
    for language in ("en", "zh"):
        _frequencies(language)


def is_a_word(latin: str) -> bool:
    """Whether it is spelt as people do spell some word, however seldom."""
    return latin in _frequencies("en")


def _is_ordinary_chinese(text: str) -> bool:
    """Whether it is one character, or falls into everyday words of two or more."""
    words, ends = _frequencies("zh"), {0}
    for start in range(len(text)):
        if start in ends:
            lengths = range(2, LONGEST_CHINESE_WORD + 1)
            ends.update(start + length for length in lengths if text[start : start + length] in words)
    return len(text) == 1 or len(text) in ends


def has_verb_ending(latin: str) -> bool:
    return latin.endswith(lexicon().endings)


def _is_ordinary_english(word: str) -> bool:
    """A rarer word is ordinary too if its ending shows a verb or an adverb."""
    zipf = _frequencies("en").get(word, 0)
    return zipf >= _ORDINARY_ZIPF or (zipf > 0 and has_verb_ending(word))


def is_ordinary(folded: str) -> bool:
    if is_han(folded[0]):
        return _is_ordinary_chinese(folded)
    return all(map(_is_ordinary_english, folded.split()))
