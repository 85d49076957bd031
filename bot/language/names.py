"""Stretches that are names: of a dish, a shop or a place, or of a wish that cannot be met."""

from dataclasses import dataclass

from bot.language.lexicon import lexicon
from bot.language.scanner import Token
from bot.language.sentence import QUIET, Sentence, kind_of

_SOLID = frozenset({"unknown", "food", "shop", "place", "city", "operator", "home", "work"})
_SAVED = frozenset({"home", "work"})
_INSIDE = _SOLID | {"glue", "lead", "tail", "number"}
_CUES = frozenset(
    {"walk", "cycle", "drive", "price", "rating", "power", "battery", "amenity", "travel", "range"}
)
_MAY_JOIN = _INSIDE | _CUES | {"and", "state"}
_LONGEST = 40


@dataclass(frozen=True)
class Name:
    parts: list[Token]

    @property
    def roles(self) -> set[str]:
        return {part.role for part in self.parts}


def _joins(sentence: Sentence, index: int, run: list[Token]) -> bool:
    token, after = sentence.tokens[index], sentence.at(index + 1)
    if run and token.start > run[-1].end and sentence.folded[token.start - 1] == " ":
        sides = sentence.folded[run[-1].end - 1] + sentence.folded[token.start]
        if not sides.isascii():  # in Chinese a space parts names
            return False
    if token.role in _INSIDE:
        return True
    if sentence.word(token) in ("和", "同", "定") and after.role == "unknown" and after.start == token.end:
        # 颐和园 and 和牛 are names; 海参和鲍鱼 is two.
        opens = not run and sentence.at(index - 1).role in ("eat", "at", "around", "not_eat")
        return opens or (len(run) == 1 and run[0].role == "unknown" and run[0].end - run[0].start == 1)
    if token.role in _CUES or (kind_of(token) == "restaurant" and len(token.value) == 1):
        touching = (
            after.role == "unknown" and after.start == token.end and sentence.folded[token.start] > "\u3400"
        )
        opens = sentence.at(index - 1).role in ("at", "have", "eat") and token.role != "amenity"
        ends_place = bool(run) and token.role == "amenity" and after.role == "nearby"
        return ends_place or (
            touching and (opens or (bool(run) and run[-1].role == "unknown" and token.role != "state"))
        )
    return False


def _trimmed(sentence: Sentence, run: list[Token], before: Token, after: Token) -> tuple[int, int]:
    first, last = 0, len(run)
    located = before.role in ("at", "around") or after.role == "nearby"
    # Right after 吃 a word like 妈妈 is the start of a dish, not a companion.
    keeps = (
        before.role in ("eat", "at")
        and len(sentence.word(run[0])) > 1
        and not sentence.word(run[0]).isascii()
    )
    keeps = keeps and not (len(run) == 2 and run[1].value == "cuisine")  # but 正宗川菜 is 川菜
    while first < last and run[first].role in ("glue", "lead") and not keeps:
        first += 1
    while first < last and (
        run[last - 1].role in ("glue", "number") or (run[last - 1].role == "tail" and not located)
    ):
        last -= 1
    too_short = last > first and run[last - 1].end - run[first].start == 1 and run[first].role == "unknown"
    if first < last < len(run) and (run[last].role == "number" or (too_short and before.role == "eat")):
        last += 1
    return (first, last) if any(token.role in _SOLID for token in run[first:last]) else (0, 0)


def _split(sentence: Sentence, parts: list[Token], before: Token, after: Token) -> list[list[Token]]:
    """Cuisines listed with nothing between them: 不吃火锅烧烤, 川菜湘菜都行."""
    if len(parts) > 1 and all(part.role == "food" and part.value == "cuisine" for part in parts):
        listed = before.role in ("not", "not_eat") or after.role in ("any", "not", "not_eat", "not_after")
        if listed or len(parts) > 2 or sentence.word(parts[0]).endswith(("菜", "餐", "料")):
            return [[part] for part in parts]
    for i, part in enumerate(parts[1:-1] if parts[-1].role == "food" else (), 1):
        if parts[i - 1].role == "place" or (sentence.word(part) in "边旁" and i > 1):  # 三里屯火锅
            cut = i if parts[i - 1].role == "place" else i + 1
            return [parts[:cut], parts[cut:]]
    if len(parts) == 2 and parts[0].role == "place" and parts[1].role in ("food", "shop"):
        return [parts[:1], parts[1:]]
    return [parts]


def gather_names(sentence: Sentence) -> None:
    """Replace each run of name-like tokens by one `name` token."""
    gathered: list[Token] = []
    run: list[Token] = []

    def close(after: Token) -> None:
        before = gathered[-1] if gathered else Token(0, 0, "break")
        first, last = _trimmed(sentence, run, before, after)
        gathered.extend(Token(token.start, token.end, "glue") for token in run[:first])
        for parts in _split(sentence, run[first:last], before, after) if last else ():
            gathered.append(Token(parts[0].start, parts[-1].end, "name", Name(parts)))
        gathered.extend(Token(token.start, token.end, "glue") for token in run[last:])
        run.clear()

    for index, token in enumerate(sentence.tokens):
        may_join = token.role in _MAY_JOIN
        if run and not (may_join and _joins(sentence, index, run)):
            close(token)
        if may_join and (run or _joins(sentence, index, run)):
            run.append(token)
        else:
            gathered.append(token)
    if run:
        close(Token(0, 0, "break"))
    sentence.tokens = gathered


