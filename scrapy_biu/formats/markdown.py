"""Units as CommonMark, with GitHub's tables."""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from scrapy_biu.formats import escaping
from scrapy_biu.formats.grids import Grid, blocks
from scrapy_biu.formats.headings import same_heading
from scrapy_biu.units.unit import Unit, main_units

NEEDED_KEYS = ("text", "kind", "xpath", "level", "marker", "links", "cell")

# Markdown parsers drop what is nested much deeper.
_MAX_NESTING = 8
_CONTAINER_STEP = re.compile(r"/(li|blockquote|ul|ol)\[\d+]")
_VALID_MARKER = re.compile(r"[0-9]{1,9}\.")
_REFUSED_SCHEMES = ("data:", "vbscript:", "file:")  # renderers would show the link's source


class _Container(NamedTuple):
    """A quote or a list item, known by its path."""

    path: str
    is_item: bool

    @property
    def list_path(self) -> str:
        return self.path.rpartition("/")[0]


def markdown(units: list[Unit], main_only: bool = True) -> str:
    if main_only:
        units = _with_headline(main_units(units), units)
    has_top_heading = any(map(_is_h1, units))
    writer = _Writer()
    for block in blocks(units):
        if isinstance(block, Grid):
            for unit in block.title:
                writer.add([escaping.paragraph(_inline(unit))], *_around_table(unit))
            writer.add(_table(block), *_around_table(block.first))
        elif block["kind"] == "title":
            if not has_top_heading:
                writer.add([escaping.heading(_inline(block), 1)], "")
        elif block["kind"] == "heading":
            writer.add_heading(block)
        elif block["kind"] == "code":
            writer.add(escaping.fenced(block["text"]), block["xpath"], block["marker"])
        else:
            writer.add([escaping.paragraph(_inline(block))], block["xpath"], block["marker"])
    return "".join(f"{line}\n" for line in writer.finish())


def _with_headline(main: list[Unit], units: list[Unit]) -> list[Unit]:
    """An article's headline is not labelled as part of its body, but a document needs it."""
    if not main or any(map(_is_h1, main)):
        return main
    above = list(takewhile(lambda unit: unit is not main[0], units))
    h1 = next(filter(_is_h1, reversed(above)), None)
    if h1 is None:
        return main
    # Many sites make their own name the h1: as a link home, or above the real headline.
    begins_title = units[0]["kind"] == "title" and units[0]["text"].startswith(h1["text"])
    nearest = next(unit for unit in reversed([*above, main[0]]) if unit["kind"] == "heading")
    if h1["links"] or not (begins_title or nearest is h1):
        return main
    return [unit for unit in above if same_heading(unit, h1)] + main


def _is_h1(unit: Unit) -> bool:
    return unit["kind"] == "heading" and unit["level"] == 1


def _inline(unit: Unit) -> str:
    text = unit["text"]
    parts = []
    done = 0
    for link in unit["links"]:
        if not link["url"][:9].lower().startswith(_REFUSED_SCHEMES):
            parts.append(escaping.inline(text[done : link["start"]], before_link=True))
            parts.append(escaping.link(text[link["start"] : link["end"]], link["url"]))
            done = link["end"]
    return "".join([*parts, escaping.inline(text[done:])])


def _around_table(unit: Unit) -> tuple[str, str | None]:
    """The path to a cell's table, and the marker of the list item that the table begins."""
    outside, _, inside = unit["xpath"].rpartition("/table[")
    return outside, None if "/li[" in inside else unit["marker"]


def _table(grid: Grid) -> list[str]:
    def line(cells: Iterable[list[Unit] | str]) -> str:
        texts = (
            escaping.inline(cell) if isinstance(cell, str) else " ".join(map(_inline, cell))
            for cell in cells
        )
        return "| " + " | ".join(text.replace("|", "\\|") for text in texts) + " |"

    return [
        line(map(grid.header, grid.columns)),
        line("---" for _ in grid.columns),
        *(line(row.get(column, "") for column in grid.columns) for row in grid.rows),
    ]


class _Writer:
    """Puts blocks inside the quotes and list items that their paths run through."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._open: list[_Container] = []
        self._openers: list[str] = []  # of each open container
        self._heading: list[Unit] = []
        self._last_was_one_line = False

    def add_heading(self, unit: Unit) -> None:
        if self._heading and not same_heading(self._heading[0], unit):
            self._end_heading()
        self._heading.append(unit)

    def add(self, lines: list[str], path: str, marker: str | None = None) -> None:
        self._end_heading()
        containers = self._containers(path)
        shared = _shared_length(self._open, containers)
        opened = containers[shared:]
        openers = ["- " if container.is_item else "> " for container in opened]
        items = [index for index, container in enumerate(opened) if container.is_item]
        if items and marker and _VALID_MARKER.fullmatch(marker):
            openers[items[-1]] = f"{marker} "
        if opened and shared < len(self._open):
            same_list = self._open[shared].list_path == opened[0].list_path
            openers[0] = _after(self._openers[shared], openers[0], same_list)
        indent = _indent(self._openers[:shared])
        if self._lines and not (opened and self._continues_list(shared, opened[0], openers[0])):
            self._lines.append(indent.rstrip())
        self._lines.append("".join([indent, *openers, lines[0]]))
        self._openers[shared:] = openers
        indent += _indent(openers)
        self._lines += (indent + line if line else indent.rstrip() for line in lines[1:])
        self._open, self._last_was_one_line = containers, len(lines) == 1

    def finish(self) -> list[str]:
        self._end_heading()
        return self._lines

    def _end_heading(self) -> None:
        if self._heading:
            units, self._heading = self._heading, []
            line = escaping.heading(" ".join(map(_inline, units)), units[0]["level"] or 1)
            self.add([line], units[0]["xpath"], units[0]["marker"])

    def _continues_list(self, depth: int, container: _Container, opener: str) -> bool:
        """Whether an item can follow the last line with no blank one between."""
        if not (container.is_item and self._last_was_one_line and self._open):
            return False
        if depth < len(self._open):
            return self._open[depth].is_item and self._open[depth].list_path == container.list_path
        return self._open[-1].is_item and opener in ("- ", "1. ")

    def _containers(self, path: str) -> list[_Container]:
        found: list[_Container] = []
        list_end = None
        for step in _CONTAINER_STEP.finditer(path):
            if step[1] in ("li", "blockquote"):
                del found[_MAX_NESTING - 1 :]
                found.append(_Container(path[: step.end()], step[1] == "li"))
                list_end = None
                continue
            # A list written beside its item rather than in it belongs to that item.
            if list_end and len(found) < len(self._open):
                previous = self._open[len(found)]
                if previous.is_item and previous.list_path == path[:list_end]:
                    found.append(previous)
            list_end = step.end()
        return found


def _indent(openers: list[str]) -> str:
    return "".join(opener if opener == "> " else " " * len(opener) for opener in openers)


def _after(previous: str, opener: str, same_list: bool) -> str:
    """Renderers number on from the list before, unless the sign after the number changes."""
    if not (previous[0].isdigit() and opener[0].isdigit()):
        return opener
    number, sign = int(opener[:-2]), previous[-2]
    if not same_list and number != int(previous[:-2]) + 1:
        sign = ")" if sign == "." else "."
    return f"{number}{sign} "


def _shared_length(first: list[_Container], second: list[_Container]) -> int:
    differences = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
