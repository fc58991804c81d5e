"""Joining pieces of text into lines. Lines end, and links are parted, here and nowhere else."""

import re
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from scrapy_biu import limits
from scrapy_biu.markup.text import (
    code_text,
    drawn_range,
    is_drawn,
    is_unspaced,
    line_text,
    link_gap,
    restyled_code,
    strip_unseen,
)
from scrapy_biu.model import Box, Embed, Line, LinkSpan, Node, Piece, Place
from scrapy_biu.reading.numbers import NUMBER_STYLES, keep_numbers_apart, part_dates

Owner = tuple[Box, Place]  # the block that a line belongs to, and the place inside it

_HREF = attrgetter("box.href")
_LEADING_LABEL = re.compile(r"\A\s*+[^:：，。]{0,12}[:：]")
_UNSPACED_PROSE = re.compile(r"[，。！？]|[\u3040-\u30ff\u4e00-\u9fff]{3}")


class LineBuilder:
    """Collects the pieces of the line that is being read, and makes lines of them."""

    def __init__(self, literal: bool, keep_nodes: bool) -> None:
        self._keep_nodes = keep_nodes
        self.lines: list[Line] = []
        self.title: Line | None = None
        self.nodes: list[Node] = []
        self.embeds: list[Embed] = []
        # Those of the line that is being read.
        self.pieces: list[Piece] = []
        self.line_embeds: list[Embed] = []
        self._literal = literal

    def add_title(self, box: Box) -> None:
        """The first title that has text is the page's."""
        if self.title is None and (text := line_text(box.element.text)):
            self.title = Line(text, box, Place("title"))

    def add_embed(self, box: Box) -> None:
        """Note where an image or a control stands in the line."""
        self.embeds.append(Embed(box, len(self.lines), len(self.pieces)))
        self.line_embeds.append(self.embeds[-1])

    def add_text(self, piece: Piece, owner: Owner) -> None:
        """Add a text, which is prose, is left out, is code, or keeps its newlines."""
        verdict = piece.box.verdict
        if verdict.is_prose:
            self._add(piece, is_read=bool(self.pieces) or not piece.text.isspace())
        elif verdict.muted_by or verdict.inherited.never_text:
            self._add(piece, is_read=False)
        elif verdict.inherited.code:
            piece.text = restyled_code(piece.text, verdict.inherited.white_space)
            self._add(piece, is_read=bool(piece.text))
        else:  # its newlines are line breaks
            for number, row in enumerate(piece.text.split("\n")):
                if number:
                    self.end_line(owner)
                self._add(Piece(row, piece.box, piece.place))

    def end_code_row(self, box: Box, place: Place, always: bool = False) -> None:
        """A code block is one line of the model, so a block or `<br>` in it only adds a newline."""
        if self.pieces and (always or not self.pieces[-1].text.endswith("\n")):
            self._add(Piece("\n", box, place))

    def end_line(self, owner: Owner) -> None:
        """Make a line of the pieces so far, unless they draw nothing."""
        line = self._joined(self.pieces, owner) if self.pieces else None
        if line:
            self.lines.append(line)
            if self._keep_nodes:
                self.nodes.append(line)
            if len(self.lines) > limits.MAX_UNITS:
                limits.check(len(self.lines), limits.MAX_UNITS, "units")
        else:
            for embed in self.line_embeds:
                embed.pieces_before = None
        self.pieces.clear()
        self.line_embeds.clear()

    def _joined(self, pieces: list[Piece], owner: Owner) -> Line | None:
        while len(pieces) > 1 and pieces[-1].text.isspace():
            pieces.pop()
        first = pieces[0]
        raw, place, href = first.text, first.place, first.box.href
        has_one_href = True
        if len(pieces) > 1:
            may_join_numbers = may_have_date = False
            for piece in pieces:
                # An inline heading or list item counts only if all of the line is inside it.
                if piece.place is not place:
                    place = owner[1]
                if piece.box.href != href:
                    has_one_href = False
                if not NUMBER_STYLES.isdisjoint(piece.box.verdict.styles):
                    may_join_numbers = True
                if piece.text[-1:].isdecimal():
                    may_have_date = True
            if place.kind != "code":
                if may_join_numbers and not self._literal:
                    keep_numbers_apart(pieces)
                if may_have_date and not self._literal:
                    part_dates(pieces)
                if not has_one_href:
                    _part_links(pieces, self._literal)
            raw = "".join([piece.text for piece in pieces])

        text = code_text(raw) if place.kind == "code" else line_text(raw)
        if not text:
            return None
        line = Line(text, owner[0], place, tuple(pieces))
        if not has_one_href:
            line.links = _link_spans(line)
        elif href is not None:
            line.links = ((href, len(text) - len(text.lstrip()), len(text)),)
        return line

    def _add(self, piece: Piece, is_read: bool = True) -> None:
        if is_read:
            self.pieces.append(piece)
        if self._keep_nodes:
            self.nodes.append(piece)


def is_bold(pieces: Iterable[Piece]) -> bool:
    """Whether all that these pieces draw is bold."""
    return all(piece.is_bold or not is_drawn(piece.text) for piece in pieces)


def piece_texts(pieces: Iterable[Piece]) -> list[str]:
    """A line's text, cut wherever an element starts or ends."""
    return [text for piece in pieces if (text := line_text(piece.text))]


def piece_offsets(line: Line) -> list[tuple[int, int]]:
    """The start and end of each piece in a line of prose. One that draws nothing is empty."""
    offsets, text = [], line.text
    found = end = 0
    for piece in line.pieces:
        start = end
        if words := line_text(piece.text):
            start = text.find(words, found)
            found = start + len(words)
            start, end = drawn_range(text, start, found)
        offsets.append((start, end))
    return offsets


def _part_links(pieces: list[Piece], literal: bool) -> None:
    """Put a space between two links that touch and lead to different places."""
    last, last_href = "", None  # the last piece that had text
    is_prose = None
    for piece in pieces:
        href = piece.box.href
        seen = strip_unseen(piece.text.strip()).strip()
        if not seen:
            continue
        if href != last_href and last:
            if href is None or last_href is None:
                needs_gap = not literal and last[-1].isdecimal() and seen[0].isdecimal()
            elif not literal and (is_unspaced(last[-1]) or is_unspaced(seen[0])):
                is_prose = _is_unspaced_prose(pieces) if is_prose is None else is_prose
                needs_gap = not is_prose
            else:
                needs_gap = True
            if needs_gap:
                piece.text = link_gap(seen) + piece.text
        last, last_href = seen, href


def _is_unspaced_prose(pieces: list[Piece]) -> bool:
    """Whether the links stand in a Chinese or Japanese sentence, and not in a row after a label."""
    unlinked = "".join([piece.text for piece in pieces if piece.box.href is None])
    return _UNSPACED_PROSE.search(_LEADING_LABEL.sub("", unlinked)) is not None


def _link_spans(line: Line) -> list[LinkSpan]:
    """Find the text of each link in the finished line."""
    spans = []
    end = 0
    for href, run in groupby(line.pieces, _HREF):
        raw = "".join([piece.text for piece in run])
        words = code_text(raw).lstrip() if line.place.kind == "code" else line_text(raw)
        if words:
            start = line.text.find(words, end)
            end = start + len(words)
            if href is not None:
                spans.append((href, start, end))
    return spans