def _ends_like(sort: str, word: str) -> bool:
    return word[-1] in lexicon().letters[sort]


def _hints_at_food(word: str) -> bool:
    letters = lexicon().letters
    return any(letter in letters["dish"] or letter in letters["cooking"] for letter in word)


def _is_place(sentence: Sentence, index: int, kind: str | None) -> bool:
    token = sentence.tokens[index]
    before, after = sentence.beside(index, -1, {"glue"}), sentence.beside(index, 1, {"glue", "of"})
    roles, word = token.value.roles, sentence.word(token)
    edible = token.value.parts[-1].role in ("food", "shop") or roles == {"operator"}
    if after.role == "nearby":
        return before.role not in ("eat", "not_eat", "not") and not (
            roles == {"food"} and token.value.parts[0].value == "dish"
        )
    if before.role == "at":
        return True
    if before.role == "around" or sentence.word(before) == "around":
        return not edible and (kind is not None or sentence.word(before) not in ("in", "at", "在"))
    if (
        sentence.word(sentence.at(index - 1)) in ("of", "from")
        and sentence.beside(index, -1).role in ("amount", "walk", "drive")
        and not edible
    ):
        return True
    if edible or before.role in ("eat", "not_eat", "not", "with") or not kind or roles <= _SAVED:
        return roles <= _SAVED and after.role in ("what", "have")
    if roles == {"city"}:
        return after.role in ("what", "have") or sentence.at(index + 1).role == "of"
    named_like_one = len(word) > 1 and (word[-1] in "边旁" or _ends_like("place", word))
    if before.role in ("have", "what"):
        return False
    return (
        "place" in roles
        or (named_like_one and after.role != "dish_mark")
        or (after.role == "what" and len(word) > 1)
    )


def _is_wanted(sentence: Sentence, index: int, kind: str | None, listing: bool, asking: bool) -> bool:
    token = sentence.tokens[index]
    before, after = sentence.beside(index, -1), sentence.beside(index, 1, {"glue"})
    roles, word = token.value.roles, sentence.word(token)
    if roles & {"food", "shop"} and kind != "charger":
        return kind is not None or asking or len(token.value.parts) <= 2
    if roles == {"operator"}:
        return before.role != "my_car"
    if roles <= {"city", *_SAVED} or len(word) > _LONGEST:
        return False
    if (
        sentence.beside(index, -1, {"glue"}).role in ("eat", "not_eat")
        or after.role == "dish_mark"
        or listing
    ):
        return len(word) > 1 or _hints_at_food(word)
    if len(word) < 2:
        return False
    if kind != "charger" and _hints_at_food(word):
        verb = before.role in ("have", "what", "find", "not", "correct")
        heads = kind_of(sentence.beside(index, 1, {"of", "glue"})) == "restaurant"
        alone = _ends_like("dish", word) and (kind is not None or len(sentence.tokens) <= 2)
        if (verb and (kind is not None or asking)) or heads or alone:
            return True
    heads = kind_of(after) is not None and not after.value.keys() - {"kind", "charger_type"}
    if heads or sentence.word(after) in ("place", "places", "spot"):  # 青溪餐厅, ethiopian restaurant
        return before.role in ("have", "what", "find", "not", "break", "state", "here", "nearby", "of") and (
            word.isascii()
            or not sentence.word(after).startswith(("吃", "想", "要", "去", "用", "聚", "好", "饿", "充电的"))
        )
    ends_clause = sentence.beside(index, 1, QUIET | {"here", "at_most"}).role in ("break", "amount", "around")
    sought = before.role in ("find", "have") or sentence.word(before) in ("nearest", "closest")
    sought = sought or (
        before.role == "of" and sentence.beside(index - 1, -1).role in ("nearby", "here", "state", "at_most")
    )
    return asking and ends_clause and (sought or after.role == "here")


def read_names(sentence: Sentence, kind: str | None) -> None:
    """Make each name a `near`, a `wanted` or a `stray` token."""
    tokens = sentence.tokens
    asking = any(
        token.role in ("nearby", "here", "amount")
        or (
            token.role == "find"
            and sentence.word(token) not in ("想", "要", "想要", "want", "get", "give", "看看")
        )
        or (token.role == "state" and "sort" in token.value)
        for token in tokens
    )
    for index, token in enumerate(tokens):
        if token.role != "name":
            continue
        joint = sentence.at(index - 1)
        listing = sentence.at(index - 2).role == "wanted" and joint.role == "and"
        if not listing and _is_place(sentence, index, kind):
            token.role = "near"
            if sentence.word(token)[-1] in "边旁" and token.end - token.start > 2:
                token.end -= 1
        else:
            token.role = "wanted" if _is_wanted(sentence, index, kind, listing, asking) else "stray"
