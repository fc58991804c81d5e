"""Putting blocks of Markdown inside the quotes and list items that their paths run through."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from scrapy_biu.units.unit import Unit

# Markdown parsers drop what is nested much deeper.
_MAX_NESTING = 8
_CONTAINER_STEP = re.compile(r"/(li|blockquote)\[\d+]")
_NUMBER = re.compile(r"[0-9]{1,9}\.")


class Block(Struct, gc=False):
    """A unit or a row of a table, as it is written outside any list or quote."""

    text: str
    unit: Unit  # for a row, the first of its table
    is_row: bool = False


class _Container(Struct, gc=False):
    """A quote or a list item that is open."""

    path: str
    list_path: str | None  # `None` for a quote
    opener: str  # such as "> " or "3. "
    lists_beside: tuple[str, ...] = ()  # how a path starts that leads to a list after this item
    indent: str = ""  # of the lines in it, after the first
    level: int = 0  # of an item, as its unit has it


def nested(blocks: Iterable[Block], is_excerpt: bool = False) -> Iterator[str]:
    """The text that each block adds, with the indents and signs of the containers that it is in.

    An excerpt that begins deep in a list has no bullets for the items that began before it.
    """
    stack: list[_Container] = []
    last, indent = None, ""
    for serial, block in enumerate(blocks):
        if last and last.is_row and block.is_row and last.unit is block.unit:
            yield f"\n{indent}{block.text}"
            continue
        kept, opened = _containers(block, stack, serial)
        closed = stack[kept] if kept < len(stack) else None
        del stack[kept:]
        indent = start = stack[-1].indent if stack else ""
        if opened and closed:
            opened[0].opener = _opener_after(closed, opened[0])
        if last:
            is_tight = opened and _continues_list(last, stack, closed, opened[0])
            start = f"\n{indent}" if is_tight else f"\n{indent.rstrip()}\n{indent}"
        elif is_excerpt:
            for outer in [container for container in opened if container.list_path][:-1]:
                outer.opener = ""
        for container in opened:
            start += container.opener
            indent += "> " if container.list_path is None else " " * len(container.opener)
            container.indent = indent
        stack += opened
        last = block
        yield start + (_indented(block.text, indent) if "\n" in block.text else block.text)


def _indented(text: str, indent: str) -> str:
    first, *others = text.split("\n")
    return "\n".join([first, *[indent + line if line else indent.rstrip() for line in others]])


def _containers(block: Block, stack: list[_Container], serial: int) -> tuple[int, list[_Container]]:
    """How many of the open containers a block is in, and the new ones that it opens."""
    unit = block.unit
    path, marker = unit["xpath"], unit["marker"]
    level = (unit["level"] or 1) if unit["kind"] == "list_item" else 0
    if block.is_row:  # a table has only the marker of an item that is around it
        path, _, inside = path.rpartition("/table[")
        marker, level = None if "/li[" in inside or not path else marker, 0
    if not (stack or marker or "/li[" in path or "/blockquote[" in path):
        return 0, []
    kept = len(stack)
    while kept and not path.startswith(stack[kept - 1].path):
        kept -= 1
    end = len(stack[kept - 1].path) if kept else 0
    opened, items = [], []
    for step in _CONTAINER_STEP.finditer(path, end):
        own, parent = path[: step.end()], path[: step.start()]
        if step[1] == "li":
            items.append(_Container(own, parent, "- ", (f"{parent}/ul[", f"{parent}/ol[")))
        opened.append(items[-1] if step[1] == "li" else _Container(own, None, "> "))
    # A nested list may be written flat, or after its item. Then that item is still open.
    above = level - bool(marker or items) if opened == items else 0
    for item in stack[kept:]:
        if not (0 < item.level <= above or path.startswith(item.lists_beside)):
            break
        kept += 1
    # Where the path and the unit's level disagree, the level is right.
    depth = 0
    for container in stack[:kept]:
        depth = container.level or depth
    level = max(level, depth + bool(marker and (items or not depth)))
    while len(items) > level - depth:  # this `li` only lays a section out
        opened.remove(items.pop(0))
    if marker and level > depth and not items:  # Word's paragraph, or an item by its role
        parent = path.rpartition("/")[0]
        items.append(_Container(f"{parent}/{serial}", parent, "- "))
        opened += items
    for outward, item in enumerate(reversed(items)):
        item.level = level - outward
    if items and marker and marker != "-" and _NUMBER.fullmatch(marker):
        items[-1].opener = f"{marker} "
    if opened and kept + len(opened) > _MAX_NESTING:
        kept = min(kept, _MAX_NESTING - 1)
        del opened[_MAX_NESTING - 1 - kept : -1]
    return kept, opened


def _continues_list(
    last: Block, stack: list[_Container], closed: _Container | None, new: _Container
) -> bool:
    """Whether an item can follow the last block with no blank line between."""
    if new.list_path is None or last.is_row or last.unit["kind"] == "code":
        return False
    if closed:
        return closed.list_path == new.list_path
    return bool(stack) and stack[-1].list_path is not None and new.opener in ("- ", "1. ")


def _opener_after(previous: _Container, new: _Container) -> str:
    """The opener of an item. Renderers number on from a list before, unless the sign changes."""
    if not (previous.opener[:1].isdigit() and new.opener[0].isdigit()):
        return new.opener
    number, sign = int(new.opener[:-2]), previous.opener[-2]
    if previous.list_path != new.list_path and number != int(previous.opener[:-2]) + 1:
        sign = ")" if sign == "." else "."
    return f"{number}{sign} "
