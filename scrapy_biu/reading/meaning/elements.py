"""Finding the elements of a page, and the relatives and the text of an element."""

from collections.abc import Collection, Mapping
from itertools import islice
from typing import cast

from turbohtml import Element, Text

from scrapy_biu.css.style import Style
from scrapy_biu.markup import tags
from scrapy_biu.markup.nodes import select_each

_MOST_ADJACENT = 5  # siblings to look at on one side
LONGEST_SHORT_TEXT = 300  # characters. A longer text is more likely content than decoration.
_MOST_LEADING_NODES = 20  # before the first text of an element
_INLINE_WRAPPERS = 3


class Finder:
    """Finds elements by tag, class or role, mostly without a search of the whole tree."""

    def __init__(self, root: Element, styles: Mapping[Element, Style]) -> None:
        self.root = root
        self.styles = styles
        self.roles = {e: (e.attr("role") or "").strip().lower() for e in root.select("[role]")}
        values = cast("list[str]", root.xpath("/descendant::*/@class"))
        self._classes = set(" ".join(set(values)).split())

    def by_tag(self, *selectors: str) -> list[Element]:
        """The matches of each selector in turn. Each should name one tag."""
        return select_each(self.root, *selectors)

    def by_class(self, names: Collection[str]) -> list[Element]:
        """The elements that have any of the classes, in document order."""
        # Matching costs time for each name, so absent ones are left out.
        present = self._classes.intersection(names)
        return self.root.select(",".join(f".{name}" for name in present)) if present else []

    def by_role(self, role: str) -> list[Element]:
        """The elements that have an ARIA role, in document order."""
        return [element for element, own in self.roles.items() if own == role]


def class_names(element: Element) -> set[str]:
    """The classes of an element."""
    return set((element.attr("class") or "").split())


def child_elements(element: Element) -> list[Element]:
    """The children of an element, without texts and comments."""
    return [child for child in element if type(child) is Element]


def ancestors(element: Element, most: int) -> list[Element]:
    """The nearest few ancestors, from the parent up."""
    return [node for node in islice(element.ancestors, most) if type(node) is Element]


def neighbours(element: Element, forward: bool, most: int = _MOST_ADJACENT) -> list[Element]:
    """The next or previous few sibling elements, up to any text that stands between them."""
    found: list[Element] = []
    for sibling in element.next_siblings if forward else element.previous_siblings:
        if len(found) == most or (type(sibling) is Text and sibling.data.strip()):
            break
        if type(sibling) is Element:
            found.append(sibling)
    return found


def own_text(element: Element) -> str:
    """The text that stands directly in an element, and not in its children."""
    return "".join(node.data for node in element if type(node) is Text)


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
