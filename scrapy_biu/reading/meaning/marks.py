"""What each step of the survey works with: a finder of elements, and the marks that it leaves."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import cast

from turbohtml import Element, Node, Text

from scrapy_biu.css.style import Style
from scrapy_biu.markup.nodes import select_each
from scrapy_biu.model import Item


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
    wrappers: set[Element] = field(default_factory=set)  # new elements, which are in no path
    items: dict[Element, Item] = field(default_factory=dict)
    # Each element that is read elsewhere, and its stand-in: a new element that is read there.
    moved: dict[Element, Element] = field(default_factory=dict)

    def content(self, element: Element) -> list[Node]:
        """The nodes that are read in an element, by the marks so far."""
        return self.contents[element] if element in self.contents else list(element)

    def read_as_text(self, element: Element, text: str, is_block: bool = False) -> None:
        """Read an element, which may be an image or a script, as if it held just this text."""
        self.tags[element] = "div" if is_block else "span"
        self.contents[element] = [Text(text)]
        if not is_block:
            self.inline.add(element)

    @property
    def elements(self) -> set[Element]:
        """All that have a mark."""
        marked = self.tags, self.shown, self.inline, self.contents, self.items, self.moved
        return self.decoration.union(*marked, self.moved.values())
