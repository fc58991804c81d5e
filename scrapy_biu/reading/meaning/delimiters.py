"""TeX that still stands in the prose between its delimiters, for a script to draw."""

import re
from collections.abc import Iterator

from turbohtml import Element, Node, Text

from scrapy_biu.markup import tags
from scrapy_biu.markup.nodes import nodes_under
from scrapy_biu.reading.meaning.marks import Marks

_RENDERER = re.compile(r"mathjax|katex")
# How MathJax and KaTeX are told that single dollar signs delimit a formula.
_ASKS_FOR_DOLLARS = re.compile(r"""\[\s*+(["'])\$\1\s*+,|left["']?\s*+:\s*+(["'])\$\2""")
# No formula holds another opening delimiter, so a search never passes one.
_DEFAULT = (
    r"\\\((?P<inline>(?:[^\\]|\\[^()])++)\\\)|\\\[(?P<display>(?:[^\\]|\\[^\[\]])++)\\]"
    r"|\$\$(?P<dollars>[^$]++)\$\$"
)
_FORMULA = re.compile(_DEFAULT)
# As in Pandoc, the spaces and digits around a dollar sign tell a price from a formula.
_FORMULA_OR_DOLLARS = re.compile(rf"{_DEFAULT}|(?<!\\)\$(?!\s)(?P<dollar>[^$]++)(?<!\s)\$(?!\d)")
_NOT_PROSE = tags.NEVER_TEXT | tags.CODE | {"code", "kbd", "samp", "textarea", "math", "head"}
_LONGEST_CONFIG = 2000


def mark_delimited(scripts: list[Element], taken: set[Element], marks: Marks) -> None:
    """Mark the formulas in the prose, if the page loads a script that draws them.

    `taken` are the elements that are in a formula already.
    """
    loader = next((s for s in scripts if _RENDERER.search((s.attr("src") or "").lower())), None)
    root = loader.closest("html") if loader else None
    if root is None:
        return
    configs = (script.attr("onload") or script.text[:_LONGEST_CONFIG] for script in scripts)
    pattern = _FORMULA_OR_DOLLARS if any(map(_ASKS_FOR_DOLLARS.search, configs)) else _FORMULA
    texts = (node for node in nodes_under(root, _NOT_PROSE) if type(node) is Text)
    for parent in dict.fromkeys(t.parent for t in texts if "\\" in t.data or "$" in t.data):
        if type(parent) is Element and parent not in taken and parent not in marks.contents:
            nodes = list(_split(parent, pattern, marks))
            if any(node in marks.formulas for node in nodes):
                marks.contents[parent] = nodes


def _split(parent: Element, pattern: re.Pattern[str], marks: Marks) -> Iterator[Node]:
    for run in _runs(parent):
        # A formula may go on over several lines of the page.
        text = "".join(node.data if type(node) is Text else "\0" for node in run)
        end = 0
        for match in pattern.finditer(text):
            is_display = match.lastgroup in ("display", "dollars")
            tex = match[match.lastgroup or 0].replace("\0", " ").strip()
            formula = new_formula(tex, is_display, marks)
            yield from _lines(text[end : match.start()])
            yield from (Element("br"), formula, Element("br")) if is_display else (formula,)
            end = match.end()
        yield from _lines(text[end:]) if end else run


def new_formula(tex: str, is_display: bool, marks: Marks) -> Element:
    """An element for a formula that has none. Its tag shifts the path of no real element."""
    formula = Element("biu-formula", {"display": "block"} if is_display else {})
    marks.read_as_text(formula, tex)
    marks.formulas.add(formula)
    return formula


def _runs(parent: Element) -> Iterator[list[Node]]:
    """The children: texts and line breaks together, and any other node alone."""
    run: list[Node] = []
    for node in parent:
        if type(node) is Text or (type(node) is Element and node.tag == "br"):
            run.append(node)
        else:
            yield from (run, [node])
            run = []
    yield run


def _lines(text: str) -> Iterator[Node]:
    for number, line in enumerate(text.split("\0")):
        yield from (Element("br"), Text(line)) if number else (Text(line),)
