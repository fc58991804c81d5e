"""What the markup of a line adds to its text: where its elements part it, and their names."""

from collections.abc import Collection, Iterator

from scrapy_biu.markup.text import line_text
from scrapy_biu.model import Box, Line, Piece, Reading

_MAX_NODES = 150  # of one line
_HINT_ATTRIBUTES = ("class", "id", "rel", "itemprop", "data-testid")


def pieces_by_line(reading: Reading, lines: Collection[Line]) -> dict[Line, list[Piece]]:
    """The pieces of text that each of these lines was joined from."""
    wanted, nodes = set(lines), reading.nodes
    found: dict[Line, list[Piece]] = {}
    position = 0
    for line in filter(wanted.__contains__, reading.lines):
        position = nodes.index(line, position)
        pieces = []
        for node in reversed(nodes[max(0, position - _MAX_NODES) : position]):
            if type(node) is Line:
                break
            if type(node) is Piece and _is_read(node.box):
                pieces.append(node)
        found[line] = pieces[::-1]
    return found


def fields(pieces: list[Piece]) -> list[str]:
    """A line's text, cut wherever an element starts or ends."""
    return [text for piece in pieces if (text := line_text(piece.text))]


def hints(box: Box) -> str:
    """The attributes in which a template says what an element is for, in lower case."""
    values = (box.element.attr(name) for name in _HINT_ATTRIBUTES)
    return " ".join(value[:300] for value in values if value).lower()


def ancestry(box: Box | None, stop: Collection[Box] = ()) -> Iterator[Box]:
    """A box and its ancestors, up to the first that is in `stop`."""
    while box is not None and box not in stop:
        yield box
        box = box.parent


def _is_read(box: Box) -> bool:
    return not box.verdict.muted_by and not box.verdict.inherited.never_text
