"""How the inspector names an element: by a selector that works in a rule, and by its text."""

import re
from html import escape

from scrapy_biu.markup.text import line_text
from scrapy_biu.model import Box, SourceElement

_LONGEST_SELECTOR = 120
_LONGEST_TEXT = 300
_CLASS_NAME = re.compile(r"[^ \t\r\n]+")
# An identifier cannot start with a digit or a second hyphen, and cannot be a hyphen alone.
_NEEDS_ESCAPE = re.compile(r"\A[0-9]|\A-(?![A-Za-z_])|[^A-Za-z0-9_\x80-\U0010ffff-]")


def selector_of(element: SourceElement) -> str:
    """A CSS selector with the element's tag, id and classes."""
    return "".join(_steps(element))


def shared_selector(boxes: list[Box]) -> str:
    """A CSS selector for a series: what its elements have in common, or else their parents too."""
    selector = _common(boxes)
    parents = [box.parent for box in boxes if box.parent]
    return selector if "." in selector or not parents else f"{_common(parents)} > {selector}"


def chip(selector: str) -> str:
    """A selector as HTML, which one click selects whole, to copy."""
    return f'<code class="selector">{escape(selector)}</code>'


def text_of(element: SourceElement) -> str:
    """The start of the element's text, whether or not a reader sees it."""
    if element.tag == "input":
        return excerpt(element.attr("value") or element.attr("placeholder") or "")
    return excerpt(" ".join(element.strings))


def excerpt(text: str) -> str:
    """The start of a text, on one line."""
    line = line_text(text)
    return f"{line[:_LONGEST_TEXT]}…" if len(line) > _LONGEST_TEXT else line


def _common(boxes: list[Box]) -> str:
    first, *others = (_steps(box.element) for box in boxes)
    return "".join(step for step in first if all(step in other for other in others)) or "*"


def _steps(element: SourceElement) -> list[str]:
    """Its tag, id and classes. One that cannot be typed or does not fit is left out whole."""
    tag = element.tag
    classes = _CLASS_NAME.findall(element.attr("class") or "")
    names = [("#", element.attr("id") or ""), *((".", name) for name in dict.fromkeys(classes))]
    # Selectors lower the case of a tag, so they cannot name SVG's foreignObject.
    steps = [_NEEDS_ESCAPE.sub(_escape, tag) if _can_be_spelt(tag) and tag == tag.lower() else "*"]
    for sign, name in names:
        if _can_be_spelt(name) and sum(map(len, steps)) + len(name) < _LONGEST_SELECTOR:
            steps.append(sign + _NEEDS_ESCAPE.sub(_escape, name))
    return steps


def _can_be_spelt(name: str) -> bool:
    # cssselect misreads an escaped backslash.
    return 0 < len(name) < _LONGEST_SELECTOR and name.isprintable() and "\\" not in name


def _escape(match: re.Match[str]) -> str:
    # A digit has no short escape. A quote would end a shell's string, and a last space be stripped.
    character = match[0]
    return f"\\{ord(character):x} " if character in "0123456789'\" " else f"\\{character}"
