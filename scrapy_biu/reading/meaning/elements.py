"""Finding elements by class, and the relatives of an element."""

from collections.abc import Collection
from itertools import islice
from typing import cast

from turbohtml import Element, Text

from scrapy_biu.markup import tags

_MOST_ADJACENT = 5  # siblings to look at on one side
LONGEST_SHORT_TEXT = 300  # characters. A longer text is more likely content than decoration.
_MOST_LEADING_NODES = 20  # before the first text of an element
_INLINE_WRAPPERS = 3


class Classes:
    """Finds elements by class. Matching costs time for each name, so absent ones are left out."""

    def __init__(self, root: Element) -> None:
        self._root = root
        values = cast("list[str]", root.xpath("/descendant::*/@class"))
        self._on_page = set(" ".join(set(values)).split())

    def find(self, names: Collection[str]) -> list[Element]:
        """The elements that have any of the classes, in document order."""
        present = self._on_page.intersection(names)
        return self._root.select(",".join(f".{name}" for name in present)) if present else []


def class_names(element: Element) -> list[str]:
    """The classes of an element."""
    return (element.attr("class") or "").split()


def child_elements(element: Element) -> list[Element]:
    """The children of an element, without texts and comments."""
    return [child for child in element if type(child) is Element]


def ancestors(element: Element, most: int) -> list[Element]:
    """The nearest few ancestors, from the parent up."""
    found: list[Element] = []
    parent = element.parent
    while type(parent) is Element and len(found) < most:
        found.append(parent)
        parent = parent.parent
    return found


def adjacent_elements(element: Element, forward: bool) -> list[Element]:
    """The next or previous few sibling elements, up to any text that stands between them."""
    found: list[Element] = []
    for sibling in element.next_siblings if forward else element.previous_siblings:
        if len(found) == _MOST_ADJACENT or (type(sibling) is Text and sibling.data.strip()):
            break
        if type(sibling) is Element:
            found.append(sibling)
    return found


def short_text(element: Element) -> str | None:
    """An element's text, or `None` if it is long. It stops reading as soon as that is clear."""
    text = ""
    for part in element.stripped_strings:
        text = f"{text} {part}"
        if len(text) > LONGEST_SHORT_TEXT:
            return None
    return text.lstrip()


def first_text(element: Element) -> Text | None:
    """The first text node in an element that is not blank, if it comes early."""
    leading = islice(element.descendants, _MOST_LEADING_NODES)
    return next((node for node in leading if type(node) is Text and node.data.strip()), None)


def text_beside(element: Element, forward: bool) -> str:
    """The text node that touches an element on one side, or "" at the edge of a block."""
    for wrapper in (element, *ancestors(element, _INLINE_WRAPPERS)):
        if wrapper is not element and wrapper.tag in tags.BREAKING:
            break
        siblings = wrapper.next_siblings if forward else wrapper.previous_siblings
        for node in islice(siblings, _MOST_ADJACENT):
            while type(node) is Element and node.tag not in tags.BREAKING and len(node):
                node = node[0 if forward else -1]
            if type(node) is Text or (type(node) is Element and node.tag in tags.BREAKING):
                return node.data if type(node) is Text else ""
    return ""
