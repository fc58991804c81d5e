"""The lines that a chunk is made of, and how they are written as plain text or as Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from scrapy_biu.formats.markdown import (
    markdown_lines,
    table_block,
    table_head,
    table_row,
    unit_blocks,
)
from scrapy_biu.formats.nesting import Block
from scrapy_biu.formats.table_rows import TableRows
from scrapy_biu.units.signs import cell_text
from scrapy_biu.units.unit import Unit

_MAX_INDENT = 8
_LONGEST_LABEL = 20
_LONGEST_CODE_LABEL = 100


@dataclass(eq=False)
class Part:
    """A unit, or a row of a table."""

    unit: Unit  # for a row, the first unit of its table
    row: list[str] | None = None  # the written lines of a row
    cells: list[Unit] = field(default_factory=list)  # its units, in case it is too long
    header: "Part | None" = None  # the row to repeat above this part, if it begins a chunk
    leads: bool = False  # it is a heading, a term or a header, which stays with what follows
    precedes_code: bool = False

    def size(self, as_markdown: bool) -> int:
        """A lower bound on the characters that this part takes in a chunk."""
        if self.row:
            return sum(map(len, self.row))
        last = self.written[-1] if as_markdown else self.unit
        return sum(map(len, last.lines)) if isinstance(last, Block) else len(self.unit["text"])

    @cached_property
    def written(self) -> Sequence[Unit | Block]:
        """Its Markdown, which every size of chunk that is tried can share."""
        # A heading is written together with its other lines.
        return [self.unit] if self.unit["kind"] in ("heading", "title") else unit_blocks(self.unit)

    @property
    def introduces(self) -> bool:
        """Whether it only announces what follows, as "For example:" or a tab's label does."""
        text, kind = self.unit["text"], self.unit["kind"]
        if self.row or kind == "code":
            return False
        # The label of a footnote, such as "[1]", ends in a bracket.
        has_no_stop = text[-1].isalnum() or text.endswith("]")
        longest = _LONGEST_CODE_LABEL if self.precedes_code else _LONGEST_LABEL
        is_label = len(text) <= longest and has_no_stop and kind != "list_item"
        return is_label or text.endswith((":", "："))


def is_term(unit: Unit) -> bool:
    """Whether a unit is a term of a description list."""
    return unit["xpath"].rpartition("/")[2].startswith("dt[") and unit["kind"] != "heading"


def unit_part(unit: Unit) -> Part:
    """A unit that is in no data table."""
    return Part(unit, leads=unit["kind"] in ("title", "heading") or is_term(unit))


def table_parts(table: TableRows, as_markdown: bool) -> list[Part]:
    """A data table: its title, its header and its rows, each with the cells that span into it."""
    write = table_row if as_markdown else _plain_row
    parts = [Part(unit, leads=True) for unit in table.title]
    header = None
    if table.names or as_markdown:
        head = table_head(table) if as_markdown else [write(map(table.header, table.columns))]
        units = [unit for row in table.header_rows for cell in row.values() for unit in cell]
        header = Part(table.first, head, units, leads=True)
        parts.append(header)
    for own, row in zip(table.rows.values(), table.spanned_rows(), strict=True):
        line = write(row.get(column, "") for column in table.columns)
        parts.append(Part(table.first, [line], [u for cell in own.values() for u in cell], header))
    return parts


def plain_text(parts: list[Part]) -> str:
    """One line for each part."""
    return "\n".join([part.row[0] if part.row else _marked(part.unit) for part in parts])


def markdown_text(parts: list[Part]) -> str:
    """The parts as a Markdown document of their own, so that no fence or table is left open."""
    blocks: list[Unit | Block] = []
    table: list[str] = []  # the lines of the table that the last part was in
    for part in parts:
        if part.row is None:
            blocks += part.written
            table = []
        elif part.header and table:
            table += part.row
        else:
            table = [*part.row]
            blocks.append(table_block(table, part.unit))
    return "\n".join(markdown_lines(blocks, is_excerpt=True))


def _marked(unit: Unit) -> str:
    marker, text = unit["marker"], unit["text"]
    if not marker:
        return text
    if unit["kind"] == "code":  # its first line must keep its indentation
        return text if marker == "-" else f"{marker}\n{text}"
    depth = min(unit["level"] or 1, _MAX_INDENT) if unit["kind"] == "list_item" else 1
    return f"{'  ' * (depth - 1)}{marker} {text}"


def _plain_row(cells: Iterable[list[Unit] | str]) -> str:
    lines = ([cell] if isinstance(cell, str) else [unit["text"] for unit in cell] for cell in cells)
    return " | ".join(cell_text(texts, " ") for texts in lines).strip()
