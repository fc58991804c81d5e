"""The two papers' passes, one by one and with no care for speed: a second opinion on the walk."""

import re
from dataclasses import dataclass
from itertools import count, groupby

from tests.markup import repaired

DELETE = {"script", "style", "select", "input"}
LINE_BREAKS = {
    *("html", "head", "body", "div", "p", "section", "h1", "h2", "ul", "ol", "li", "blockquote"),
    *("dl", "dd", "form", "table", "thead", "tbody", "tr", "td", "th", "caption", "br", "hr"),
}


@dataclass
class Text:
    text: str
    line: int = 0


@dataclass
class Node:
    tag: str
    children: list


def lines(html):
    page = clean(repaired(html))
    find_lines(page, count(1), 0)
    merge(page)
    return leaves(prune(page))


def clean(element):
    children = [Text(element.text or "")]
    for child in element:
        if isinstance(child.tag, str) and child.tag not in DELETE and "hidden" not in child.attrib:
            children.append(clean(child))
        children.append(Text(child.tail or ""))
    return Node(element.tag, children)


def find_lines(node, numbers, line):
    """Give each text the number of the nearest line break before it."""
    if isinstance(node, Text):
        node.line = line
        return line
    if node.tag in LINE_BREAKS:
        line = next(numbers)
    for child in node.children:
        line = find_lines(child, numbers, line)
    return next(numbers) if node.tag in LINE_BREAKS else line


def merge(page):
    """Move the texts of each line into the first of them."""
    for _, group in groupby(texts(page), lambda text: text.line):
        first, *rest = group
        for text in rest:
            first.text, text.text = first.text + text.text, ""


def texts(node):
    return [node] if isinstance(node, Text) else [t for c in node.children for t in texts(c)]


def prune(node):
    """Leaves without text go, and a parent with one child gives way to that child."""
    if isinstance(node, Text):
        return " ".join(re.sub(r"(?<=[茶。]) *\n[ \n]*(?=[茶绿])", "", node.text).split())
    children = [child for child in map(prune, node.children) if child]
    return children[0] if len(children) == 1 else children


def leaves(tree):
    return [tree] if isinstance(tree, str) else [leaf for child in tree for leaf in leaves(child)]
