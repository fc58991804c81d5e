"""What markup adds to the text of a line: where elements part it, and what they are named."""

from collections.abc import Collection
from itertools import islice

from scrapy_biu.analysis.bold import line_pieces
from scrapy_biu.markup.text import line_text
from scrapy_biu.model import Box, Line, Piece, Reading

_MAX_PIECES = 100  # of a line that is short enough for a headline or a byline
_MAX_HINT_LENGTH = 300
_HINT_ATTRIBUTES = ("class", "id", "rel", "itemprop", "data-testid")


def pieces_by_line(reading: Reading, lines: Collection[Line]) -> dict[Line, list[Piece]]:
    """The pieces of a few short lines."""
    wanted = set(lines)
    found = islice((pair for pair in line_pieces(reading) if pair[0] in wanted), len(wanted))
    return {line: pieces[-_MAX_PIECES:] for line, pieces in found}


def fields(pieces: list[Piece]) -> list[str]:
    """A line's text, cut wherever an element starts or ends."""
    return [text for piece in pieces if (text := line_text(piece.text))]


def hints(box: Box) -> str:
    """The attributes in which a template says what an element is for, in lower case."""
    values = (box.element.attr(name) for name in _HINT_ATTRIBUTES)
    return " ".join(value[:_MAX_HINT_LENGTH] for value in values if value).lower()
