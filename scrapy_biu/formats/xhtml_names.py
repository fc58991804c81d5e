"""The names under which elements go into the XHTML.

An element becomes a `div`, or loses its tags, where its own tag would mislead a parser of the
result: it would break a line that the page did not, close an element above it, or move its text.
"""

from scrapy_biu.markup import tags
from scrapy_biu.markup.tags import PLAIN_NAME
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
    **{tag: tag for tag in ("li", "form", "a", "button", "nobr", "p", "select", "option", "svg")},
    "dd": "dd",
    "dt": "dd",
    "html": "html",
    "body": "body",
    "head": "head",
}
_FENCES = {"li": tags.LISTS | tags.CELLS, "dd": tags.CELLS | {"dl"}, "p": tags.CELLS}


class OpenNames:
    """Chooses each element's name, given the names of the elements that are open around it."""

    def __init__(self, reading: Reading) -> None:
        self._broken_tables = _broken_tables(reading)
        # For each open element: the nearest name written, and the families open since a fence.
        self._stack: list[tuple[str | None, frozenset[str]]] = [(None, frozenset())]

    @property
    def parent(self) -> str | None:
        """The name of the innermost element that was written and is still open."""
        return self._stack[-1][0]

    def open(self, box: Box, is_wanted: bool) -> str | None:
        """The name to write, or `None` to write the content alone."""
        parent, families = self._stack[-1]
        name = self._name(box) if is_wanted else None
        if name and (
            _FAMILIES.get(name) in families - {"svg"}
            or parent not in _TABLE_PARENTS.get(name, (parent,))
        ):
            name = "div" if box.verdict.breaks else None
        if "svg" in families and name in tags.LEAVING_SVG:
            name = None
        if name is not None:
            families = frozenset(f for f in families if name not in _FENCES.get(f, ()))
            if name in _FAMILIES:
                families |= {_FAMILIES[name]}
        self._stack.append((name or parent, families))
        return name

    def close(self) -> None:
        self._stack.pop()

    def _name(self, box: Box) -> str | None:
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
        if is_inline_block or not PLAIN_NAME.fullmatch(name):
            return None
        if box in self._broken_tables or tag == "dialog":  # a dialog without `open` is hidden
            return "div"
        if tag == "button" and around.hosts_buttons and not self._hosts_button():
            return None
        return name

    def _hosts_button(self) -> bool:
        parent, families = self._stack[-1]
        return "heading" in families or parent in tags.BUTTON_HOSTS


def _broken_tables(reading: Reading) -> set[Box]:
    """The tables in which a row or cell loses its tags, so that a parser would move its text."""
    broken: set[Box] = set()
    for box in reading.nodes:
        if not isinstance(box, Box) or box.verdict.action == "drop" or not box.parent:
            continue
        parents = _TABLE_PARENTS.get(box.verdict.tag)
        if parents and not (box.verdict.breaks and box.parent.verdict.tag in parents):
            table = next(
                above for above in ancestry(box) if above.verdict.tag not in _TABLE_PARENTS
            )
            if table.verdict.tag == "table":
                broken.add(table)
    return broken
