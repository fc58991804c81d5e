"""The second paper's result: the cleaned page as well-formed XHTML.

It reads the same as XML and as HTML, and its tags alone break its lines where the page's did.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from html import escape

from scrapy_biu.core import tags
from scrapy_biu.core.links import is_script_url
from scrapy_biu.core.names import PLAIN_NAME
from scrapy_biu.core.repair import Element
from scrapy_biu.core.text import is_drawn, line_text, link_gap, restyled_code, strip_unseen
from scrapy_biu.core.verdicts import Flow, Verdict, Verdicts
from scrapy_biu.core.xhtml_names import OpenNames

_NAMESPACES = {
    "html": "http://www.w3.org/1999/xhtml",
    "svg": "http://www.w3.org/2000/svg",
    "math": "http://www.w3.org/1998/Math/MathML",
}
_SURVIVING_ATTRIBUTES = frozenset(["colspan", "rowspan", "href", "src", "alt"])
_SKELETON = frozenset(["html", "head", "body"])
_NOT_XML_SPACE = re.compile(r"[\x0b\x0c\r]")


class _Part(Enum):
    MARKUP = auto()
    TEXT = auto()
    EDGE = auto()  # a tag that breaks the line
    BREAK = auto()  # a line break, written only if it parts two texts


_NOTHING = (_Part.MARKUP, "")
_CODE_ROW = (_Part.TEXT, "\n")


@dataclass(slots=True)
class _Open:
    element: Element
    children: Iterator[Element]
    verdict: Verdict
    around: Flow
    name: str | None  # None when only its content is written
    start: int
    href: str | None
    readable: bool
    in_unread: bool
    filled: bool = False
    # Where the tags of rows and cells are, which go only with their whole table.
    grid_tags: list[int] = field(default_factory=list)


class XhtmlWriter:
    def __init__(self, page: Element, verdicts: Verdicts) -> None:
        self._verdicts = verdicts
        self._rules = verdicts.rules
        self._kept_attributes = _SURVIVING_ATTRIBUTES.union(
            name.lower() for name in self._rules.keep_attributes
        )
        self._names = OpenNames(verdicts)
        self._parts: list[tuple[_Part, str]] = []
        self._stack: list[_Open] = []
        self._last_href: str | None = None
        self.deletions: Counter[str] = Counter()  # of tags and attributes, by rule
        self._write(page)

    def markup(self) -> str:
        written: list[str] = []
        owed = None
        line_has_text = False
        for part, markup in self._parts:
            if part is _Part.BREAK:
                if line_has_text:
                    owed, line_has_text = (len(written), markup), False
                    written.append("")
                continue
            if part is _Part.TEXT and owed:
                written[owed[0]] = owed[1]
            if part is not _Part.MARKUP:
                owed, line_has_text = None, part is _Part.TEXT
            written.append(markup)
        return "".join(written) or f'<html xmlns="{_NAMESPACES["html"]}"></html>'

    def _write(self, page: Element) -> None:
        self._open(page, "html", self._verdicts.start)
        while self._stack:
            current = self._stack[-1]
            child = next(current.children, None)
            if child is None:
                self._close()
            elif isinstance(child.tag, str):
                self._open(child, child.tag, current.verdict.flow)
            else:
                self._comment(child.text or "", current)
                self._text(child.tail)

    def _open(self, element: Element, tag: str, around: Flow) -> None:
        verdict = self._verdicts.of(element, tag, around)
        parent = self._stack[-1] if self._stack else None
        in_unread = parent is not None and not parent.readable
        breaks = verdict.breaks and not in_unread
        if breaks or (around.inherited.outside_root and not around.inherited.code):
            self._last_href = None
        spared = self._verdicts.is_spared(element)
        # With `empty` on, a script or style that its own rule left stays for its source.
        textless = tag in tags.NEVER_TEXT and tag not in ("script", "style")
        if verdict.action == "drop" or (self._rules.empty and textless and not spared):
            if breaks:
                self._parts.append(self._dropped_block(tag, around))
            self._text(element.tail)
            return
        if tag == "br" and breaks and around.inherited.code:
            self._parts.append(_CODE_ROW)
            self._text(element.tail)
            return

        name = self._names.open(element, tag, verdict, around)
        if verdict.rule:
            self.deletions[verdict.rule] += 1
        href = parent.href if parent else None
        opened = _Open(
            element,
            iter(element),
            verdict,
            around,
            name,
            len(self._parts),
            href=element.get("href", href) if tag == "a" else href,
            readable=verdict.read and not in_unread,
            in_unread=in_unread,
            filled=spared or not self._rules.empty or tag in _SKELETON,
        )
        self._stack.append(opened)
        end = "/>" if name in tags.VOID else ">"
        self._parts.append(self._edge(opened, name and f"<{name}{self._attributes(opened)}{end}"))
        self._text(element.text)

    def _close(self) -> None:
        closed = self._stack.pop()
        name, parts = closed.name, self._parts
        self._names.close()
        if (closed.verdict.breaks and not closed.in_unread) or closed.around.inherited.outside_root:
            self._last_href = None
        parts.append(_NOTHING if name in tags.VOID else self._edge(closed, name and f"</{name}>"))
        if not self._stack:
            return
        parent = self._stack[-1]
        if closed.filled:
            parent.filled = True
        elif name:
            closed.grid_tags += closed.start, len(parts) - 1
        if name in tags.TABLE_PARTS and name not in ("caption", "colgroup", "col"):
            parent.grid_tags += closed.grid_tags
        elif not closed.filled and name:
            self.deletions["empty"] += 1
            # The white space in a title, say, must not run into the line around it.
            only_unread = not closed.readable and not closed.in_unread
            for index in range(closed.start, len(parts)) if only_unread else closed.grid_tags:
                parts[index] = _NOTHING
            parts[closed.start] = self._edge(closed, None)
            parts[-1] = self._edge(closed, None)
        self._text(closed.element.tail)

    def _edge(self, opened: _Open, markup: str | None) -> tuple[_Part, str]:
        """An element's start or end: its tag, or else what stands for its line break."""
        verdict, around = opened.verdict, opened.around
        if opened.in_unread:
            return _Part.MARKUP, markup or ""
        if markup and opened.name in tags.BREAKING:
            return _Part.EDGE, markup
        leaves_root = around.inherited.outside_root and not verdict.flow.inherited.outside_root
        if markup:
            if verdict.breaks or leaves_root:
                _, break_ = self._line_break(around)
                return _Part.EDGE, markup + break_ if markup[1] == "/" else break_ + markup
            return _Part.MARKUP, markup
        if verdict.breaks or leaves_root:
            return self._line_break(around, "hr" if opened.name == "hr" else "br")
        return _NOTHING

    def _line_break(self, flow: Flow, name: str = "br") -> tuple[_Part, str]:
        # In code a <br> always adds a row, and the edge of a block only ends one.
        return _Part.BREAK, "<div></div>" if flow.inherited.code else f"<{name}/>"

    def _dropped_block(self, tag: str, around: Flow) -> tuple[_Part, str]:
        if tag == "br" and around.inherited.code:
            return _CODE_ROW
        return self._line_break(around)

    def _text(self, source: str | None) -> None:
        if not source or not self._stack:
            return
        current = self._stack[-1]
        flow = current.verdict.flow
        if flow.muted_by and current.name != "title":
            return
        source = _NOT_XML_SPACE.sub(" ", source)
        text = strip_unseen(source)
        current.filled = current.filled or is_drawn(text)
        if not current.readable:
            self._parts.append((_Part.MARKUP, escape(text, quote=False)))
        elif flow.inherited.code:
            self._add_text(restyled_code(source, flow.inherited.white_space), current, in_code=True)
        elif current.name == "textarea":  # which keeps newlines, and can hold no <br>
            self._add_text(line_text(text) if flow.plain else text, current, in_code=False)
        else:
            for number, row in enumerate([text] if flow.plain else text.split("\n")):
                if number:
                    self._parts.append(self._line_break(flow))
                    self._last_href = None
                self._add_text(row, current, in_code=False)

    def _add_text(self, text: str, current: _Open, in_code: bool) -> None:
        if text.strip() and not in_code:
            if current.href is not None and self._last_href not in (None, current.href):
                start = len(text) - len(text.lstrip())
                text = text[:start] + link_gap(text) + text[start:]
            self._last_href = current.href
        part = _Part.TEXT if text.strip() or (in_code and text) else _Part.MARKUP
        self._parts.append((part, escape(text, quote=False)))

    def _comment(self, text: str, current: _Open) -> None:
        if self._rules.scripts or current.verdict.flow.muted_by:
            self.deletions["scripts"] += 1
            return
        text = re.sub(
            r"-(?=-|\Z)|\A(?=-?>)", r"\g<0> ", _NOT_XML_SPACE.sub(" ", strip_unseen(text))
        )
        self._parts.append((_Part.MARKUP, f"<!--{text}-->"))
        current.filled = True

    def _attributes(self, opened: _Open) -> str:
        written = [f' xmlns="{_NAMESPACES[opened.name]}"'] if opened.name in _NAMESPACES else []
        for name, value in opened.element.items():
            if self._rules.attributes and name not in self._kept_attributes:
                self.deletions["attributes"] += 1
            elif self._rules.scripts and _runs_script(name, value):
                self.deletions["scripts"] += 1
            elif PLAIN_NAME.fullmatch(name) and name != "xmlns":
                value = _NOT_XML_SPACE.sub(" ", strip_unseen(value))
                written.append(f' {name}="{escape(value)}"')
        return "".join(written)


def _runs_script(name: str, value: str) -> bool:
    return name.startswith("on") or name == "srcdoc" or is_script_url(value)
