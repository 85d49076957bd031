"""The parser's speed, beside a baseline that only spots the same words, with a trie in C.

python -m benchmarks.parsing [SENTENCES.jsonl ...]
"""

import json
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median

import ahocorasick

from bot.language.lexicon import lexicon
from bot.language.parser import parse
from data.text import fold

OWN = Path(__file__).parent.parent / "tests" / "bot" / "sentences.txt"


def spotter() -> Callable[[str], object]:
    trie = ahocorasick.Automaton()
    for spelling, word in lexicon().words.items():
        trie.add_word(spelling, word)
    trie.make_automaton()
    return lambda text: list(trie.iter_long(fold(text)))


def milliseconds(read: Callable[[str], object], text: str) -> float:
    return median(timeit.repeat(lambda: read(text), number=1, repeat=9)) * 1000


if __name__ == "__main__":
    spot = spotter()
    sets = {
        OWN.name: [line.partition(" →")[0] for line in OWN.read_text("utf-8").splitlines() if "→" in line]
    }
    for path in map(Path, sys.argv[1:]):
        sets[path.name] = [json.loads(line)["text"] for line in path.read_text("utf-8").splitlines()]
    sets |= {f"{size} characters": [("，".join(sets[OWN.name]) * 2)[:size]] for size in (256, 1024, 4096)}
    sets |= {f"4096 characters of {piece}": [(piece * 4096)[:4096]] for piece in ("九", "不要火锅和")}
    print("| text | parser, median ms | trie, median ms |\n|---|---|---|")
    for name, texts in sets.items():
        print(
            f"| {name} | "
            + " | ".join(f"{median(milliseconds(f, t) for t in texts):.3f}" for f in (parse, spot))
            + " |"
        )
