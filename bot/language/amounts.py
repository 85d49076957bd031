"""What each quantity is for, told by the words beside it."""

from typing import Any

from bot.language.quantities import Quantity
from bot.language.scanner import Token
from bot.language.sentence import QUIET, Sentence
from tools.travel import METRES_PER_MINUTE

Slots = dict[str, Any]
ABOUT = 0.2  # 人均一百左右 is 80 to 120

_BOUNDS = frozenset({"at_most", "at_least", "about"})
_TO_CUE = QUIET | _BOUNDS | {"around", "at", "have", "with", "find", "not", "here", "nearby"}
_TO_CUE_AFTER = QUIET | _BOUNDS | {"of", "around"}
_POSTPOSED = (
    "以",
    "之",
    "内",
    "左",
    "上",
    "往",
    "朝",
    "起",
    "打",
    "封",
    "开",
    "出",
    "前",
    "or ",
    "and ",
    "tops",
    "ish",
)
_UNIT_BY_CUE = {"price": "money", "rating": "score", "power": "kw", "car_max": "kw", "battery": "kwh"}
# Also the stuff of names: 三里屯, 三元桥, 85度C.
_LOOSE_UNITS = frozenset(
    {"里", "元", "块", "分", "星", "度", "成", "刻", "文", "位", "人", "欧", "刀", "迈", "瓦", "k", "m", "h"}
)
_FARTHEST_SEARCH_M = 25_000


