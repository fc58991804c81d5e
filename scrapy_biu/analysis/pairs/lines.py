"""Pairs from lines of text: `Label: value`, or a label with its value on the next line."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from scrapy_biu import limits
from scrapy_biu.analysis.dates import find_dates, first_mention
from scrapy_biu.analysis.pairs.keys import (
    COLONS,
    LABELS_COLON,
    LONGEST_LABEL,
    PADDING,
    Found,
    is_label,
    starts_with_label,
    tidy_label,
)
from scrapy_biu.markup.text import UNSPACED_CHARACTER, line_text
from scrapy_biu.model import Box, Line, Reading, ancestry
from scrapy_biu.reading.lines import is_bold, piece_offsets

MAX_COLONS = 50_000  # on one page

_LONGEST_VALUE_BELOW = 200
_LONGEST_CREDIT = 200
_MOST_STARTS = 6  # to try before each colon, which keeps the work linear
_LEVELS = 3  # of inline elements around a text

_COLON = re.compile("[:：]")
_WORD = re.compile(r"\w")
# What may part a value from the next label in its line.
_SEPARATORS = " |｜/·•,，;；、"
_GAP = re.compile(r"\s[|｜/·•]\s|[|｜;；,，。]|\s")
_WIDE_SPACE = re.compile(r"[\xa0\u2002\u2003\u3000]|[ ]{2}")
_SPREAD_LABEL = re.compile(r"(?<!\S)(?:[\u4e00-\u9fff] )+[\u4e00-\u9fff] ?$")
# In a Chinese byline, the date follows the source or the author with no label of its own.
_CREDIT_LABEL = re.compile(r"\w{0,2}(?:[来來]源|作者|编辑)")

# The offsets in a line where an element starts or a wide space ends, and whether bold text follows.
Edges = dict[int, bool]


def from_lines(reading: Reading, taken: set[Line]) -> Iterator[Found]:
    """The pairs in the lines that other pairs have not taken."""
    budget = limits.Budget(MAX_COLONS, "colons in the lines that may hold pairs")
    title = reading.title.text if reading.title else ""
    for number, line in enumerate(reading.lines):
        colons = sum(map(line.text.count, COLONS))
        if not colons or line in taken or line.place.kind == "code":
            continue
        budget.spend(colons)
        found = list(_labelled_values(line))
        is_field = found and not _is_running_text(line, title, len(found))
        for label, value in found:
            if len(found) == 1 and not value:
                below = reading.lines[number + 1 : number + 3]
                if below and below[0] not in taken and _is_value_below(line, *below):
                    yield Found(label, below[0].text, below[0].box, [line, below[0]])
            elif is_field and _WORD.search(value):
                yield Found(label, value, line.box, [line])


def _is_running_text(line: Line, title: str, labels: int) -> bool:
    """Whether the colons of a line are only punctuation."""
    if labels == 1:
        return _is_headline(line, title) or _is_sentence(line)
    # Chinese templates put a whole byline in a heading.
    return "：" not in line.text and _is_headline(line, title)


def _is_value_below(label: Line, value: Line, after: Line | None = None) -> bool:
    """Whether the next line is the value of a bare label, and not the first of a passage."""
    if len(value.text) > _LONGEST_VALUE_BELOW or value.place.kind in ("heading", "code"):
        return False
    if value.place.cell is not label.place.cell or value.place.item is not label.place.item:
        return False
    if starts_with_label(value.text) or value.text.endswith(COLONS) or not _WORD.search(value.text):
        return False
    wrapper = label.box if label.box in (value.box, value.box.parent) else label.box.parent
    if wrapper not in (value.box, value.box.parent):
        return False
    if after is None or wrapper not in (after.box, after.box.parent):
        return True
    return starts_with_label(after.text)


def _is_headline(line: Line, title: str) -> bool:
    """Headlines often have a colon, as in "Tea: a history", and so do the links to them."""
    label = _COLON.split(line.text, maxsplit=1)[0]
    is_linked = any(start < len(label) < end - 1 for _, start, end in line.links)
    # Chinese notices put their numbered fields in headings.
    is_field = "：" in line.text and _is_numbered(line.text)
    return (
        (line.place.kind == "heading" and not is_field) or is_linked or title.startswith(line.text)
    )


def _is_sentence(line: Line) -> bool:
    """Whether a line is prose with a colon, as in "One tip: let the water cool first."."""
    drawn = [piece for piece in line.pieces if piece.text.strip()]
    if is_bold(drawn[:1]) and not is_bold(drawn):  # a bold label
        return False
    label, value = (part.strip() for part in _COLON.split(line.text, maxsplit=1))
    if value.startswith(tuple('"“„«「')) and value.rstrip('"”“»」 ').endswith(tuple(".!?。！？")):
        return True
    if value.endswith(("。", "！", "？")):
        # Fields end in a full stop too, but have a short label or a number.
        return len(tidy_label(label)) > 6 and "，" in value and not _is_numbered(label)
    if not value.endswith((".", "!", "?")):
        return False
    runs_on = len(label.split()) > 2 or value[:1].islower()
    return len(value.split()) > (3 if runs_on else 25)


def _is_numbered(text: str) -> bool:
    return tidy_label(text)[:1] != text[:1]


def _labelled_values(line: Line) -> Iterator[tuple[str, str]]:
    """Each tidied label of a line, with its value or "". A line that begins in prose has none."""
    text = line.text
    colons = [match.start() for match in LABELS_COLON.finditer(text)]
    if not colons:
        return
    edges = _edges(line)
    first = _first_label(text, colons[0], edges)
    if first is None:
        return
    labels = [(first, colons[0])]  # the start of each label, and its colon
    for previous, colon in pairwise(colons):
        start = _later_label(text, previous + 1, colon, edges)
        if start is not None:
            labels.append((start, colon))
    fields = _fields(line)
    ends = [*(start for start, _ in labels[1:]), len(text)]
    for (start, colon), end in zip(labels, ends, strict=True):
        label, value = text[start:colon], text[colon + 1 : end]
        if text[colon + 1 : fields.get(start, 0)].strip(PADDING):
            value = value[: fields[start] - colon - 1]
        if end < len(text):
            value = value.rstrip(PADDING + _SEPARATORS + "[【(（")
        for opening, closing in ("[]", "【】", "()", "（）"):  # as in "【字体：大 中 小】"
            if label.startswith(opening) and closing not in label:
                label, value = label[1:], value.partition(closing)[0]
        label = tidy_label(label)
        if _CREDIT_LABEL.fullmatch(label):
            value = _before_date(value)
        yield label, value.lstrip(PADDING).rstrip(PADDING + "；;|｜")


def _before_date(value: str) -> str:
    """A name without the date after it, unless that date is part of a longer text."""
    for date in find_dates(value[:_LONGEST_CREDIT], None):
        name = value[: date.start].rstrip()
        if name and (date.end >= len(value.rstrip()) or "T" in date.iso):
            return name
    return value


def _edges(line: Line) -> Edges:
    edges: Edges = {}
    end = 0
    for piece in line.pieces:
        for part in _WIDE_SPACE.split(piece.text):
            if words := line_text(part):
                start = line.text.find(words, end, end + len(words) + 2)
                if start < 0:
                    return edges
                edges[start] = piece.is_bold
                end = start + len(words)
    return edges


def _fields(line: Line) -> dict[int, int]:
    """By its start, the end of each element of a line that another field follows.

    Word processors cut a text into elements too, but style them, and keep its spaces inside them.
    """
    starts: dict[Box, int] = {}
    fields = {}
    pieces = zip(line.pieces, piece_offsets(line), strict=True)
    drawn = [(piece, start, end) for piece, (start, end) in pieces if start < end]
    for (piece, start, end), (following, after, _) in pairwise(drawn):
        own, next_ = ([*islice(ancestry(p.box, [line.box]), _LEVELS)] for p in (piece, following))
        for box in own:
            starts.setdefault(box, start)
        siblings = [(a, b) for a in own for b in next_ if a is not b and a.parent is b.parent]
        has_space = " " in (piece.text[-1], following.text[0]) and "\n" not in piece.text
        begins_word = line.text[after].isalpha() and not line.text[after].islower()
        if siblings and all(map(_is_field, siblings[0])) and begins_word and not has_space:
            fields[starts[siblings[0][0]]] = end
    return fields


def _is_field(box: Box) -> bool:
    is_styled = box.element.attr("style") or box.element.attr("lang")
    return box.tag in ("span", "div", "li", "p") and not is_styled


def _first_label(text: str, colon: int, edges: Edges) -> int | None:
    """Where the label before a line's first colon starts: with the line, or after a byline."""
    if colon > LONGEST_LABEL:
        return None
    elements, gaps = _possible_starts(text, 0, colon, edges)
    # "Ann" and "Published" in two elements that touch are two words.
    for start in elements:
        if start and text[start - 1].islower() and text[start].isupper():
            return start
    date = first_mention(text[:colon])
    if date is None or not any(map(str.isdigit, text[:colon])):
        return 0 if is_label(text[:colon].lstrip("(（"), is_marked=edges.get(0, False)) else None
    return min((start for start in elements + gaps if start > date), default=None)


