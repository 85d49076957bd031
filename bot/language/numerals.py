"""Numbers in digits, Chinese and English."""

import re

_DIGITS = dict(
    zip("零〇一二两俩三仨四五六七八九几", (0, 0, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 5), strict=True)
)
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10_000}
_ONES = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: n for n, word in enumerate(_ONES.split())} | {
    w: 10 * n for n, w in enumerate(_TENS.split(), 2)
}

_PLAIN = r"\d{1,3}(?:,\d{3}){1,3}(?!\d)(?:\.\d{1,9})?|\d{1,12}(?:\.\d{1,9}|,\d\d?(?= ?(?:km|kw|star)))?"
_HAN = f"[{''.join(_DIGITS)}十百千万廿卅]"
# 千 belongs to the unit in 一百二十千瓦 and 三千米, but not in 一万两千米.
_HAN_STEP = f"(?:(?!千[瓦米]){_HAN}|(?<=万.)千)"
_WORD = "|".join(sorted(_ENGLISH, key=len, reverse=True))
_BIG = "hundred|thousand"
_NUMBER = re.compile(
    rf"(?P<mixed>\d{{1,4}}(?:\.\d{{1,3}})? ?(?:(?!千[瓦米])[百千万]\d{{0,3}}){{1,3}})"
    rf"|(?P<plain>{_PLAIN})"
    rf"|(?P<han>{_HAN_STEP}{{1,20}})(?:[点.](?P<decimals>[零〇一二三四五六七八九\d]{{1,4}})(?![十百刻个]))?"
    rf"|(?P<english>(?:{_WORD}|an? (?:{_BIG})|hundred|a couple(?: of)?)\b"
    rf"(?:[ -](?:(?<=[dD] )and )?(?:{_WORD}|{_BIG})\b){{0,8}})(?: point (?P<tenths>{_WORD})\b)?"
)
STARTS = frozenset("0123456789十百千万廿卅ah") | set(_DIGITS) | {word[0] for word in _ENGLISH}


def _chinese(text: str) -> float | None:
    """A loose pair such as 三五百 gives its upper end, and 一百二 is 120."""
    if text in _DIGITS:
        return None if text == "几" else _DIGITS[text]
    pieces = re.findall(r"[\d.]+|\S", text.replace("廿", "二十").replace("卅", "三十"))
    if len(pieces) > 2 and all(piece in _DIGITS for piece in pieces):
        return float("".join(str(_DIGITS[piece]) for piece in pieces))
    if text in _SCALES:
        return _SCALES[text]
    total = section = 0.0
    digit: float | None = None
    scale, ceiling = 1, 10_000
    for piece in pieces:
        if piece not in _SCALES:
            digit = _DIGITS[piece] if piece in _DIGITS else float(piece)
            scale = 1 if digit == 0 or digit >= 10 else scale
        elif piece == "万":
            scale = ceiling = 10_000
            total = (total + section + (digit or 0)) * scale
            section, digit = 0, None
        elif _SCALES[piece] >= ceiling:
            return None  # two numbers run together
        else:
            scale = ceiling = _SCALES[piece]
            section, digit = section + (digit or 1) * scale, None
    return total + section + (digit or 0) * max(1, scale // 10)


def _english(text: str) -> float:
    total = part = 0
    for word in re.findall("[a-z]+", text):
        if word == "thousand":
            total, part = total + (part or 1) * 1000, 0
        elif word == "hundred":
            part = (part or 1) * 100
        elif 0 < part < 10 and _ENGLISH.get(word, 0) >= 20:  # one fifty
            part = part * 100 + _ENGLISH[word]
        else:
            part += 2 if word == "couple" else _ENGLISH.get(word, 0)
    return total + part


def number_at(text: str, start: int) -> tuple[float, int] | None:
    """The number that starts here, and where it ends."""
    match = _NUMBER.match(text, start)
    if match is None:
        return None
    if match["plain"]:
        plain = match["plain"]
        if "," in plain:
            plain = plain.replace(",", "" if re.search(r",\d{3}", plain) else ".")
        return float(plain), match.end()
    if match["english"]:
        return _english(match["english"]) + _ENGLISH.get(match["tenths"], 0) / 10, match.end()
    whole = _chinese(match["mixed"] or match["han"])
    if whole is not None and match["decimals"]:
        decimals = "".join(str(_DIGITS.get(digit, digit)) for digit in match["decimals"])
        whole = round(whole + float(f"0.{decimals}"), 6)
    return None if whole is None else (whole, match.end())