class _Amount:
    def __init__(self, sentence: Sentence, index: int, kind: str | None) -> None:
        self.sentence, self.index, self.kind = sentence, index, kind
        self.token = sentence.tokens[index]
        self.quantity: Quantity = self.token.value
        self.before = self._cue_before()
        self.after = sentence.beside(index, 1, _TO_CUE_AFTER)
        following = sentence.beside(sentence.seek(index, 1, _TO_CUE_AFTER), 1, QUIET | _BOUNDS)
        # In 五十以内评分四分 the cue after the first number belongs to the second.
        self.cue_after = (
            "" if following.role == "quantity" and self.after.role != "break" else self.after.role
        )
        if following.role == "quantity" and sentence.at(index + 1).role == "of":
            self.cue_after = self.after.role
        self.bound = self._bound()

    def _cue_before(self) -> Token:
        cue = self.sentence.beside(self.index, -1, _TO_CUE)
        if cue.role == "break" and self.sentence.word(cue) in (":", "="):
            return self.sentence.beside(self.index - 1, -1, _TO_CUE)
        return cue

    def _bound(self) -> str | None:
        sentence = self.sentence
        after, before_at = sentence.at(self.index + 1), sentence.seek(self.index, -1, QUIET | {"find"})
        before = sentence.at(before_at)
        if self.quantity.plus:
            return "at_least"
        if after.role in _BOUNDS and sentence.word(after).startswith(_POSTPOSED):
            return after.role
        if sentence.word(after) == "一下" and self.quantity.unit == "money":  # a common slip for 以下
            return "at_most"
        if before.role in _BOUNDS and (
            sentence.word(before) == "起码" or not sentence.word(before).startswith(_POSTPOSED)
        ):
            flipped = {"at_most": "at_least", "at_least": "at_most"}.get(before.role, before.role)
            return flipped if sentence.beside(before_at, -1).role == "not" else before.role
        return None

    def is_in_a_name(self) -> bool:
        sentence, token, quantity = self.sentence, self.token, self.quantity
        loose = (
            quantity.unit_word in _LOOSE_UNITS
            or not quantity.unit
            or (quantity.unit == "m" and quantity.value < 20)
        )
        if not loose or self.bound or self.before.role in _UNIT_BY_CUE:
            return False
        left, right = sentence.at(self.index - 1), sentence.at(self.index + 1)
        spelled = sentence.folded[token.start] > "\u3400"
        if right.role in ("unknown", "food") and right.start == token.end:
            return right.role == "unknown" or spelled
        return spelled and left.role == "unknown" and left.end == token.start

    def unit(self) -> str | None:
        unit, value, before = self.quantity.unit, self.quantity.value, self.before.role
        if unit == "score" and (value > 5 or before in (*METRES_PER_MINUTE, "charge", "wait")):
            return "min" if self.quantity.unit_word == "分" and before != "rating" and self.kind else None
        if unit == "degree":
            cued = {before, self.cue_after} & {
                "battery",
                "charge",
                "charge_to",
                "need",
                "my_car",
                "remain",
                "car",
            }
            return "kwh" if cued or self.kind == "charger" else None
        if unit:
            return unit
        if before in ("remain", "target", "charge_to") and self.kind == "charger":
            return "percent" if self.sentence.word(self.before) != "to" else None
        if before == "battery" and self.sentence.beside(self.index, -1).role in ("around", "at"):
            return "percent"
        if cued_unit := _UNIT_BY_CUE.get(before) or _UNIT_BY_CUE.get(self.cue_after):
            return cued_unit
        if (
            (self.bound or self.quantity.low)
            and self.kind != "charger"
            and (self.kind or len(self.sentence.tokens) <= 4)
        ):
            return (
                "score"
                if value <= 5 and self.bound == "at_least"
                else "money"
                if value > 5 and self.bound
                else None
            )
        return None

    def distance(self) -> Slots | None:
        metres = self.quantity.value
        if self.before.role == "remain":
            return None
        driving_on = (
            self.before.role in ("range", "charge", "need", "drive", "target", "charge_to")
            and metres > _FARTHEST_SEARCH_M
        )
        if (
            self.cue_after == "range"
            or self.before.role == "range"
            or (driving_on and self.bound != "at_most")
        ):
            return {"need_km": metres / 1000}
        return None if self.bound == "at_least" else {"radius_m": round(metres)}

    def duration(self) -> Slots | None:
        minutes, before, after = self.quantity.value, self.before.role, self.cue_after
        if "wait" in (before, after):
            return None
        mode = next((cue for cue in (after, before) if cue in METRES_PER_MINUTE), None)
        if before in ("charge", "stay") and self.sentence.at(self.index + 1).role not in METRES_PER_MINUTE:
            return {"charge_minutes": minutes} if before == "charge" or self.kind == "charger" else None
        charging_next = after == "charge" or (
            after == "state" and {"soc_target", "intent"} & self.after.value.keys()
        )
        away = self.sentence.word(self.sentence.at(self.index + 1)) in ("away", "from here", "from me")
        travelling = after == "travel" or before == "travel" or away
        within = (
            self.bound == "at_most"
            and not charging_next
            and self.sentence.word(self.sentence.at(self.index - 1)) != "最多"
        )
        if not mode and not travelling and not within and (self.kind == "charger" or charging_next):
            return {"charge_minutes": minutes}
        if not mode and not travelling and not within:
            return None
        stated = (token.role for token in self.sentence.tokens[max(0, self.index - 12) : self.index + 12])
        mode = mode or next((role for role in stated if role in METRES_PER_MINUTE), None)
        return {
            "radius_m": round(
                minutes * METRES_PER_MINUTE[mode or ("drive" if self.kind == "charger" else "walk")]
            )
        }

    def energy(self) -> Slots | None:
        before, after = self.before.role, self.cue_after
        if before == "remain" or (after == "remain" and self.sentence.word(self.after).isascii()):
            return {"left_kwh": self.quantity.value}
        car_follows = self.sentence.word(self.sentence.beside(self.index, 1, {"of"})) in (
            "车",
            "电车",
            "car",
            "ev",
        )
        is_battery = (
            before in ("battery", "my_car", "car") or self.after.role in ("battery", "car") or car_follows
        )
        needed = before in ("need", "charge", "target", "charge_to")
        return {"battery_kwh" if is_battery and not needed else "need_kwh": self.quantity.value}

    def power(self) -> Slots | None:
        clause = []
        for token in reversed(self.sentence.tokens[max(0, self.index - 6) : self.index]):
            if token.role in ("break", "find", "have"):
                break
            clause.append(token.role)
        if "car_max" in clause or (self.bound != "at_least" and {"my_car", "car"} & set(clause)):
            return {"car_max_kw": self.quantity.value}
        return None if self.bound == "at_most" else {"min_power_kw": self.quantity.low or self.quantity.value}

    def percent(self, held: Slots) -> Slots | None:
        value, before = self.quantity.value, self.before.role
        if value > 100 or not (self.kind == "charger" or before == "remain" or self.cue_after == "remain"):
            return None
        if self.quantity.low is not None:
            return {"soc_now": self.quantity.low, "soc_target": value}
        previous = self.sentence.word(self.sentence.at(self.index - 1))
        aimed = before in ("target", "charge_to", "need") or previous in (
            "up to",
            "够到",
            "达到",
            "能到",
            "want",
            "get to",
        )
        cued_now = before in ("remain", "battery") or self.cue_after in ("remain", "battery")
        return {"soc_target" if aimed or ("soc_now" in held and not cued_now) else "soc_now": value}

    def money(self) -> Slots | None:
        value = self.quantity.value
        if not (self.kind or self.bound or "price" in (self.before.role, self.cue_after)):
            return None
        if self.quantity.low is not None:
            return {"price_min": self.quantity.low, "price_max": value}
        if self.bound == "about":
            return {"price_min": value * (1 - ABOUT), "price_max": value * (1 + ABOUT)}
        return {"price_min" if self.bound == "at_least" else "price_max": value}

    def score(self) -> Slots | None:
        cued = self.kind == "restaurant" or self.bound or "rating" in (self.before.role, self.cue_after)
        fits = self.quantity.value <= 5 and self.bound != "at_most"
        return {"min_rating": self.quantity.low or self.quantity.value} if cued and fits else None

    def slots(self, held: Slots) -> Slots | None:
        unit = self.unit()
        if unit == "percent":
            return self.percent(held)
        readers = {"m": self.distance, "min": self.duration, "kwh": self.energy, "kw": self.power}
        reader = (readers | {"money": self.money, "score": self.score}).get(unit or "")
        return reader() if reader else None


