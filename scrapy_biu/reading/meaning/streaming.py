"""Parts of a page that React streams at its end, for a script to move to their placeholders."""

import re

from turbohtml import Comment, Element, Node

from scrapy_biu.reading.meaning.marks import Marks

# The placeholder "B:1" or "P:1" is for the segment "S:1". An app may put a prefix before each.
_PLACEHOLDER_ID = re.compile(r"(.*)[BP](:[0-9a-f]+)")
_SEGMENT = "[id*='S:']"
_DEEPEST = 256  # segments hold placeholders, so together they could nest without end


def mark_streamed(templates: list[Element], selected: set[Element], marks: Marks) -> None:
    """Read each streamed segment at its placeholder, and drop the "Loading" that stood there.

    A segment that `root` or `keep` has `selected` stays where the selector found it.
    """
    has_placeholder = (t for t in templates if _PLACEHOLDER_ID.fullmatch(t.attr("id") or ""))
    root = next((template.closest("html") for template in has_placeholder), None)
    waiting: dict[str, Element] = {}
    depths: dict[Element | None, int] = {}
    stand_ins: dict[Node, Element] = {}  # by placeholder
    # A segment counts only after its placeholder, so none can end up inside itself.
    for element in root.select(f"template[id], {_SEGMENT}") if root else ():
        name = element.attr("id") or ""
        if match := _PLACEHOLDER_ID.fullmatch(name):
            waiting[f"{match[1]}S{match[2]}"] = element
        elif placeholder := waiting.pop(name, None):
            depth = len(list(placeholder.ancestors)) + depths.get(placeholder.closest(_SEGMENT), 0)
            if depth < _DEEPEST and element not in selected:
                depths[element] = depth
                stand_ins[placeholder] = marks.moved[element] = Element("span")
    for parent in {placeholder.parent for placeholder in stand_ins}:
        if type(parent) is Element:
            marks.contents[parent] = _filled(parent, stand_ins, marks)
    marks.contents.update({marks.moved[each]: marks.content(each) for each in depths if each})


def _filled(parent: Element, stand_ins: dict[Node, Element], marks: Marks) -> list[Node]:
    """The parent's content, with a stand-in for each placeholder and less its fallback."""
    nodes: list[Node] = []
    start = depth = 0  # a fallback runs up to its `<!--/$-->`, and may hold other such pairs
    for node in marks.content(parent):
        nodes.append(node)
        if depth and type(node) is Comment:
            depth += node.data.startswith("$") - (node.data == "/$")
            if not depth:  # its elements stay, since they count in the paths of their siblings
                elements = [each for each in nodes[start:] if type(each) is Element]
                nodes[start:] = elements
                marks.decoration.update(elements)
        elif type(node) is Element and node in stand_ins:
            nodes.append(stand_ins[node])
            if not depth and "B:" in (node.attr("id") or ""):
                start, depth = len(nodes), 1
    return nodes
