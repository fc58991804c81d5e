"""Putting blocks of Markdown inside the quotes and list items that their paths run through."""

import re
from typing import NamedTuple

# Markdown parsers drop what is nested much deeper.
_MAX_NESTING = 8
_CONTAINER_STEP = re.compile(r"/(li|blockquote|ul|ol)\[\d+]")
_NUMBER = re.compile(r"[0-9]{1,9}\.")


class _Container(NamedTuple):
    """A quote or a list item, known by its path."""

    path: str
    is_item: bool

    @property
    def list_path(self) -> str:
        return self.path.rpartition("/")[0]


class NestingWriter:
    """Collects `lines`, each with the indents and signs of the containers that it is in."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._open: list[_Container] = []
        self._openers: list[str] = []  # of each open container, such as "> " or "3. "
        self._last_was_one_line = False

    def add(self, lines: list[str], path: str, marker: str | None = None) -> None:
        """Add a block, given the path of its element and the marker of the item that it begins."""
        containers = self._containers(path)
        if marker and not any(container.is_item for container in containers):
            # An item by its ARIA role, or in a shadow root, has no `li` in its path.
            containers.append(_Container(f"{path.rpartition('/')[0]}/{len(self.lines)}", True))
        shared = _shared_length(self._open, containers)
        opened = containers[shared:]
        openers = ["- " if container.is_item else "> " for container in opened]
        items = [index for index, container in enumerate(opened) if container.is_item]
        if items and marker and _NUMBER.fullmatch(marker):
            openers[items[-1]] = f"{marker} "
        if opened and shared < len(self._open):
            same_list = self._open[shared].list_path == opened[0].list_path
            openers[0] = _numbered_after(self._openers[shared], openers[0], same_list)
        indent = _indent(self._openers[:shared])
        if self.lines and not (opened and self._continues_list(shared, opened[0], openers[0])):
            self.lines.append(indent.rstrip())
        self.lines.append("".join([indent, *openers, lines[0]]))
        self._openers[shared:] = openers
        indent += _indent(openers)
        self.lines += (indent + line if line else indent.rstrip() for line in lines[1:])
        self._open, self._last_was_one_line = containers, len(lines) == 1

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


def _numbered_after(previous: str, opener: str, same_list: bool) -> str:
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