def _later_label(text: str, after: int, colon: int, edges: Edges) -> int | None:
    """Where the value that starts at `after` ends, and the label before the next colon starts."""
    low = max(after, colon - LONGEST_LABEL)
    low += text.startswith(" ", low)
    if spread := _SPREAD_LABEL.search(text, low, colon):
        return spread.start()
    elements, gaps = _possible_starts(text, low, colon, edges)
    # Bold text is the label, however many elements it is split over.
    if bold := [start for start in elements if edges[start] and start > low]:
        return bold[0]
    # A label right after a colon leaves the one before it without a value.
    if elements and (elements[-1] > low or " " not in text[low:colon]):
        return elements[-1]
    # Punctuation parts two pairs, unless a sentence runs on after it in lower case.
    parted = [start for start in gaps if text[start - 1] != " " or text[start - 2] in _SEPARATORS]
    if parted:
        label = text[parted[0] : colon].split()
        runs_on = len(label) > 2 and label[0].islower()
        return None if runs_on else parted[0]
    if UNSPACED_CHARACTER.match(text, colon - 1):
        return max(gaps, default=None)
    # Where only a space parts them, a capital tells the label from the short value before it.
    capitals = [start for start in gaps if text[start].isupper()]
    return capitals[-1] if capitals and colon - after <= LONGEST_LABEL else None


def _possible_starts(text: str, low: int, colon: int, edges: Edges) -> tuple[list[int], list[int]]:
    """Where a label could start before a colon: at the edges of elements, and after gaps."""

    def starts_label(start: int) -> bool:
        label = text[start:colon].strip()
        return len(label) > 1 and (label[0].isalpha() or label[0] in "[【") and is_label(label)

    elements = [start for start in range(low, colon) if start in edges]
    gaps = [match.end() for match in _GAP.finditer(text, low, colon)]
    return (
        list(filter(starts_label, elements[-_MOST_STARTS:])),
        list(filter(starts_label, gaps[-_MOST_STARTS:])),
    )
