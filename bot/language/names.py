"""Gathers the stretches that could be names, and tags each with its shape. Patterns then give it a role."""

from itertools import groupby, pairwise

from bot.language.lexicon import lexicon
from bot.language.matcher import Sentence
from bot.language.ordinary import has_verb_ending, is_a_word, is_ordinary
from bot.language.tokens import QUIET, Tag, Token, tag_set
from data.text import fold, is_han

_IN_A_NAME = tag_set(Tag.NAME, Tag.INNER, Tag.NUMBER)
_EATEN = tag_set(Tag.FOOD, Tag.SHOP)
_NEVER_COMPOUND = tag_set(Tag.SHOP, Tag.ORIGIN)
_FROM_ANY_PART = tag_set(Tag.FOOD, Tag.SHOP, Tag.OPERATOR, Tag.UNKNOWN)
_FROM_THE_LAST_PART = tag_set(Tag.SHOP_WORD)
_NAMED_PLACE = tag_set(Tag.PLACE, Tag.CITY, Tag.PLACELIKE)
_LONGEST_PARTS = 20
_USUAL_WORDS, _USUAL_LETTERS = 3, 7


def _may_be_in_a_name(token: Token) -> bool:
    return token.has(_IN_A_NAME) and not token.meanings


def _is_no_cue_and_may_be_in_a_name(token: Token) -> bool:
    return _may_be_in_a_name(token) and lexicon().asked.keys().isdisjoint(token.tags)


def _may_end_a_name(token: Token) -> bool:
    """Pier 39 ends in a figure, and 烤羊排 in a character that is also a verb."""
    letters = lexicon().letters
    is_figure = Tag.NUMBER in token.tags and not token.has(QUIET)
    return Tag.NAME in token.tags or is_figure or token.has(letters["dish"]) or token.has(letters["place"])


def _trimmed(run: list[Token]) -> tuple[int, int]:
    """The bounds of the name in a run: words that may stand inside one are no part of its edges."""
    first, last = 0, len(run)
    while first < last and not _may_end_a_name(run[first]):
        first += 1
    while first < last and not _may_end_a_name(run[last - 1]):
        last -= 1
    return (first, last) if any(Tag.NAME in part.tags for part in run[first:last]) else (0, 0)


def _is_latin(part: Token, sentence: Sentence) -> bool:
    return not is_han(sentence.text[part.start])


def _is_everyday(part: Token, sentence: Sentence) -> bool:
    return Tag.UNKNOWN in part.tags and is_ordinary(fold(sentence.said(part)))


def _parts_latin_names(left: Token, rest: list[Token], sentence: Sentence) -> bool:
    right = rest[0]
    if Tag.ORIGIN in right.tags and _is_everyday(left, sentence):
        return True  # casual | mexican, but not smoked salmon
    if not left.has(_EATEN):
        return False
    if Tag.PLACE in right.tags or (len(rest) > 1 and Tag.PLACELIKE in rest[-1].tags):
        return True  # thai | lincoln park
    if _is_everyday(right, sentence) and has_verb_ending(sentence.said(right)):
        return True  # wings | showing
    return Tag.SHOP in left.tags and Tag.SHOP in right.tags


def _parts_chinese_names(left: Token, parts: list[Token], sentence: Sentence) -> bool:
    if sentence.text[left.end].isspace():
        return True
    if Tag.PLACE in left.tags and parts[-1].has(_EATEN):
        return True  # 三里屯 | 火锅
    if all(part.has(_NEVER_COMPOUND) for part in parts):
        return True  # 川菜 | 湘菜, 肯德基 | 麦当劳
    return len(parts) > 2 and all(Tag.CUISINE in part.tags for part in parts)  # two are one name: 海鲜火锅


def _breaks_before(parts: list[Token], index: int, sentence: Sentence) -> bool:
    """Whether two names meet here with nothing between them."""
    left = parts[index - 1]
    if Tag.APART in left.tags:
        return True
    if _is_latin(left, sentence) and _is_latin(parts[index], sentence):
        return _parts_latin_names(left, parts[index:], sentence)
    return _parts_chinese_names(left, parts, sentence)


def _shape(parts: list[Token], sentence: Sentence) -> set[str]:
    said = sentence.text[parts[0].start : parts[-1].end]
    folded, letters = fold(said), lexicon().letters
    tags: set[str] = {Tag.NAME, *(tag for part in parts for tag in part.tags & _FROM_ANY_PART)}
    if len(parts) == 1:
        tags |= parts[0].tags - {Tag.NUMBER, Tag.QUANTITY}
    tags |= parts[-1].tags & _FROM_THE_LAST_PART
    last_word = parts[-2] if len(parts) > 1 and Tag.NUMBER in parts[-1].tags else parts[-1]
    facts = {
        Tag.LATIN: _is_latin(parts[0], sentence),
        Tag.LONG: len(folded) > _USUAL_LETTERS if is_han(folded[0]) else len(parts) > _USUAL_WORDS,
        Tag.EDIBLE: parts[-1].has(_EATEN),
        Tag.SINGLE: len(folded) == 1 if is_han(folded[0]) else len(parts) == 1,
        Tag.FOODLIKE: not (letters["dish"].isdisjoint(folded) and letters["cooking"].isdisjoint(folded)),
        Tag.DISHLIKE: folded[-1] in letters["dish"],
        Tag.PLACELIKE: last_word.has(_NAMED_PLACE) or (len(folded) > 1 and folded[-1] in letters["place"]),
        Tag.ORDINARY: Tag.UNKNOWN in tags and tags.isdisjoint(_EATEN) and is_ordinary(folded),
        Tag.COINED: Tag.UNKNOWN in tags and folded.isascii() and not all(map(is_a_word, folded.split())),
        Tag.CAPITAL: said[0].isupper() and parts[0].start > 0,
        Tag.OWNED: "'s" in folded,
    }
    return tags | {tag for tag, holds in facts.items() if holds}


def _names_in(parts: list[Token], sentence: Sentence) -> list[Token]:
    cuts = [0, len(parts)]
    if len(parts) <= _LONGEST_PARTS:
        cuts[1:1] = [index for index in range(1, len(parts)) if _breaks_before(parts, index, sentence)]
    pieces = [parts[first:last] for first, last in pairwise(cuts)]
    return [Token(piece[0].start, piece[-1].end, frozenset(_shape(piece, sentence))) for piece in pieces]


def gather_names(sentence: Sentence) -> None:
    """Fold each run of unknown words, foods, shops and places into one token, or a few."""
    gathered: list[Token] = []
    is_enquiry = Tag.KNOWN_PLACE in sentence.tags  # and then 关得晚 is no name
    belongs = _is_no_cue_and_may_be_in_a_name if is_enquiry else _may_be_in_a_name
    for is_run, group in groupby(sentence.tokens, belongs):
        run = list(group)
        first, last = _trimmed(run) if is_run else (0, 0)
        names = _names_in(run[first:last], sentence) if last else []
        gathered += [*run[:first], *names, *run[last:]]
    sentence.replace_tokens(gathered)
