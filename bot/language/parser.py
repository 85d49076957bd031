"""A sentence into a Patch: scan it, give amounts and names their roles, then read it left to right."""

import re
from typing import Any

from bot.language.amounts import read_amounts
from bot.language.names import gather_names, read_names
from bot.language.patch import CHARGER_SLOTS, RESTAURANT_SLOTS, Patch
from bot.language.scanner import Token
from bot.language.sentence import QUIET, Sentence, kind_of
from data.errors import NearbyError
from tools.schemas import MAX_WORDS

MAX_LENGTH = 4096
_LATIN = re.compile("[A-Za-z]")
_KIND_BY_ROLE = {
    **dict.fromkeys(("eat", "not_eat", "food", "shop", "dish_mark"), "restaurant"),
    **dict.fromkeys(("charge", "charge_to", "battery", "car", "car_max", "power"), "charger"),
}
_NOT_SLOTS = ("step", "intent", "pick", "context", "note")
_NEGATIONS = ("not", "not_eat")
_OPPOSITE = {"fast": "slow", "slow": "fast"}
_CLEARED_BY_CUE = {"price": ["price_min", "price_max"], "rating": ["min_rating"], "power": ["min_power_kw"]}
_NO_SIGN_OF_ENGLISH = frozenset({"unknown", "quantity", "food", "operator", "car", "break", "and", "shop"})
_TELL_NO_KIND = QUIET | {"break", "unknown", "of", "find"}
_TO_VERB = QUIET | {"eat", "find", "have", "with"}


def _kind_hinted(sentence: Sentence) -> str | None:
    """The kind that the words alone suggest, which settles what the amounts mean."""
    kinds = []
    for index, token in enumerate(sentence.tokens):
        if token.role in _TELL_NO_KIND:
            continue
        if token.role == "correct":
            kinds.append("")
        elif token.role == "at" and getattr(sentence.at(index + 1).value, "unit", None) == "percent":
            kinds.append("charger")  # I'm at 30%
        elif token.role in ("quantity", "remain", "target"):
            if getattr(token.value, "unit", None) in ("kw", "kwh") or "电" in sentence.word(token):
                kinds.append("charger")
        elif kind := kind_of(token) or _KIND_BY_ROLE.get(token.role):
            kinds.append(kind)
    last = " ".join(kind or "|" for kind in kinds).rstrip("| ").rpartition("|")[2].split()
    return "charger" if "charger" in last else "restaurant" if last else None


def _settle_buts(sentence: Sentence) -> None:
    """The word but excludes after anything, and otherwise only joins."""
    for index, token in enumerate(sentence.tokens):
        if token.role == "but":
            earlier = map(sentence.word, sentence.tokens[max(0, index - 4) : index])
            token.role = (
                "not" if any(word.startswith(("any", "every", "whatever")) for word in earlier) else "filler"
            )


