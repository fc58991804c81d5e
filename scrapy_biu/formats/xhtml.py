"""`page.xhtml()`: the cleaned page as well-formed XHTML.

It reads the same as XML and as HTML. Its tags alone break its lines where the model's lines end.
An element becomes a `div`, or loses its tags, where its own tag would mislead a parser of the
result: it would break a line that the page did not, close an element above it, or move its text.
"""

import re
from collections import Counter
from html import escape

from msgspec import Struct

from scrapy_biu import limits
from scrapy_biu.markup import tags
from scrapy_biu.markup.text import is_drawn, line_text, strip_unseen
from scrapy_biu.markup.urls import is_script_url
from scrapy_biu.model import Box, Comment, Line, Piece, Reading, ancestry
from scrapy_biu.reading.rules import Rules

_NAMESPACES = {
    "html": "http://www.w3.org/1999/xhtml",
    "svg": "http://www.w3.org/2000/svg",
    "math": "http://www.w3.org/1998/Math/MathML",
}
_SURVIVING_ATTRIBUTES = frozenset(["colspan", "rowspan", "href", "src", "alt"])
_GRID_TAGS = tags.TABLE_PARTS - {"caption", "colgroup", "col"}
_NOT_XML_SPACE = re.compile(r"[\x0b\x0c\r]")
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


class _Open(Struct, gc=False):
    """An element that has started in the XHTML and not yet ended."""

    box: Box | None
    name: str | None = None  # without one, its content alone is written
    nearest: str | None = None  # its name, or else the nearest one above it
    families: frozenset[str] = frozenset()  # that are open since the last of their fences

    def inner(self, box: Box, name: str | None) -> "_Open":
        """An element in this one, under its own name if that can stand here."""
        is_misplaced = name in _TABLE_PARENTS and self.nearest not in _TABLE_PARENTS[name]
        if name and (is_misplaced or _FAMILIES.get(name) in self.families - {"svg"}):
            name = "div" if box.verdict.breaks else None
        if not name or ("svg" in self.families and name in tags.LEAVING_SVG):
            return _Open(box, None, self.nearest, self.families)
        families = frozenset(f for f in self.families if name not in _FENCES.get(f, ()))
        if name in _FAMILIES:
            families |= {_FAMILIES[name]}
        return _Open(box, name, name, families)


