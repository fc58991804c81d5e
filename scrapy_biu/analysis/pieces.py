"""The pieces that each line was joined from. Only a reading with its nodes has them."""

from collections.abc import Collection, Iterator
from itertools import islice

from scrapy_biu.markup.text import is_drawn, line_text
from scrapy_biu.model import Line, Piece, Reading

_MAX_PIECES = 100  # of a line that is short enough for a headline or a byline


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


def pieces_by_line(reading: Reading, lines: Collection[Line]) -> dict[Line, list[Piece]]:
    """The pieces of a few short lines."""
    wanted = set(lines)
    found = islice((pair for pair in line_pieces(reading) if pair[0] in wanted), len(wanted))
    return {line: pieces[-_MAX_PIECES:] for line, pieces in found}


def piece_texts(pieces: list[Piece]) -> list[str]:
    """A line's text, cut wherever an element starts or ends."""
    return [text for piece in pieces if (text := line_text(piece.text))]


def is_bold(pieces: list[Piece]) -> bool:
    """Whether all that these pieces draw is bold, by a tag or by CSS."""
    return all("strong" in piece.box.verdict.styles or not is_drawn(piece.text) for piece in pieces)
