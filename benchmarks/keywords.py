"""The baseline for the parser's accuracy. It reads and writes as `nearby parse` does.

It has the parser's own words and numbers, but no patterns. A word means what it is listed as; a figure or a
name goes by the two words on either side.

python -m benchmarks.keywords < SENTENCES.txt
"""

import json
import sys
from collections.abc import Iterator

from bot.language.meanings import Mark, Needs, Sets, Suggests
from bot.language.scanner import scan
from bot.language.tokens import Quantity, Token
from data.text import fold
from tools.travel import METRES_PER_MINUTE

KINDS = {"FOOD": "restaurant", "OPERATOR": "charger"}


def figure(quantity: Quantity, before: set[str], around: set[str]) -> Iterator[tuple[str, float]]:
    value, unit = quantity.value, quantity.unit
    mode = next((mode for mode in METRES_PER_MINUTE if mode.upper() in around), None)
    if unit == "METRES":
        yield "radius_m", value
    elif unit == "MINUTES":
        yield ("radius_m", value * METRES_PER_MINUTE[mode]) if mode else ("charge_minutes", value)
    elif unit == "KW":
        yield "min_power_kw", value
    elif unit in ("KWH", "DEGREES"):
        yield "battery_kwh" if "BATTERY" in around else "need_kwh", value
    elif unit == "PERCENT":
        yield "soc_target" if before & {"CHARGE_TO", "to"} else "soc_now", value
    elif unit == "STARS" or ("RATING" in around and value <= 5):
        yield "min_rating", value
    elif unit == "MONEY" or "PRICE" in around:
        yield "price_min" if around & {"AT_LEAST", "AT_LEAST_AFTER"} else "price_max", value


def tags_of(tokens: list[Token]) -> set[str]:
    return {tag for token in tokens for tag in token.tags}


def with_names_joined(tokens: list[Token]) -> list[Token]:
    joined: list[Token] = []
    for token in tokens:
        if joined and "NAME" in token.tags & joined[-1].tags:
            first = joined.pop()
            token = Token(first.start, token.end, first.tags | token.tags)
        joined.append(token)
    return joined


def role_of_name(tags: frozenset[str], before: set[str], after: set[str]) -> str | None:
    is_wanted = bool(tags & {"FOOD", "OPERATOR"})
    if not is_wanted and ("PLACE" in tags or before & {"AT", "AROUND"} or "NEARBY" in after):
        return "near"
    if is_wanted or before & {"EAT", "SERVE", "HAVE"}:
        return "exclude" if "DENY" in before else "wants"
    return None


def read(text: str) -> dict[str, object]:
    folded, slots, hinted_kind = fold(text), {}, None
    tokens = with_names_joined(scan(folded))
    for index, token in enumerate(tokens):
        before, after = tags_of(tokens[max(0, index - 2) : index]), tags_of(tokens[index + 1 : index + 3])
        word = text[token.start : token.end]
        if token.quantity:
            for slot, value in figure(token.quantity, before, before | after):
                if slot == "price_max" and slot in slots:  # the second end of a range
                    slots["price_min"] = slots[slot]
                slots[slot] = value
        elif "NAME" in token.tags and (role := role_of_name(token.tags, before, after)):
            slots[role] = word if role == "near" else [*slots.get(role, []), word]
            hinted_kind = hinted_kind or next((KINDS[tag] for tag in KINDS if tag in token.tags), None)
        for meaning in token.meanings:
            if isinstance(meaning, Sets) and meaning.slot in ("wants", "exclude"):
                slots.setdefault(meaning.slot, []).append(meaning.value)
            elif isinstance(meaning, Sets):
                slots.setdefault(meaning.slot, meaning.value)
            elif isinstance(meaning, Needs):
                slots.setdefault("features", {})[meaning.feature] = meaning.present
            elif meaning is Mark.OPENING:
                slots["open_now"] = True
            elif isinstance(meaning, Suggests):
                hinted_kind = hinted_kind or meaning.kind
    if hinted_kind:
        slots.setdefault("kind", hinted_kind)
    unknown = [text[token.start : token.end] for token in tokens if "UNKNOWN" in token.tags]
    return slots | {"unparsed": unknown} if "kind" in slots else {"unparsed": [text]}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(read(line.rstrip("\n")), ensure_ascii=False, default=str))
