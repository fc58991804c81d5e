"""Pairs from lines of text: `Label: value`, or a label with its value on the next line."""

import re
from collections.abc import Iterator

from scrapy_biu import limits
from scrapy_biu.analysis.pairs.keys import COLONS, Found, tidy_label
from scrapy_biu.analysis.pairs.splitting import labelled_values, starts_with_label
from scrapy_biu.model import Line, Reading
from scrapy_biu.reading.lines import is_bold

MAX_COLONS = 50_000  # on one page

_LONGEST_VALUE_BELOW = 200
_COLON = re.compile("[:：]")
_WORD = re.compile(r"\w")


def from_lines(reading: Reading, taken: set[Line]) -> Iterator[Found]:
    """The pairs in the lines that other pairs have not taken."""
    budget = limits.Budget(MAX_COLONS, "colons in the lines that may hold pairs")
    title = reading.title.text if reading.title else ""
    for number, line in enumerate(reading.lines):
        colons = sum(map(line.text.count, COLONS))
        if not colons or line in taken or line.place.kind == "code":
            continue
        budget.spend(colons)
        found = list(labelled_values(line))
        if len(found) == 1 and not found[0].value:
            below = reading.lines[number + 1 : number + 3]
            if below and below[0] not in taken and _is_value_below(line, *below):
                yield Found(found[0].label, below[0].text, below[0].box, [line, below[0]])
        elif found and not _is_running_text(line, title, len(found)):
            for label, value in found:
                if _WORD.search(value):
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
