"""A stretch of a sentence, with the tags by which patterns find it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from bot.language.meanings import Meaning


class Tag:
    """The tags that code gives or looks for. The grammar's files have many more, for their own use.

    Plain constants, because reading an enum's member costs more than the test that it is for.
    """

    # From the scanner
    EDGE = "EDGE"  # punctuation, and the two ends
    END = "END"
    QUESTION = "QUESTION"
    UNKNOWN = "UNKNOWN"  # in no word list
    LATIN = "LATIN"
    ENGLISH = "ENGLISH"  # a word of the English grammar, which a name or a plug's code is not
    CANTONESE = "CANTONESE"
    READ = "READ"  # has a meaning
    # Quantities, which also have their unit's tag
    QUANTITY = "QUANTITY"
    NUMBER = "NUMBER"  # has no unit
    SPELLED = "SPELLED"  # not in digits
    SPAN = "SPAN"  # from one figure to another
    FLOOR = "FLOOR"
    # Names, and their shapes
    NAME = "NAME"
    INNER = "INNER"  # may stand inside a name
    APART = "APART"  # ends a name, though another follows at once
    FOOD = "FOOD"
    CUISINE = "CUISINE"
    ORIGIN = "ORIGIN"  # a cuisine that is named for a country or a region
    DISH = "DISH"
    SHOP = "SHOP"
    SHOP_WORD = "SHOP_WORD"  # an everyday word that ends many shops' names
    OPERATOR = "OPERATOR"
    PLACE = "PLACE"
    CITY = "CITY"
    HOME = "HOME"
    WORK = "WORK"
    CAR = "CAR"
    EDIBLE = "EDIBLE"  # ends in a food or a shop
    FOODLIKE = "FOODLIKE"  # holds a character of food or cooking
    DISHLIKE = "DISHLIKE"  # ends in one
    PLACELIKE = "PLACELIKE"
    ORDINARY = "ORDINARY"  # only everyday words
    COINED = "COINED"  # holds a word that no dictionary has
    SINGLE = "SINGLE"  # one word in Latin letters, or one character
    LONG = "LONG"  # too long to pass for a name with nothing to say so
    CAPITAL = "CAPITAL"
    OWNED = "OWNED"  # as in Joe's
    # Words that say nothing by themselves
    PARTICLE = "PARTICLE"  # a pattern steps over it
    SUBJECT = "SUBJECT"  # but not over this one, which starts something new
    COURTESY = "COURTESY"
    FRAME = "FRAME"
    # Words that bear on a clause
    OPENER = "OPENER"
    AND = "AND"
    LINK = "LINK"
    DENY = "DENY"
    DENY_AFTER = "DENY_AFTER"
    WAIVE = "WAIVE"  # need not be
    WAIVE_AFTER = "WAIVE_AFTER"
    PAST = "PAST"
    AGAIN = "AGAIN"
    OTHERS = "OTHERS"
    MY_CAR = "MY_CAR"
    MINE = "MINE"
    ENQUIRY = "ENQUIRY"  # its clause asks about a place, and wishes for nothing
    REFERENT = "REFERENT"
    TASK = "TASK"  # something unsupported that is asked for outright
    PRICE = "PRICE"
    RATING = "RATING"
    EAT = "EAT"
    FIND = "FIND"
    SEEK = "SEEK"  # any verb of finding or wanting
    ASIDE = "ASIDE"  # an everyday word that is no part of a name
    ABOUT_AFTER = "ABOUT_AFTER"
    QUALITY = "QUALITY"  # a wish that no data can meet
    NEW_QUESTION = "NEW_QUESTION"
    # The name of a place that is really there, and the words around one
    MENTION = "MENTION"
    POINTER = "POINTER"  # after a word, it makes that a description: 烧烤那家, the sushi one
    DEFINITE = "DEFINITE"  # the same, before it
    VENUE = "VENUE"
    OF = "OF"
    HAVE = "HAVE"
    NEARBY = "NEARBY"
    KNOWN_PLACE = "KNOWN_PLACE"  # of the whole sentence: it is read as a question about one
    AMONG_CHARGERS = "AMONG_CHARGERS"  # of the whole sentence: the search in force is for them
    REMOVE = "REMOVE"
    COMPLAINT = "COMPLAINT"
    DRIVES = "DRIVES"  # a car's name follows


class Form(StrEnum):
    """The tags that show what sort of sentence it is. What that comes to depends on the turns before it."""

    REFERENT = "REFERENT"  # it speaks of the place in hand
    SEVERAL = "SEVERAL"  # or of all those in hand
    WHOLE_PAGE = "WHOLE_PAGE"  # which are all that are shown, and not only those last compared
    QUESTION = "QUESTION"
    YES_OR_NO = "YES_OR_NO"
    WHETHER = "WHETHER"  # the same, by a word that does not open the sentence: 吗
    HOW_MUCH_CHARGE = "HOW_MUCH_CHARGE"
    WHICH = "WHICH"
    GRADED = "GRADED"  # more, later, 高
    THAN = "THAN"  # the place named is compared with the one in hand
    THERE = "THERE"
    THANKS = "THANKS"
    TASK = "TASK"
    WANT = "WANT"
    ON_THE_WAY = "ON_THE_WAY"
    FIND = "FIND"
    NEW_QUESTION = "NEW_QUESTION"
    ONES = "ONES"  # it asks for places of a sort: 带包间的, any with wifi
    FOLLOW_UP = "FOLLOW_UP"  # 那X呢, what about
    CORRECT = "CORRECT"  # 改成, make it
    ANYHOW = "ANYHOW"  # 也行, is fine
    NOW = "NOW"
    TOO = "TOO"  # 第二家的也发我
    YOU = "YOU"
    SPEND = "SPEND"  # the money asked about is the whole, and no rate
    THEN = "THEN"
    SINGLED_OUT = "SINGLED_OUT"  # the "one" of "the one with a patio"
    BESIDE = "BESIDE"  # 旁边, next to it


class Quantity(NamedTuple):
    value: float  # the upper end of a range
    unit: str | None
    low: float | None = None
    plus: bool = False  # 4+ stars
    unit_word: str = ""


@dataclass(slots=True, eq=False)
class Token:
    start: int
    end: int
    tags: frozenset[str]  # a word's own folded spelling is among them
    meanings: tuple[Meaning, ...] = ()
    quantity: Quantity | None = None

    def has(self, tags: frozenset[str]) -> bool:
        """Whether it has any of them."""
        return not tags.isdisjoint(self.tags)


def tag_set(*tags: str) -> frozenset[str]:
    return frozenset(tags)


CODE_TAGS = frozenset(name for name in vars(Tag) if name.isupper()).union(Form)
QUIET = tag_set(Tag.PARTICLE, Tag.COURTESY, Tag.FRAME, Tag.EDGE)
