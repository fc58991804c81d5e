"""`page.tree()`: the page pruned until every leaf is a unit."""

from collections import defaultdict
from typing import Any

from scrapy_biu.markup.text import strip_unseen
from scrapy_biu.model import Box, Reading, ancestry
from scrapy_biu.units.unit import Unit

# Feed exporters recurse, so a branch at this depth takes all the leaves below it.
_MAX_DEPTH = 64


def build_tree(reading: Reading, units: list[Unit]) -> dict[str, Any]:
    """Branches `{"tag", "children"}` whose leaves are the units."""
    ranges = unit_ranges(reading) | {reading.root: range(len(units))}
    inner: defaultdict[Box | None, list[Box]] = defaultdict(list)
    for box in ranges:
        inner[box.parent].append(box)

    def branch(box: Box, depth: int) -> dict[str, Any]:
        own = ranges[box]
        if len(own) == 1:
            return dict(units[own.start])
        while inner[box] and ranges[inner[box][0]] == own:  # it gives way to its only child
            box = inner[box][0]
        children: list[dict[str, Any]] = []
        done = own.start
        for child in inner[box] if depth < _MAX_DEPTH else ():
            children += [*map(dict, units[done : ranges[child].start]), branch(child, depth + 1)]
            done = ranges[child].stop
        children += map(dict, units[done : own.stop])
        return {"tag": strip_unseen(box.tag), "children": children}

    return branch(reading.root, 1)


def unit_ranges(reading: Reading) -> dict[Box, range]:
    """The positions of the units in each box that holds any, in the order of their starts."""
    ranges: dict[Box, range] = {}
    for position, line in enumerate(reading.lines, bool(reading.title)):
        for box in reversed([*ancestry(line.box, ranges)]):
            ranges[box] = range(position, position)
        ranges[line.box] = range(ranges[line.box].start, position + 1)
    for box, own in reversed(ranges.items()):  # children before their parents
        if box.parent and ranges[box.parent].stop < own.stop:
            ranges[box.parent] = range(ranges[box.parent].start, own.stop)
    return ranges
