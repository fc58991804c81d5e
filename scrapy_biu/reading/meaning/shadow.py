"""Declarative shadow DOM: a host shows its template, with its own children in the slots."""

from collections import defaultdict

from turbohtml import DocumentFragment, Element, Node

from scrapy_biu.reading.meaning.marks import Marks


def mark_shadow_roots(templates: list[Element], marks: Marks) -> None:
    """Mark each host to be read as its shadow root: its first template with `shadowrootmode`."""
    for template in templates:
        host = template.parent
        mode = (template.attr("shadowrootmode") or "").lower()
        if mode in ("open", "closed") and type(host) is Element and host not in marks.shadow_hosts:
            marks.shadow_hosts.add(host)
            marks.contents[host] = _content(template)
            _fill_slots(host, template, marks)


def _content(template: Element) -> list[Node]:
    children = list(template)
    return list(children[0]) if children and type(children[0]) is DocumentFragment else children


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
