"""What the modules of this package find, in the terms that the verdicts understand."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import cast

from turbohtml import Element, Node, Text


@dataclass
class Marks:
    """How to read some elements of a page. The tree itself is never changed."""

    decoration: set[Element] = field(default_factory=set)  # to drop
    tags: dict[Element, str] = field(default_factory=dict)  # to read as if they had another tag
    shown: set[Element] = field(default_factory=set)  # to read although they are hidden
    inline: set[Element] = field(default_factory=set)  # to keep in their line, whatever their style
    # To read these nodes in place of their own children.
    contents: dict[Element, list[Node]] = field(default_factory=dict)
    formulas: set[Element] = field(default_factory=set)
    shadow_hosts: set[Element] = field(default_factory=set)
    # Elements that are read at another place, each by the stand-in that is put there.
    moved: dict[Element, Element] = field(default_factory=dict)

    def read_as_text(self, element: Element, text: str, is_block: bool = False) -> None:
        """Read an element, which may be an image or a script, as if it held just this text."""
        self.tags[element] = "div" if is_block else "span"
        self.contents[element] = [Text(text)]
        if not is_block:
            self.inline.add(element)

    @property
    def elements(self) -> set[Element]:
        """All that have a mark."""
        return self.decoration.union(
            self.tags, self.shown, self.inline, self.contents, self.moved, self.moved.values()
        )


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


_MOST_ADJACENT = 5
