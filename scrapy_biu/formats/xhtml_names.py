"""The names under which elements go into the XHTML.

An element becomes a `div`, or loses its tags, where its own tag would mislead a parser of the
result: it would break a line that the page did not, close an element above it, or move its text.
"""

from typing import NamedTuple

from scrapy_biu.markup import tags
from scrapy_biu.model import Box, Reading, ancestry

_ROW_GROUPS = ("thead", "tbody", "tfoot")
_TABLE_PARENTS = {
    **dict.fromkeys((*_ROW_GROUPS, "caption", "colgroup"), ("table",)),
    **dict.fromkeys(tags.CELLS, ("tr",)),
    "tr": ("table", *_ROW_GROUPS),
    "col": ("table", "colgroup"),
}
# An HTML parser does not nest two tags of one family, such as two headings, unless one of that
# family's fences stands between them, such as a list between two items.
_FAMILIES = {
    **dict.fromkeys(tags.HEADINGS, "heading"),
    **dict.fromkeys(("dd", "dt"), "dd"),
    **{tag: tag for tag in ("li", "form", "a", "button", "nobr", "p", "select", "option", "svg")},
    **{tag: tag for tag in ("html", "head", "body")},
}
_FENCES = {"li": tags.LISTS | tags.CELLS, "dd": tags.CELLS | {"dl"}, "p": tags.CELLS}


class Open(NamedTuple):
    """An element that has started in the XHTML and not yet ended."""

    box: Box | None
    name: str | None = None  # without one, its content alone is written
    nearest: str | None = None  # its name, or else the nearest one above it
    families: frozenset[str] = frozenset()  # that are open since the last of their fences

    def inner(self, box: Box, name: str | None) -> "Open":
        """An element in this one, under its own name if that can stand here."""
        is_misplaced = name in _TABLE_PARENTS and self.nearest not in _TABLE_PARENTS[name]
        if name and (is_misplaced or _FAMILIES.get(name) in self.families - {"svg"}):
            name = "div" if box.verdict.breaks else None
        if not name or ("svg" in self.families and name in tags.LEAVING_SVG):
            return Open(box, None, self.nearest, self.families)
        families = frozenset(f for f in self.families if name not in _FENCES.get(f, ()))
        if name in _FAMILIES:
            families |= {_FAMILIES[name]}
        return Open(box, name, name, families)


def own_name(box: Box, outer: Open, broken: set[Box]) -> str | None:
    """The name that says what a box is, if any does. `broken` are the page's `broken_tables`."""
    tag, verdict = box.verdict.tag, box.verdict
    if box.parent is None or tag in ("head", "body"):
        return tag
    around = box.parent.verdict.inherited
    if tag in tags.CODE and verdict.inherited.code:
        if not around.code:
            return "pre"
        return "div" if verdict.breaks else None  # a parser drops a newline after <pre>
    if verdict.action == "unwrap" or (tag == "br" and around.code):  # the newline is text there
        return None
    name = tag.lower().replace(":", "-")
    is_inline_block = tag in tags.BREAKING and not verdict.breaks and not around.never_text
    if is_inline_block or not tags.PLAIN_NAME.fullmatch(name):
        return None
    if box in broken or tag == "dialog":  # a dialog without `open` is hidden
        return "div"
    has_host = "heading" in outer.families or outer.nearest in tags.BUTTON_HOSTS
    return None if tag == "button" and around.hosts_buttons and not has_host else name


def broken_tables(reading: Reading) -> set[Box]:
    """The tables in which a row or cell loses its tags, so that a parser would move its text."""
    broken: set[Box] = set()
    for box in reading.nodes:
        if not isinstance(box, Box) or box.verdict.action == "drop" or not box.parent:
            continue
        parents = _TABLE_PARENTS.get(box.verdict.tag)
        if parents and not (box.verdict.breaks and box.parent.verdict.tag in parents):
            table = next(each for each in ancestry(box) if each.verdict.tag not in _TABLE_PARENTS)
            if table.verdict.tag == "table":
                broken.add(table)
    return broken