class _Reading:
    """One pass over the tokens."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence, self.patch, self.slots = sentence, sentence.patch, sentence.patch.slots
        self.kinds: list[tuple[str, int]] = []
        self.sources: dict[str, Token] = {}
        self.correcting: set[str] = set()
        self.negated_until = -2

    def negation(self, index: int) -> Token | None:
        """The word that denies this token: before it, before the list that it is in, or after it."""
        sentence = self.sentence
        before_at = sentence.seek(index, -1, _TO_VERB)
        before = sentence.at(before_at)
        in_list = self.negated_until == (sentence.seek(before_at, -1) if before.role == "and" else index - 1)
        if before.role in _NEGATIONS or (
            in_list and sentence.at(index).role == sentence.at(self.negated_until).role
        ):
            return before
        after_at = sentence.seek(index, 1, QUIET | {"and", "wanted", "of"})
        after = sentence.at(after_at)
        closes = (
            after.role in _NEGATIONS
            and sentence.beside(after_at, 1).role == "break"
            and len(sentence.word(after)) > 1
        )
        return after if after.role == "not_after" or (closes and not sentence.word(after).isascii()) else None

    def add_kind(self, kind: str, index: int) -> None:
        if "kind" in self.correcting:
            self.correcting.discard("kind")
            if any(earlier != kind for earlier, _ in self.kinds):
                self.slots.clear()
            self.kinds.clear()
        self.kinds.append((kind, index))

    def state(self, index: int, token: Token) -> None:
        effects: dict[str, Any] = dict(token.value)
        kind = effects.pop("kind", None)
        if token.role == "state" and (denial := self.negation(index)):
            self.negated_until = index
            if "charger_type" in effects:
                effects["charger_type"] = _OPPOSITE[effects["charger_type"]]
            elif not effects:
                return  # 不充电了
            elif not effects.keys() & {"intent", "step", "sort"}:
                self.sentence.give_up(*sorted((denial, token), key=lambda t: t.start))
                effects = {}
        elif "charger_type" in effects:
            other = self.slots.get("charger_type", effects["charger_type"]) != effects["charger_type"]
            tolerated = self.sentence.word(self.sentence.beside(index, 1, QUIET | {"of"})).startswith(
                ("也", "亦")
            )
            if (other and "charger_type" not in self.correcting) or tolerated:
                del effects["charger_type"]
                self.slots.pop("charger_type", None)
                self.patch.clear.append("charger_type")
        if kind:
            self.add_kind(kind, index)
        for slot, value in effects.items():
            if slot == "clear":
                self.patch.clear.append(value)
            elif slot in _NOT_SLOTS:
                setattr(self.patch, slot, value if slot != "intent" else self.patch.intent or value)
            else:
                self.slots[slot], self.sources[slot] = value, token

    def wanted(self, index: int, token: Token) -> None:
        slot = "wants"
        if self.negation(index):
            slot, self.negated_until = "exclude", index
        if token.value.roles & {"food", "shop"}:
            self.add_kind("restaurant", index)
        if slot == "wants" and slot in self.correcting:
            self.correcting.discard(slot)
            self.slots.pop(slot, None)
        words, word = self.slots.setdefault(slot, []), self.sentence.said(token)[:100]
        if len(words) >= MAX_WORDS:
            self.sentence.give_up(token)
        elif word not in words:
            words.append(word)

    def indifferent(self, index: int) -> None:
        for step in (-1, 1):
            cue = self.sentence.beside(index, step)
            self.patch.clear += _CLEARED_BY_CUE.get(cue.role, [])
            if self.sentence.word(cue) == "距离":
                self.patch.step = "farthest"

    def read(self) -> None:
        sentence = self.sentence
        for index, token in enumerate(sentence.tokens):
            role = token.role
            if role in QUIET or role == "break":
                continue
            if role in ("state", "amount"):
                self.state(index, token)
            elif role == "wanted":
                self.wanted(index, token)
            elif role == "near":
                self.slots["near"] = sentence.said(token)[:100]
                self.patch.is_here = sentence.beside(index, -1).role == "at"
            elif role == "car":
                self.slots["car"], self.sources["car"] = token.value, token
            elif role == "correct" or (
                role == "not" and sentence.at(index - 1).role == "break" == sentence.at(index + 1).role
            ):
                is_question = sentence.word(token) == "还是" and sentence.at(index - 1).role in (
                    "wanted",
                    "state",
                )
                self.correcting = set() if is_question else {"kind", "wants", "charger_type"}
            elif role == "any":
                self.indifferent(index)
            elif role in ("amenity", "unread") or (role == "stray" and token.end - token.start > 1):
                before = sentence.beside(index, -1, {"glue"})
                sentence.give_up(
                    before if before.role in ("not", "wait", "remain", "at_least", "at_most") else token,
                    token,
                )
            if role in _KIND_BY_ROLE and not (role == "eat" and sentence.word(token) == "做"):
                self.add_kind(_KIND_BY_ROLE[role], index)
            self.patch.own_car |= role in ("my_car", "car", "car_max")

    def settle_kind(self) -> str | None:
        slots, sentence = self.slots, self.sentence
        kinds = {kind for kind, _ in self.kinds}
        if self.patch.intent == "eat_while":
            return "restaurant"
        if len(kinds) < 2:
            if kinds:
                return kinds.pop()
            if slots.keys() & (CHARGER_SLOTS - {"free_only", "charger_type"}) or "left_kwh" in slots:
                return "charger"
            operators = [t for t in sentence.tokens if t.role == "wanted" and t.value.roles == {"operator"}]
            return (
                "charger"
                if operators
                else "restaurant"
                if slots.keys() & {*RESTAURANT_SLOTS, "wants", "exclude"}
                else None
            )
        charger_at = max(index for kind, index in self.kinds if kind == "charger")
        food_at = max(index for kind, index in self.kinds if kind == "restaurant")
        if (
            charger_at < food_at
            and sentence.beside(charger_at, 1).role == "nearby"
            and "charger_type" not in slots
        ):
            self.patch.intent = "eat_while"
            return "restaurant"
        if (
            sentence.beside(charger_at, 1).role == "of"
            and charger_at < food_at
            and not slots.keys() & CHARGER_SLOTS
        ):
            sentence.give_up(sentence.tokens[charger_at])  # 有充电桩的餐厅
            return "restaurant"
        slots["near_food"] = True
        for token in sentence.tokens:
            if (
                token.role == "wanted"
                and token.value.roles != {"operator"}
                and sentence.said(token) in slots.get("wants", ())
            ):
                slots["wants"].remove(sentence.said(token))
                sentence.give_up(token)
        return "charger"

    def drop_foreign_slots(self, kind: str | None) -> None:
        foreign = {"charger": RESTAURANT_SLOTS, "restaurant": CHARGER_SLOTS - {"charge_minutes"}}.get(
            kind or "", ()
        )
        for slot in [slot for slot in self.slots if slot in foreign]:
            del self.slots[slot]
            if slot in self.sources:
                self.sentence.give_up(self.sources[slot])
        if "left_kwh" in self.slots:
            left, battery = self.slots.pop("left_kwh"), self.slots.get("battery_kwh")
            if battery and left <= battery:
                self.slots["soc_now"] = round(100 * left / battery, 1)
            else:
                self.sentence.give_up(self.sources["left_kwh"])


def _unread(sentence: Sentence) -> list[str]:
    return list(dict.fromkeys(sentence.text[start:end].strip() for start, end in sorted(sentence.unread)))


def parse(text: str) -> Patch:
    if len(text) > MAX_LENGTH:
        raise NearbyError(f"A sentence may have up to {MAX_LENGTH} characters; this has {len(text)}.")
    sentence = Sentence(text)
    patch = sentence.patch
    patch.english = bool(_LATIN.search(text)) and any(
        t.role not in _NO_SIGN_OF_ENGLISH and sentence.word(t).isascii() for t in sentence.tokens
    )
    _settle_buts(sentence)
    hint = _kind_hinted(sentence)
    at_a_set_time = any(t.role == "quantity" and t.value.unit == "clock" for t in sentence.tokens)
    read_amounts(sentence, hint)
    gather_names(sentence)
    read_names(
        sentence,
        hint
        or ("restaurant" if any("kind" in t.value for t in sentence.tokens if t.role == "amount") else None),
    )
    reading = _Reading(sentence)
    reading.read()
    kind = reading.settle_kind()
    reading.drop_foreign_slots(kind)
    if at_a_set_time and patch.slots.pop("open_now", None):  # open at ten is not open now
        sentence.give_up(reading.sources["open_now"])
    roles = {token.role for token in sentence.tokens}
    strays = [token for token in sentence.tokens if token.role == "stray"]
    if kind is None and strays and not roles & {"near", "nearby", "here"} and "radius_m" not in patch.slots:
        # Small talk: its words may be ours, but nothing is asked for.
        meaningful = [token for token in sentence.tokens if token.role not in QUIET | {"break"}]
        return Patch(
            bare_name=sentence.said(strays[0])[:100] if len(meaningful) == 1 else None, english=patch.english
        )
    slots = {
        slot: int(v) if isinstance(v, float) and v.is_integer() else v
        for slot, v in patch.slots.items()
        if v != []
    }
    patch.slots = ({"kind": kind} if kind else {}) | slots
    patch.unparsed = _unread(sentence)
    has_noun = any(kind_of(token) and len(token.value) == 1 for token in sentence.tokens)
    asks_anew = (
        roles & {"nearby", "here", "what"} or "near" in slots or (has_noun and roles & {"find", "have"})
    )
    patch.fresh = bool(
        kind and asks_anew and not patch.step and not roles & {"any"} and patch.intent != "more"
    )
    return patch
