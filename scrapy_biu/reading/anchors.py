"""The fragment that takes a browser to a heading or a term."""

from collections.abc import Iterator
from itertools import islice
from typing import cast

from turbohtml import Element, Namespace, Node, Text

from scrapy_biu.markup.nodes import nodes_under, select_each
from scrapy_biu.markup.text import is_drawn, strip_unseen
from scrapy_biu.model import Box, Line

_MAX_ANCHOR = 500
_LEVELS_UP = 4
_ELEMENTS_INSIDE = 30
_NOT_SHOWN = frozenset(["script", "style", "template", "svg", "select", "datalist"])


def find_anchors(root: Element, lines: list[Line], structures: list[Box]) -> dict[Box, str | None]:
    """For each heading and term, the name of an element that begins where it does, if any."""
    headings = [line.place.heading for line in lines if line.place.kind == "heading"]
    terms = [box for box in structures if box.verdict.role == "dt"]
    targets = _targets(root) if headings or terms else {}
    has_heading: set[Box] = set()
    anchors: dict[Box, str | None] = {}
    for heading in filter(None, dict.fromkeys(headings)):
        is_first = heading.parent not in has_heading
        above = heading.parent
        while above is not None and above not in has_heading:
            has_heading.add(above)
            above = above.parent
        candidates = _candidates(cast("Element", heading.element), is_first)
        anchors[heading] = _first_name(candidates, targets)
    for term in terms:
        candidates = _with_inner(cast("Element", term.element))
        anchors[term] = _first_name(candidates, targets)
    return anchors


def _targets(root: Element) -> dict[Element, str]:
    """A fragment leads to the first element with that id, or else to the first `<a name>`."""
    by_name: dict[str, Element] = {}
    for selector, attribute in (("[id]", "id"), ("a[name]", "name")):
        for element in select_each(root, selector):
            name = element.attr(attribute) or ""
            # What is in a template is not on the page.
            if name not in by_name or by_name[name].closest("template"):
                by_name[name] = element
    # In reverse, so that an element with both is known by its id.
    return {element: name for name, element in reversed(by_name.items())}


def _first_name(candidates: Iterator[Element], targets: dict[Element, str]) -> str | None:
    for name in filter(None, map(targets.get, candidates)):
        if len(name) <= _MAX_ANCHOR and strip_unseen(name) == name:
            return name
    return None


def _with_inner(element: Element) -> Iterator[Element]:
    yield element
    for inner in islice(element.iter_elements(), _ELEMENTS_INSIDE):
        if inner.namespace is Namespace.HTML and inner.tag not in _NOT_SHOWN:
            yield inner


def _candidates(heading: Element, is_first: bool) -> Iterator[Element]:
    """The elements that could name the heading's section, the likeliest first."""
    yield from _with_inner(heading)
    element = heading
    for _ in range(_LEVELS_UP):
        parent = element.parent
        if not isinstance(parent, Element):
            return
        if is_first and parent.tag in ("section", "article"):
            yield parent
        # Go back over the earlier siblings, for as long as they have no text.
        sibling: Node | None = element
        while sibling is not None and (sibling := sibling.previous_sibling) is not None:
            if type(sibling) is Text and sibling.data.isspace():
                continue
            blank = []
            for node in nodes_under(sibling, _NOT_SHOWN):
                if type(node) is Element:
                    blank.append(node)
                elif type(node) is Text and is_drawn(node.data):
                    return
            yield from blank
        if parent.tag in ("body", "html"):
            return
        yield parent
        element = parent
