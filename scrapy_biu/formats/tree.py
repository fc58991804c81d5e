"""`page.tree()`: the page pruned until every leaf is a unit."""

from dataclasses import dataclass
from typing import Any

from scrapy_biu.markup.text import strip_unseen
from scrapy_biu.model import Reading, ancestry
from scrapy_biu.units.unit import Unit

# Feed exporters recurse, so a branch at this depth takes all the leaves below it.
_MAX_DEPTH = 64


@dataclass(slots=True, eq=False)
class _Branch:
    tag: str
    depth: int
    children: "list[_Branch | Unit]"


def build_tree(reading: Reading, units: list[Unit]) -> dict[str, Any]:
    """Branches `{"tag", "children"}` whose leaves are the units."""
    page = reading.root
    branches = {page: _Branch(page.tag, 0, [])}
    waiting: list[tuple[_Branch, Unit]] = []
    for line, unit in zip(reading.all_lines, units, strict=True):
        box = page if line is reading.title else line.box
        new_boxes = list(ancestry(box, branches))
        branch = branches[(new_boxes[-1].parent or page) if new_boxes else box]
        if new_boxes:
            _attach(waiting, branch)
        for box in reversed(new_boxes):
            branches[box] = _Branch(box.tag, branch.depth + 1, [])
            branch.children.append(branches[box])
            branch = branches[box]
        waiting.append((branch, unit))
    _attach(waiting, branches[page])
    return _pruned(branches[page], 1)


def _attach(waiting: list[tuple[_Branch, Unit]], still_open: _Branch) -> None:
    """Put each waiting unit under its owner, or under a deeper branch that has more to come.

    In `<a><h2>x</h2>y<p>z</p></a>` the body owns "y", but it must stay between "x" and "z".
    """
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
        "tag": strip_unseen(node.tag),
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