class XhtmlWriter:
    """Writes the model's nodes as `markup`, and counts in `stripped` what each rule removed."""

    def __init__(self, reading: Reading, rules: Rules) -> None:
        self.stripped: Counter[str] = Counter()
        self._rules = rules
        self._kept_attributes = _SURVIVING_ATTRIBUTES.union(map(str.lower, rules.keep_attributes))
        self._broken_tables = _broken_tables(reading)
        self._filled = self._filled_boxes(reading)
        self._parts: list[str] = []
        self._budget = limits.Budget(limits.MAX_XHTML_ATTRIBUTES, "characters in attributes")
        self._open = [_Open(None)]
        self._owed_break = ""  # the markup to end a line with, if no block's tag does so first

        for node in reading.nodes:
            if isinstance(node, Line):
                self._owed_break = "<br/>"
                continue
            self._end_all_inside(node.parent if isinstance(node, Box) else node.box)
            if isinstance(node, Box):
                self._start(node)
            elif isinstance(node, Piece):
                self._text(node)
            else:
                self._comment(node)
        self._end_all_inside(None)
        self.markup = "".join(self._parts) or f'<html xmlns="{_NAMESPACES["html"]}"></html>'

    def _filled_boxes(self, reading: Reading) -> set[Box]:
        """The boxes that the `empty` rule leaves."""
        filled: set[Box] = set()
        for node in reading.nodes:
            if isinstance(node, Box):
                is_kept = node.verdict.spared or node.tag in ("html", "head", "body")
                if node.verdict.action != "drop" and (is_kept or not self._rules.empty):
                    filled.update(ancestry(node, filled))
            elif (isinstance(node, Piece) and _is_written(node) and is_drawn(node.text)) or (
                isinstance(node, Comment) and self._keeps(node)
            ):
                filled.update(ancestry(node.box, filled))
        return filled

    def _start(self, box: Box) -> None:
        if box.verdict.action == "drop":
            return
        # An empty row or cell stays in a table that stays, or the others would move.
        outer = self._open[-1]
        holds_grid = box.verdict.tag in _GRID_TAGS and outer.nearest in (*_GRID_TAGS, "table")
        is_wanted = box in self._filled or holds_grid
        if rule := box.verdict.rule or (None if is_wanted else "empty"):
            self.stripped[rule] += 1
        name = self._name(box, outer) if is_wanted else None
        self._open.append(outer.inner(box, name))
        if name := self._open[-1].name:
            self._tag(f"<{name}{self._attributes(box, name)}{'/' * (name in tags.VOID)}>")
        elif box.tag == "hr" and self._owed_break and box.verdict.breaks:
            self._owed_break = "<hr/>"

    def _name(self, box: Box, outer: _Open) -> str | None:
        """The name that says what a box is, if any does."""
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
        if box in self._broken_tables or tag == "dialog":  # a dialog without `open` is hidden
            return "div"
        has_host = "heading" in outer.families or outer.nearest in tags.BUTTON_HOSTS
        return None if tag == "button" and around.hosts_buttons and not has_host else name

    def _end_all_inside(self, parent: Box | None) -> None:
        while len(self._open) > 1 and self._open[-1].box is not parent:
            name = self._open[-1].name
            if name and name not in tags.VOID:
                self._tag(f"</{name}>")
            self._open.pop()

    def _tag(self, markup: str) -> None:
        """Write a tag of the innermost open element."""
        self._parts.append(markup)
        element = self._open[-1]
        if element.name in tags.BREAKING and element.box and element.box.verdict.ends_line:
            self._owed_break = ""

    def _text(self, piece: Piece) -> None:
        if not _is_written(piece):
            return
        inherited = piece.box.verdict.inherited
        if inherited.never_text:
            # The white space of an empty title, say, must not run into the line around it.
            if piece.box in self._filled:
                self._parts.append(_xml_text(piece.text))
            return
        text, in_textarea = piece.text, self._open[-1].nearest == "textarea"
        if self._owed_break and is_drawn(text):
            # A textarea can hold no tag, but keeps its newlines.
            self._parts.append("\n" if in_textarea else self._owed_break)
            self._owed_break = ""
        if in_textarea and piece.box.verdict.is_prose:
            text = line_text(text)
        self._parts.append(_xml_text(text, inherited.code))

    def _keeps(self, comment: Comment) -> bool:
        return not self._rules.scripts and not comment.box.verdict.muted_by

    def _comment(self, comment: Comment) -> None:
        if not self._keeps(comment):
            self.stripped["scripts"] += 1
            return
        # XML allows no "--" in a comment, and HTML ends one at a leading ">".
        text = re.sub(r"-(?=-|\Z)|\A(?=-?>)", r"\g<0> ", _xml_characters(comment.text))
        self._parts.append(f"<!--{text}-->")

    def _attributes(self, box: Box, name: str) -> str:
        written = [f' xmlns="{_NAMESPACES[name]}"'] if name in _NAMESPACES else []
        for attribute in box.element.attrs:
            # The parser cannot be asked for a name with a lone surrogate, and none is written.
            value = (box.element.attr(attribute) or "") if attribute.isascii() else ""
            attribute = attribute.lower()  # SVG has names such as viewBox
            if self._rules.attributes and attribute not in self._kept_attributes:
                self.stripped["attributes"] += 1
            elif self._rules.scripts and _runs_script(attribute, value):
                self.stripped["scripts"] += 1
            elif tags.PLAIN_NAME.fullmatch(attribute) and attribute != "xmlns":
                written.append(f' {attribute}="{escape(_xml_characters(value))}"')
        self._budget.spend(sum(map(len, written)))
        return "".join(written)


def _broken_tables(reading: Reading) -> set[Box]:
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


def _is_written(piece: Piece) -> bool:
    return not piece.box.verdict.muted_by or piece.box.tag == "title"


def _xml_characters(text: str) -> str:
    return strip_unseen(_NOT_XML_SPACE.sub(" ", text))


def _xml_text(text: str, is_code: bool = False) -> str:
    # Code was cleaned when it was read, and its zero-width spaces may hold a row open.
    return escape(_NOT_XML_SPACE.sub(" ", text) if is_code else _xml_characters(text), quote=False)


def _runs_script(attribute: str, value: str) -> bool:
    return attribute.startswith("on") or attribute == "srcdoc" or is_script_url(value)
