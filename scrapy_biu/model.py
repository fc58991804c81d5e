"""The plain model of a page: boxes, pieces of text, and the lines that they form.

The walk builds it once. Units, labels and formats read it, and never the parser's tree.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct, field

Kind = Literal["title", "heading", "paragraph", "list_item", "cell", "code", "quote", "caption"]
Action = Literal["keep", "unwrap", "drop"]

_INTEGER = re.compile(r"\s*+([+-]?[0-9]{1,9})(?![0-9])")


class _Record(Struct, gc=False, eq=False):
    """The base of the classes that a page makes thousands of. Dataclasses would be slower.

    The garbage collector does not see them, so they must never form a cycle of references.
    """


class SourceElement(Protocol):
    """All that may be asked of the element behind a box."""

    @property
    def tag(self) -> str:
        """Its name in the markup."""

    @property
    def text(self) -> str:
        """All the text inside it, whether or not a reader sees it."""

    @property
    def strings(self) -> Iterator[str]:
        """That text, node by node."""

    @property
    def attrs(self) -> Mapping[str, object]:
        """Its attributes. Iterate over this for their names, and ask `attr` for a value."""

    def attr(self, name: str, /) -> str | None:
        """The value of an attribute, or `None` if the element does not have it."""

    def select(self, selector: str, /) -> "Sequence[SourceElement]":
        """The elements inside it that a CSS selector matches."""


class Inherited(NamedTuple):
    """The state that an element hands down to its content."""

    visible: bool = True  # CSS `visibility`, which a child can switch on again
    white_space: str = "normal"  # or "pre" or "pre-line"
    code: bool = False  # inside a code block
    flex: bool = False  # its children are flex or grid items, each on a line of its own
    hosts_buttons: bool = False  # a button here holds text to read, such as an FAQ's question
    never_text: bool = False  # inside a script, a drawing or the like
    outside_root: bool = False  # not yet inside what the `root` rule matches
    dropped_by: str | None = None  # the rule that drops all here but what `keep` spares
    styles: tuple[str, ...] = ()  # the types of span that cover it, such as "strong" or "struck"
    in_shadow: bool = False  # inside a shadow root, where no XPath leads


class Item(NamedTuple):
    """What an editor says of a list item in other ways than by the list around it."""

    level: int = 1  # at least
    marker: str | None = None
    checked: bool | None = None  # of a task


class Verdict(Struct, eq=False):
    """What the rules make of an element. Elements that are alike share one verdict."""

    action: Action
    rule: str | None  # the rule that drops or unwraps it
    inherited: Inherited
    tag: str  # the tag that it counts as: its own, unless its ARIA role or the like says another
    name_test: str  # its own tag, as a step of an XPath can say it, or "" if it adds no step
    breaks: bool = False  # it is a block, or a `br`
    ends_line: bool = False  # like `breaks`, except in code, where a block only ends a row
    role: str | None = None  # `tag`, if that is one of `tags.STRUCTURAL`: a heading, a list...
    spared: bool = False  # `keep` matches it
    muted_by: str | None = None  # the rule that leaves out the text directly inside it
    is_prose: bool = False  # that text is read, with its white space collapsed
    styles: tuple[str, ...] = ()  # a copy of `inherited.styles`, which is quicker to reach
    numbering: str | None = None  # its `list-style-type`, as the `type` of a list would say it
    item: Item | None = None
    is_embed: bool = False  # it is an input, or an image or a dropped button that is shown
    has_other_content: bool = False  # other nodes are read in place of its children
    path: str | None = None  # its XPath, if it is read at another place than its own
    # A cache of the verdicts on those children that no selector or style affects, by tag.
    children: dict[str, "Verdict"] = field(default_factory=dict)


class Place(_Record):
    """The nearest ancestors that say what a text is."""

    kind: Kind = "paragraph"
    level: int | None = None
    heading: "Box | None" = None
    asides: "tuple[Box, ...]" = ()  # outermost first
    list: "Box | None" = None
    list_depth: int = 0
    item: "Box | None" = None
    table: "Box | None" = None
    cell: "Box | None" = None
    entry: "Box | None" = None  # a term or its definition


class Box(_Record):
    """An element that the walk met, block or inline."""

    tag: str
    element: SourceElement
    parent: "Box | None"
    verdict: Verdict
    position: int  # among the siblings with its tag, from 1, as in XPath
    around: Place  # where it stands. The place of its content may refer to the box itself.
    href: str | None  # of the link that its content is in

    def integer(self, attribute: str, default: int) -> int:
        """An attribute such as `start` or `colspan`, as HTML reads numbers: "3px" is 3."""
        value = self.element.attr(attribute)
        match = _INTEGER.match(value) if value else None
        return int(match[1]) if match else default


def ancestry(box: Box | None, stop: Collection[Box] = ()) -> Iterator[Box]:
    """A box and its ancestors, up to the first that is in `stop`."""
    while box is not None and box not in stop:
        yield box
        box = box.parent


class Piece(_Record):
    """A run of source text. The boxes above it say what spans it: a link, emphasis, code..."""

    text: str
    box: Box
    place: Place

    @property
    def is_bold(self) -> bool:
        """Whether it is bold, by a tag or by CSS."""
        return "strong" in self.box.verdict.styles


LinkSpan = tuple[str, int, int]  # an href, and the start and end of its text in the line


class Line(_Record):
    """The text between two line breaks. Each becomes a unit."""

    text: str
    box: Box  # the block that owns it
    place: Place
    pieces: Sequence[Piece] = ()  # that its text was joined from. The title has none.
    links: Sequence[LinkSpan] = ()


class Embed(_Record):
    """An image, an input or a button, which a reader sees among the text."""

    box: Box
    line: int  # the index in `Reading.lines` of its line, or else of the next one
    pieces_before: int | None  # in its line. `None` if it stands between two lines.


class Comment(NamedTuple):
    """An HTML comment, which only the XHTML may keep."""

    text: str
    box: Box


Node = Box | Piece | Comment | Line


@dataclass(eq=False, repr=False)
class Reading:
    """Everything that the walk found. All lists are in document order."""

    root: Box
    lines: list[Line]
    title: Line | None
    structures: list[Box]  # the boxes that have a role, empty ones included
    embeds: list[Embed]
    anchors: Mapping[Box, str | None]  # the fragment that leads to each heading and term
    # If the walk was told to keep them: every box, text and comment, read or not, and each line
    # after its pieces.
    nodes: list[Node]

    @cached_property
    def all_lines(self) -> list[Line]:
        """One line for each unit. The title comes first, wherever the page put it."""
        return [self.title, *self.lines] if self.title else self.lines
