"""The names under which elements go into the XHTML.

An element is renamed, to `div` or `span`, where its own tag would mislead a parser that reads the
result: it would break a line that the page did not, close an element above it, or move its text.
"""

from scrapy_biu.core import tags
from scrapy_biu.core.names import PLAIN_NAME
from scrapy_biu.core.repair import Element
from scrapy_biu.core.verdicts import Flow, Verdict, Verdicts

_ROW_GROUPS = ("thead", "tbody", "tfoot")
_TABLE_PARENTS = {
    **dict.fromkeys((*_ROW_GROUPS, "caption", "colgroup"), ("table",)),
    **dict.fromkeys(tags.CELLS, ("tr",)),
    "tr": ("table", *_ROW_GROUPS),
    "col": ("table", "colgroup"),
}
# An HTML parser lets none of a family stand inside another, unless a fence is between them.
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
    def __init__(self, verdicts: Verdicts) -> None:
        self._verdicts = verdicts
        # For each open element: the nearest name written, and the families open since a fence.
        self._stack: list[tuple[str | None, frozenset[str]]] = [(None, frozenset())]

    def open(self, element: Element, tag: str, verdict: Verdict, around: Flow) -> str | None:
        """The name to write, or `None` to write the content alone."""
        parent, families = self._stack[-1]
        name = self._name(element, tag, verdict, around)
        if name and (
            _FAMILIES.get(name) in families - {"svg"}
            or parent not in _TABLE_PARENTS.get(name, (parent,))
        ):
            name = "div" if verdict.breaks else None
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

    def _name(self, element: Element, tag: str, verdict: Verdict, around: Flow) -> str | None:
        if tag in ("html", "head", "body"):
            return tag
        if tag in tags.CODE and verdict.flow.inherited.code:
            if not around.inherited.code:
                return "pre"
            return "div" if verdict.breaks else None  # a parser drops a newline after <pre>
        if verdict.action == "unwrap":
            return None
        name = tag.replace(":", "-")
        if not PLAIN_NAME.fullmatch(name) or (tag in tags.BREAKING and not verdict.breaks):
            return None
        if tag == "table" and not self._is_intact(element, verdict.flow):
            return "div"
        if tag == "button" and around.inherited.hosts_buttons and not self._hosts_button():
            return None
        return name

    def _hosts_button(self) -> bool:
        parent, families = self._stack[-1]
        return "heading" in families or parent in tags.BUTTON_HOSTS

    def _is_intact(self, part: Element, flow: Flow) -> bool:
        """Whether all of a table's text will be inside its cells."""
        for child in part.iterchildren("*"):
            tag = str(child.tag)
            verdict = self._verdicts.of(child, tag, flow)
            if verdict.action == "drop" or tag not in _TABLE_PARENTS:
                continue
            if not verdict.breaks or part.tag not in _TABLE_PARENTS[tag]:
                return False
            if tag in (*_ROW_GROUPS, "tr") and not self._is_intact(child, verdict.flow):
                return False
        return True
