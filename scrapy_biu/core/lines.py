"""What the walk gathers: lines of text, joined from their pieces, and where they stand."""

from dataclasses import dataclass

from scrapy_biu.core import limits, tags
from scrapy_biu.core.repair import Element
from scrapy_biu.core.text import code_text, line_text, link_gap, strip_unseen


@dataclass(slots=True, eq=False)
class Place:
    """The nearest ancestors that say what a text is."""

    kind: tags.Kind = "paragraph"
    level: int | None = None
    heading: Element | None = None
    asides: tuple[Element, ...] = ()
    list: Element | None = None
    list_depth: int = 0
    item: Element | None = None
    table: Element | None = None
    cell: Element | None = None

    def inside(self, element: Element, tag: str, code: bool) -> "Place":
        place = Place(
            "code" if code else tags.KINDS.get(tag, self.kind),
            None if code or tag in tags.KINDS else self.level,
            self.heading,
            self.asides,
            self.list,
            self.list_depth,
            self.item,
            self.table,
            self.cell,
        )
        if tag == "li":
            place.item, place.level = element, self.list_depth or 1
        elif tag in tags.LISTS:
            place.list = element
            place.list_depth += 1
        elif tag in tags.HEADINGS:
            place.heading, place.level = element, int(tag[1])
        elif tag in tags.CELLS:
            place.cell = element
        elif tag == "table":
            place.table = element
        elif tag in tags.ASIDES:
            place.asides += (element,)
        return place


Piece = tuple[str, str | None, Place]  # source text, the href of the link it is in, its place
Stretch = tuple[str, str | None]  # neighbouring pieces with one href, joined
Owner = tuple[Element, str, str, Place]  # a block element, its tag, its path, the place inside it
# Before which line, by which rule, the element, and its text if only that was left out.
Omission = tuple[int, str | None, Element, str | None]


@dataclass(slots=True)
class Line:
    text: str
    owner: Element
    tag: str
    path: str
    place: Place
    href: str | None = None  # if all of it is one link
    stretches: list[Stretch] | None = None  # if parts of it may be links


class Reading:
    """What the walk finds, all in document order."""

    def __init__(self) -> None:
        self.title: Line | None = None
        self.lines: list[Line] = []
        # List items, table parts and the like, even empty ones, each with the place around it.
        self.structures: list[tuple[str, Element, Place]] = []
        self.omissions: list[Omission] = []
        self.path_size = 0

    @property
    def all_lines(self) -> list[Line]:
        return [self.title, *self.lines] if self.title else self.lines

    def add_title(self, element: Element, path: str) -> None:
        if self.title is None and (text := line_text(element.text or "")):
            self.title = Line(text, element, "title", path, Place("title"))

    def end_line(self, pieces: list[Piece], owner: Owner) -> None:
        """Move the pieces into a new line, unless they draw nothing."""
        element, tag, path, place = owner
        while len(pieces) > 1 and pieces[-1][0].isspace():
            pieces.pop()
        if len(pieces) == 1:
            raw, href, place = pieces.pop()
            stretches = None
        else:
            raw, stretches, place = _join(pieces, place)
            href = None
            pieces.clear()
        if text := code_text(raw) if place.kind == "code" else line_text(raw):
            self.lines.append(Line(text, element, tag, path, place, href, stretches))
            self.path_size += len(path)
            if len(self.lines) > limits.MAX_UNITS or self.path_size > limits.MAX_CONTEXT:
                limits.check(len(self.lines), limits.MAX_UNITS, "units")
                limits.check(self.path_size, limits.MAX_CONTEXT, limits.CONTEXT)


def _join(pieces: list[Piece], owner_place: Place) -> tuple[str, list[Stretch] | None, Place]:
    """The pieces' text with touching links parted, their stretches, and their place."""
    groups: list[tuple[list[str], str | None]] = []
    texts: list[str] = []
    # An inline heading or list item counts if all of the line is inside it.
    place = pieces[0][2]
    for text, href, piece_place in pieces:
        if not groups or href != groups[-1][1]:
            texts = []
            groups.append((texts, href))
        texts.append(text)
        if piece_place is not place:
            place = owner_place
    stretches = [("".join(texts), href) for texts, href in groups]
    if len(stretches) == 1:
        return stretches[0][0], None if stretches[0][1] is None else stretches, place

    parts = []
    last_href = None
    for text, href in stretches:
        if seen := strip_unseen(text.strip()).lstrip():
            if href is not None and last_href not in (None, href) and place.kind != "code":
                parts.append(link_gap(seen))
            last_href = href
        parts.append(text)
    return "".join(parts), stretches, place
