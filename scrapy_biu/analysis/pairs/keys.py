"""What a label looks like, and how it is tidied."""

import re
from typing import NamedTuple

from scrapy_biu.markup.text import UNSPACED, UNSPACED_CHARACTER
from scrapy_biu.model import Box, Line

COLONS = (":", "：")
# The colon of a time, a ratio, a URL, a C++ name or a word such as "og:title" ends no label.
LABELS_COLON = re.compile(
    r"(?<!\d)：|：(?!\d\d(?!\d))|(?<![\d:]):(?!//|:|(?<=[A-Za-z]:)[a-z])|(?<=\d):(?![\d:])"
)
LONGEST_LABEL = 60  # characters, numbering and spacing included
_MOST_WORDS = 5
_MOST_WORDS_IF_MARKED = 8
_CHARACTERS_IN_A_WORD = 3  # of Chinese

_NUMBERING = re.compile(
    r"""(?: [(（](?:\d{1,2}|[一二三四五六七八九十]{1,3}|[a-z])[)）] [.、]?
    | \d{1,2}(?:\.\d{1,2})+ (?:[.、．]|\s(?![a-zA-Z]{1,3}\b)|(?=[\u4e00-\u9fff]))
    | (?:\d{1,2}|[一二三四五六七八九十]{1,3}) \s?[.、．)）](?!\d) | [a-z]\)
    | [①-⑳⒈-⒛•·▪■●◆★※] | [*–—-](?=\s|[\u4e00-\u9fff]) )\s*""",
    re.VERBOSE,
)
_SPACE_IN_CHINESE = re.compile(rf"(?<=[{UNSPACED}])\s+(?=[{UNSPACED}])")
_BRACKETED = re.compile(r"[(（][^()（）]*[)）]")
_LETTER = re.compile(r"[^\W\d_]")
_NOT_IN_LABEL = re.compile(r"[,;!?，。；！？“”\"《》「」|{}=<>^$:：(（]|\w{4}\.\s")
# Words that make a clause of what comes before a colon.
_CLAUSE = re.compile(
    r"""\b(?: [Ww]e|[Yy]ou|[Hh]e|[Ss]he|[Tt]hey|I(?=['’]|\ [a-z])|[Ii]t|[Tt]his|[Tt]hese|[Hh]ere
    | [Tt]here|that|is|are|was|were|has|have|will|said|says|wrote|writes|asked|added|replied
    | includes?|including|follows|following|such\ as|[Ff]or\ (?:example|instance)|schrieb|écrit)\b
    | (?:如下|(?<!小)说|表示|指出|认为|强调
        |写道|说道|问道|包括|例如|比如|分别为|是|(?<![目标])的|所言|名言|一句)$
    | ^(?:我|你|他|她|请(?!求)|现将|如$|即$) | 以下|下列""",
    re.VERBOSE,
)
# Some shops put direction marks around the colon.
PADDING = " \u200e\u200f"


class Found(NamedTuple):
    """A pair, the element that holds its value, and the lines that it uses, from its label on."""

    label: str
    value: str
    box: Box
    lines: list[Line]


def tidy_label(text: str) -> str:
    """A label without its colon, its numbering, and the spacing between Chinese characters.

    >>> tidy_label("2、联 系 人：")
    '联系人'
    """
    text = " ".join(text.split()).rstrip(":：" + PADDING)
    if numbering := _NUMBERING.match(text):
        text = text[numbering.end() :] or text
    text = _SPACE_IN_CHINESE.sub("", text)
    if text[:1] in "[【" and text[-1:] in "]】":
        text = text[1:-1]
    return text


def starts_with_label(text: str) -> bool:
    """Whether a line's text begins with a label and its colon."""
    colon = LABELS_COLON.search(text, 0, LONGEST_LABEL + 3)
    return colon is not None and is_label(text[: colon.start()])


def is_label(text: str, is_marked: bool = False) -> bool:
    """Whether text names something, unlike a clause. Markup that sets it apart allows more."""
    if len(text) > LONGEST_LABEL:
        return False
    label = _BRACKETED.sub("", tidy_label(text)).strip()
    if not _LETTER.search(label) or _NOT_IN_LABEL.search(label):
        return False
    chinese = len(UNSPACED_CHARACTER.findall(label))
    words = len(UNSPACED_CHARACTER.sub(" ", label).split()) + chinese / _CHARACTERS_IN_A_WORD
    if is_marked:
        return words <= _MOST_WORDS_IF_MARKED and not (words > 1 and _CLAUSE.search(label))
    return words <= _MOST_WORDS and not _CLAUSE.search(label)
