"""The first paper's result: the page pruned until every leaf is a unit."""

from dataclasses import dataclass
from typing import Any

from scrapy_biu.core.lines import Reading
from scrapy_biu.core.repair import Element
from scrapy_biu.core.text import strip_unseen
from scrapy_biu.core.units import Unit

# Feed exporters recurse, so a branch at this depth takes all the leaves below it.
_MAX_DEPTH = 64


@dataclass(slots=True, eq=False)
class _Branch:
    element: Element
    depth: int
    children: "list[_Branch | Unit]"


def build_tree(page: Element, reading: Reading, units: list[Unit]) -> dict[str, Any]:
    branches = {page: _Branch(page, 0, [])}
    waiting: list[tuple[_Branch, Unit]] = []
    for line, unit in zip(reading.all_lines, units, strict=True):
        # The title comes first, wherever the page put it.
        element = page if line is reading.title else line.owner
        new_elements = []
        while element not in branches:
            new_elements.append(element)
            element = next(element.iterancestors())
        branch = branches[element]
        if new_elements:
            _hang(waiting, branch)
        for element in reversed(new_elements):
            branches[element] = _Branch(element, branch.depth + 1, [])
            branch.children.append(branches[element])
            branch = branches[element]
        waiting.append((branch, unit))
    _hang(waiting, branches[page])
    return _pruned(branches[page], 1)


def _hang(waiting: list[tuple[_Branch, Unit]], still_open: _Branch) -> None:
    """Text between two blocks of one inline element goes under that, not its owner further up."""
    for owner, unit in waiting:
        (still_open if still_open.depth > owner.depth else owner).children.append(unit)
    waiting.clear()


def _pruned(node: _Branch | Unit, depth: int) -> dict[str, Any]:
    while isinstance(node, _Branch) and len(node.children) == 1:
        node = node.children[0]
    if not isinstance(node, _Branch):
        return dict(node)
    children = node.children if depth < _MAX_DEPTH else _leaves(node)
    return {
        "tag": strip_unseen(str(node.element.tag)),
        "children": [_pruned(child, depth + 1) for child in children],
    }


def _leaves(branch: _Branch) -> list[_Branch | Unit]:
    leaves: list[_Branch | Unit] = []
    ahead: list[_Branch | Unit] = [branch]
    while ahead:
        node = ahead.pop()
        if isinstance(node, _Branch):
            ahead += reversed(node.children)
        else:
            leaves.append(node)
    return leaves
