"""The lines that a chunk is made of, and how they are written as plain text or as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from scrapy_biu.formats.markdown import table_head, table_row, unit_markdown
from scrapy_biu.formats.nesting import Block, nested
from scrapy_biu.formats.table_rows import TableRows
from scrapy_biu.units.signs import cell_text
from scrapy_biu.units.unit import Unit

_MAX_INDENT = 8
_LONGEST_LABEL = 20
_LONGEST_CODE_LABEL = 100


class Part(Block):
    """A unit or a row of a table, as it is written in a chunk."""

    cells: Sequence[Unit] = ()  # the units of a row, in case it is too long
    header: "Part | None" = None  # the row to repeat above this part, if it begins a chunk
    leads: bool = False  # it is a heading, a term or a header, which stays with what follows
    precedes_code: bool = False

    @property
    def introduces(self) -> bool:
        """Whether it only announces what follows, as "For example:" or a tab's label does."""
        text, kind = self.unit["text"], self.unit["kind"]
        if self.is_row or kind == "code":
            return False
        # The label of a footnote, such as "[1]", ends in a bracket.
        has_no_stop = text[-1].isalnum() or text.endswith("]")
        longest = _LONGEST_CODE_LABEL if self.precedes_code else _LONGEST_LABEL
        is_label = len(text) <= longest and has_no_stop and kind != "list_item"
        return is_label or text.endswith((":", "："))


def is_term(unit: Unit) -> bool:
    """Whether a unit is a term of a description list."""
    return unit["xpath"].rpartition("/")[2].startswith("dt[") and unit["kind"] != "heading"


def unit_part(unit: Unit, as_markdown: bool, header: Part | None = None) -> Part:
    """A unit that is not written as part of a row."""
    text = unit_markdown(unit) if as_markdown else _marked(unit)
    leads = unit["kind"] in ("title", "heading") or is_term(unit)
    return Part(text, unit, header=header, leads=leads and not header)


def table_parts(table: TableRows, as_markdown: bool) -> Iterator[Part]:
    """A data table: its header and its rows, each with the cells that span into it."""
    write = table_row if as_markdown else _plain_row
    header = None
    if as_markdown or any(table.header):
        text = table_head(table) if as_markdown else write(table.header)
        header = Part(text, table.first, is_row=True, cells=table.header_units, leads=True)
        yield header
    for own, row in zip(table.rows.values(), table.spanned_rows(), strict=True):
        units = [unit for cell in own.values() for unit in cell]
        yield Part(write(table.cells(row)), table.first, is_row=True, cells=units, header=header)


def written(parts: Iterable[Part], as_markdown: bool) -> Iterator[str]:
    """The text that each part adds to a chunk that begins with the first."""
    if as_markdown:
        return nested(parts, is_excerpt=True)
    return (f"\n{part.text}" if number else part.text for number, part in enumerate(parts))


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
