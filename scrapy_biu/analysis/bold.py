"""The pieces of each line, and whether they are bold. Both need a reading with its nodes."""

from collections.abc import Iterator

from scrapy_biu.markup.text import is_drawn
from scrapy_biu.model import Line, Piece, Reading


def line_pieces(reading: Reading) -> Iterator[tuple[Line, list[Piece]]]:
    """Each line but the title, with the pieces it was joined from."""
    pieces: list[Piece] = []
    for node in reading.nodes:
        if type(node) is Piece:
            verdict = node.box.verdict
            if not (verdict.muted_by or verdict.inherited.never_text):
                pieces.append(node)
        elif type(node) is Line:
            yield node, pieces
            pieces = []


def is_bold(pieces: list[Piece]) -> bool:
    """Whether all that these pieces draw is bold, by a tag or by CSS."""
    return all("strong" in piece.box.verdict.styles or not is_drawn(piece.text) for piece in pieces)
