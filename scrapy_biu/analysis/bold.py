"""The pieces of each line, and which of them are bold. Both need a reading with its nodes."""

from collections.abc import Iterator

from scrapy_biu.markup.text import is_drawn
from scrapy_biu.model import Box, Line, Piece, Reading


def line_pieces(reading: Reading) -> Iterator[tuple[Line, list[Piece]]]:
    """Each line but the title, with the pieces of text that it was made of."""
    pieces: list[Piece] = []
    for node in reading.nodes:
        if isinstance(node, Piece):
            verdict = node.box.verdict
            if not (verdict.muted_by or verdict.inherited.never_text):
                pieces.append(node)
        elif isinstance(node, Line):
            yield node, pieces
            pieces = []


def bold_boxes(reading: Reading) -> set[Box]:
    """The boxes whose text is bold, by their own tag or style or by an ancestor's."""
    found: set[Box] = set()
    for node in reading.nodes:
        if isinstance(node, Box) and (node.parent in found or node.tag in ("b", "strong")):
            found.add(node)
    return found


def is_bold(pieces: list[Piece], bold: set[Box]) -> bool:
    """Whether all that these pieces draw is bold."""
    return all(piece.box in bold or not is_drawn(piece.text) for piece in pieces)
