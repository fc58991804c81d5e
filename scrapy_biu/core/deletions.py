"""An account of the text that the rules kept out of the units."""

from collections.abc import Iterator
from typing import NamedTuple

from scrapy_biu.core.lines import Reading
from scrapy_biu.core.repair import Element
from scrapy_biu.core.text import line_text, strip_unseen

_LONGEST_TEXT = 300
_LONGEST_NAME = 80


class Deletion(NamedTuple):
    position: int  # of the unit that follows
    rule: str
    element: str  # as a CSS selector would name it
    text: str


def deletions(reading: Reading) -> Iterator[Deletion]:
    title = 1 if reading.title else 0
    for position, rule, element, text in reading.omissions:
        if rule is not None:
            shown = line_text(_text(element) if text is None else text)
            if len(shown) > _LONGEST_TEXT:
                shown = f"{shown[:_LONGEST_TEXT]}…"
            yield Deletion(title + position, rule, _name(element), shown)


def _text(element: Element) -> str:
    if element.tag == "input":
        return element.get("value") or element.get("placeholder", "")
    return " ".join(element.itertext())


def _name(element: Element) -> str:
    name = f"{element.tag!s}#{element.get('id')}" if element.get("id") else str(element.tag)
    classes = element.get("class", "")[:_LONGEST_NAME].split()
    return strip_unseen(".".join([name, *classes])[:_LONGEST_NAME])