def _corrected(amount: _Amount, last: tuple[Quantity, Slots] | None) -> Slots | None:
    """In 充半小时，不对，四十分钟 the second amount takes the role of the first."""
    sentence, quantity = amount.sentence, amount.quantity
    if last is None or len(last[1]) != 1 or quantity.unit not in (None, last[0].unit) or not last[0].value:
        return None
    marker = sentence.beside(amount.index, -1, QUIET | _BOUNDS | {"break", "find"})
    if marker.role != "correct" and not (
        marker.role == "not" and sentence.beside(amount.index, -1).role == "break"
    ):
        return None
    ((slot, value),) = last[1].items()
    is_bare_km = not quantity.unit and last[0].unit == "m" and quantity.value < 50
    return {slot: value / last[0].value * quantity.value * (1000 if is_bare_km else 1)}


def read_amounts(sentence: Sentence, kind: str | None) -> None:
    """Turn each quantity into an `amount` of slots, a `number` inside a name, or an `unread` one."""
    held: Slots = {}
    last: tuple[Quantity, Slots] | None = None
    changes: list[tuple[Token, str, Slots | None]] = []
    for index, token in enumerate(sentence.tokens):
        if token.role != "quantity":
            continue
        amount = _Amount(sentence, index, kind)
        quantity = amount.quantity
        if amount.is_in_a_name():
            changes.append((token, "unknown", None))
        elif slots := _corrected(amount, last) or amount.slots(held):
            held, last = held | slots, (quantity, slots)
            denied = sentence.word(sentence.at(index - 1)) in ("不是", "唔系", "not")
            per_person = kind is None and "price" in (amount.before.role, amount.cue_after)
            implied = (
                {"kind": "restaurant"} if per_person and slots.keys() & {"price_min", "price_max"} else {}
            )
            changes.append((token, "filler", None) if denied else (token, "amount", implied | slots))
        elif quantity.unit == "count":
            changes.append((token, "filler", None))
        else:
            is_digits = sentence.folded[token.start].isdecimal()
            role = "unread" if quantity.unit or amount.bound else "unknown" if is_digits else "number"
            changes.append((token, role, None))
    for token, role, value in changes:  # only now, so that each quantity saw its neighbours as quantities
        token.role, token.value = role, value
