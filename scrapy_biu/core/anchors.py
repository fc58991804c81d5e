"""The fragment that takes a browser to a heading."""

from collections.abc import Iterator
from itertools import islice

from lxml import etree

from scrapy_biu.core import tags
from scrapy_biu.core.repair import Element
from scrapy_biu.core.text import strip_unseen

_MAX_ANCHOR = 500
_LEVELS_UP = 4
_INSIDE = 30
_BY_NAME = etree.XPath("id($name)")  # lxml's HTML parser enters `<a name>` too
_SECTIONS = ("section", "article")


class Anchors:
    """Ask it about headings in document order."""

    def __init__(self) -> None:
        self._headed: set[Element] = set()
        self._firsts: dict[str | None, Element] = {}

    def of(self, heading: Element) -> str | None:
        parent = heading.getparent()
        opens_section = parent is not None and parent not in self._headed
        while parent is not None and parent not in self._headed:
            self._headed.add(parent)
            parent = parent.getparent()
        for element in _holders(heading, opens_section):
            name = element.get("id") or (element.get("name") if element.tag == "a" else None)
            if not name or len(name) > _MAX_ANCHOR or strip_unseen(name) != name:
                continue
            if self._first_named(name, element) is element:
                return name
        return None

    def _first_named(self, name: str, element: Element) -> Element:
        # `id()` is quick, but reads a name with spaces as several, and looks inside templates.
        if " " not in name:
            first: Element = next(iter(_BY_NAME(element, name=name)), element)
            if first is element or next(first.iterancestors(*tags.OPAQUE), None) is None:
                return first
        if not self._firsts:
            for node in _subtree(element.getroottree().getroot()):
                self._firsts.setdefault(node.get("id"), node)
                if node.tag == "a":
                    self._firsts.setdefault(node.get("name"), node)
        return self._firsts.get(name, element)


def _holders(heading: Element, opens_section: bool) -> Iterator[Element]:
    """The elements that begin where the heading does, the likeliest to name its section first."""
    yield heading
    if len(heading):
        yield from filter(_is_shown, islice(_subtree(heading), 1, _INSIDE))
    element = heading
    for _ in range(_LEVELS_UP):
        parent = element.getparent()
        if parent is None:
            return
        tag = parent.tag
        if opens_section and tag in _SECTIONS:
            yield parent
        previous = element.getprevious()
        while previous is not None:
            blank = []
            for node in _subtree(previous):
                if _is_text(node.tail) or (_is_shown(node) and _is_text(node.text)):
                    return
                blank.append(node)
            yield from filter(_is_shown, blank)
            previous = previous.getprevious()
        if tag in ("body", "html") or _is_text(parent.text):
            return
        yield parent
        element = parent


def _subtree(node: Element) -> Iterator[Element]:
    ahead = [node]
    while ahead:
        yield (node := ahead.pop())
        if len(node) and node.tag not in tags.OPAQUE:
            ahead += reversed(node)


def _is_text(text: str | None) -> bool:
    return bool(text and strip_unseen(text.strip()).strip())


def _is_shown(node: Element) -> bool:
    return isinstance(node.tag, str) and node.tag not in tags.OPAQUE
