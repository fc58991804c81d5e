"""Measuring and comparing short texts, such as titles and bylines."""

import re

from scrapy_biu.markup.text import UNSPACED, UNSPACED_CHARACTER

MAX_SHORT_LINE = 250  # characters of a line that may be a byline

_WORD = re.compile(rf"(?=\w)[{UNSPACED}]|[^\W_{UNSPACED}]+")
_CREDIT = re.compile(r"(?:Posted|This entry was posted) (?:by|on|in) ")  # as blogs end a post
_NEIGHBOUR = re.compile(
    r"\W?(?:[上下]一[篇条页](?!\w)|(?:previous|next)(?: post| article| story| page)? ?(?:[:»→]|$))",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<![ap]\.m)[.!?。！？…][\"”’」]?$")


def words(text: str) -> list[str]:
    """The words in lower case. Each Chinese or Japanese character counts as one."""
    return _WORD.findall(text.casefold())


def squeezed(text: str) -> str:
    """Only the letters and digits, so that "Tea-House" equals "teahouse"."""
    return "".join(words(text))


def agreement(one: set[str], other: set[str]) -> float:
    """How much two sets of words share, from 0 to 1: Dice's coefficient."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def width(text: str) -> int:
    """A length that compares across scripts: a Chinese or Japanese character counts twice."""
    return len(text) if text.isascii() else len(text) + len(UNSPACED_CHARACTER.findall(text))


def is_sentence(text: str) -> bool:
    """Whether a text ends as a sentence does."""
    return bool(_SENTENCE_END.search(text[-6:]))


def names_neighbour(text: str) -> bool:
    """Whether a line leads to the previous or the next article, as "下一篇：" does."""
    return _NEIGHBOUR.match(text) is not None


def is_prose(text: str) -> bool:
    """Whether a line is too long for a byline, or is a sentence of some length."""
    if len(text) > MAX_SHORT_LINE:
        return True
    return width(text) > 70 and is_sentence(text) and not _CREDIT.match(text)
