"""What the modules of this package find, in the terms that the verdicts understand."""

from dataclasses import dataclass, field

from turbohtml import Element, Node, Text

from scrapy_biu.model import Item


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
