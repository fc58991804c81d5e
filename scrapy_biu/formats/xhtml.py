"""`page.xhtml()`: the cleaned page as well-formed XHTML.

It reads the same as XML and as HTML. Its tags alone break its lines where the model's lines end.
"""

import re
from collections import Counter
from html import escape

from scrapy_biu import limits
from scrapy_biu.formats.xhtml_names import Open, broken_tables, own_name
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


class XhtmlWriter:
    """Writes the model's nodes as `markup`, and counts in `stripped` what each rule removed."""

    def __init__(self, reading: Reading, rules: Rules) -> None:
        self.stripped: Counter[str] = Counter()
        self._rules = rules
        self._kept_attributes = _SURVIVING_ATTRIBUTES.union(map(str.lower, rules.keep_attributes))
        self._broken_tables = broken_tables(reading)
        self._filled = self._filled_boxes(reading)
        self._parts: list[str] = []
        self._budget = limits.Budget(limits.MAX_XHTML_ATTRIBUTES, "characters in attributes")
        self._open = [Open(None)]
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
            box = None
            if (isinstance(node, Piece) and _is_written(node) and is_drawn(node.text)) or (
                isinstance(node, Comment) and self._keeps(node)
            ):
                box = node.box
            elif isinstance(node, Box) and node.verdict.action != "drop":
                is_skeleton = node.tag in ("html", "head", "body")
                box = node if node.verdict.spared or is_skeleton or not self._rules.empty else None
            filled.update(ancestry(box, filled))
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
        name = own_name(box, outer, self._broken_tables) if is_wanted else None
        self._open.append(outer.inner(box, name))
        if name := self._open[-1].name:
            self._tag(f"<{name}{self._attributes(box, name)}{'/' * (name in tags.VOID)}>")
        elif box.tag == "hr" and self._owed_break and box.verdict.breaks:
            self._owed_break = "<hr/>"

    def _end_all_inside(self, parent: Box | None) -> None:
        while len(self._open) > 1 and self._open[-1].box is not parent:
            name = self._open[-1].name
            if name and name not in tags.VOID:
                self._tag(f"</{name}>")
            self._open.pop()

    def _tag(self, markup: str) -> None:
        """Write a tag of the innermost open element."""
        self._parts.append(markup)
        box, name, _, _ = self._open[-1]
        if box and box.verdict.ends_line and name in tags.BREAKING:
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


def _is_written(piece: Piece) -> bool:
    return not piece.box.verdict.muted_by or piece.box.tag == "title"


def _xml_characters(text: str) -> str:
    return strip_unseen(_NOT_XML_SPACE.sub(" ", text))


def _xml_text(text: str, is_code: bool = False) -> str:
    # Code was cleaned when it was read, and its zero-width spaces may hold a row open.
    return escape(_NOT_XML_SPACE.sub(" ", text) if is_code else _xml_characters(text), quote=False)


def _runs_script(attribute: str, value: str) -> bool:
    return attribute.startswith("on") or attribute == "srcdoc" or is_script_url(value)
