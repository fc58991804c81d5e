"""Templates that stand for content: declarative shadow DOM, and the parts that React streams."""

import re
from collections import defaultdict

from turbohtml import Comment, DocumentFragment, Element, Node

from scrapy_biu.reading.meaning.marks import Finder, Marks

_SHADOW_ROOT = "template:is([shadowrootmode=open i], [shadowrootmode=closed i])"
# The placeholder "B:1" or "P:1" is for the segment "S:1". An app may put a prefix before each.
_PLACEHOLDER_ID = re.compile(r"(.*)[BP](:[0-9a-f]+)")
_SEGMENT = "[id*='S:']"
_DEEPEST = 256  # segments hold placeholders, so together they could nest without end


def mark_shadow_roots(page: Finder, marks: Marks) -> None:
    """Read each host as its first shadow root, with the host's own children in the slots."""
    for template in page.by_tag(_SHADOW_ROOT):
        host = template.parent
        if type(host) is Element and host not in marks.shadow_hosts:
            marks.shadow_hosts.add(host)
            has_fragment = len(template) and type(template[0]) is DocumentFragment
            marks.contents[host] = list(template[0] if has_fragment else template)
            _fill_slots(host, template, marks)


def _fill_slots(host: Element, template: Element, marks: Marks) -> None:
    assigned: defaultdict[str, list[Node]] = defaultdict(list)
    for child in host:
        if child is not template:
            assigned[(child.attr("slot") or "") if type(child) is Element else ""].append(child)
    for slot in template.iter_elements("slot"):
        # A slot that gets nothing shows its own content. One in an inner template is not ours.
        if slot.closest("template") is template:
            nodes = assigned.pop(slot.attr("name") or "", [])
            if any(type(node) is Element or node.text.strip() for node in nodes):
                marks.contents[slot] = nodes


def mark_streamed(page: Finder, selected: set[Element], marks: Marks) -> None:
    """Read each streamed segment at its placeholder, and drop the "Loading" that stood there.

    React sends them at the end of the page, for a script to move.
    A segment that `root` or `keep` has `selected` stays where the selector found it.
    """
    if not page.by_tag("template[id*=':']"):
        return
    waiting: dict[str, Element] = {}
    depths: dict[Element | None, int] = {}
    stand_ins: dict[Node, Element] = {}  # by placeholder
    # A segment counts only after its placeholder, so none can end up inside itself.
    for element in page.root.select(f"template[id], {_SEGMENT}"):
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
