"""Finding elements by class, and the relatives of an element."""

from collections.abc import Collection
from typing import cast

from turbohtml import Element, Text

_MOST_ADJACENT = 5  # siblings to look at on one side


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
