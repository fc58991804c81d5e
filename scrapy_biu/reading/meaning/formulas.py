"""Formulas: once, as TeX without delimiters, from wherever the page's tool keeps it."""

import re
from urllib.parse import unquote

from turbohtml import Element, Text

from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.marks import (
    Classes,
    Marks,
    adjacent_elements,
    child_elements,
    class_names,
)
from scrapy_biu.reading.meaning.mathml import as_tex

TEX_ATTRIBUTES = ("data-tex", "data-latex", "data-formula", "data-math")

_DELIMITED = re.compile(
    r"(?P<display>\\\[(.*)\\]|\$\$(.*)\$\$|(\\begin\{.*\\end\{[\w*]+}))|\\\((.*)\\\)|\$([^$]*)\$",
    re.DOTALL,
)
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)}", re.DOTALL)  # MediaWiki adds it
_COMMENT = re.compile(r"(?<![\\\d])%[^\n]*+(?=\n)")
# Services that draw the TeX in their query.
_DRAWING_SERVICE = re.compile(r"(?:[?&](?:latex|tex|math|formula|chl)=|\.latex\?)([^&]+)")
_HAS_SOURCE = 'annotation[encoding*="tex" i], math, script[type^="math/tex"]'
# Of the names in the table, these also mean other things, so they prove nothing alone.
_VAGUE = frozenset(["math", "latex", "tex", "equation", "math-container", "math-tex"])


def mark_formulas(candidates: list[Element], classes: Classes, marks: Marks) -> None:
    """The candidates are `math`, scripts, images and whatever has one of `TEX_ATTRIBUTES`."""
    inside_formula: set[Element] = set()
    # Wrappers come first, since they also hold the drawing that would repeat the formula.
    for element in (*classes.find(generators.FORMULAS), *candidates):
        if element in inside_formula or not (tex := _source(element)):
            continue
        inside_formula.update(element.iter_elements(include_self=True))
        if element.tag == "script":
            _hide_drawings(element, marks)
        _mark(element, tex, marks)


def _mark(element: Element, source: str, marks: Marks) -> None:
    delimited = _DELIMITED.fullmatch(source)
    if delimited:
        source = next((group for group in delimited.groups()[1:] if group), "")
    if wrapped := _STYLE_WRAPPER.fullmatch(source):
        source = wrapped[1]
    is_display = bool(delimited and delimited["display"]) or _is_display(element)
    formula = element
    if numbers := _equation_numbers(element):
        formula, is_display = Element("span"), False
        marks.contents[element] = [formula, Text(" "), *numbers]
    marks.read_as_text(formula, _COMMENT.sub("", source).strip(), is_display)
    marks.formulas.add(formula)


def _source(element: Element) -> str | None:
    """The TeX of an element that is a formula, perhaps still in its delimiters."""
    if element.tag == "script":
        is_tex = (element.attr("type") or "").startswith("math/tex")
        return element.text.strip() if is_tex else None
    if element.tag == "img":
        return _image_source(element)
    for name in TEX_ATTRIBUTES:
        value = (element.attr(name) or "").strip()
        # A spreadsheet's formula starts with "=", and "true" only switches a renderer on.
        if value and not value.startswith("=") and value not in ("true", "false"):
            return None if element.find(["p", "li", "table"]) else value
    names = set(class_names(element))
    is_drawn = element.tag in ("math", "mjx-container")
    if not is_drawn and names & generators.FORMULAS <= _VAGUE | {"arithmatex"}:
        return _plain_source(element)
    holder = element if element.tag == "math" else element.select_one(_HAS_SOURCE)
    if holder is None:
        drawn = element.select_one("img[alt], [data-latex]")
        return drawn.attr("alt") or drawn.attr("data-latex") if drawn else None
    if holder.tag != "math":
        return holder.text.strip()
    annotation = holder.select_one('annotation[encoding*="tex" i]')
    return (
        (annotation.text.strip() if annotation else "") or holder.attr("alttext") or as_tex(holder)
    )


def _plain_source(element: Element) -> str | None:
    """The source in a wrapper whose formula no script has drawn yet, or that holds its image."""
    numbers = _equation_numbers(element)
    content = [node for node in element if node not in numbers]
    if all(type(node) is not Element for node in content):
        text = "".join(node.data for node in content if type(node) is Text).strip()
        is_bare = set(class_names(element)) in ({"math", "inline"}, {"math", "display"})  # Pandoc
        return text if is_bare or _DELIMITED.fullmatch(text) else None
    if any(node.text.strip() for node in content):
        return None
    images = element.find_all("img", limit=2)
    return images[0].attr("alt") if len(images) == 1 and "math" in class_names(element) else None


def _image_source(image: Element) -> str | None:
    in_url = _DRAWING_SERVICE.search(image.attr("src") or "")
    names = class_names(image)
    is_named = not generators.FORMULAS.isdisjoint(names) or image.attr("eeimg") is not None
    if not (in_url or is_named):
        return None
    written = (image.attr(name) for name in (*TEX_ATTRIBUTES, "alt"))
    source = next((text for text in written if text and text != "[公式]"), None)
    return (source or (unquote(in_url[1]) if in_url else "")).strip()


def _is_display(element: Element) -> bool:
    math = element if element.tag == "math" else element.find("math")
    return bool(
        (math and math.attr("display") == "block")
        or element.attr("display") == "true"
        or element.tag in ("div", "p", "section", "figure")
        or "mode=display" in (element.attr("type") or "")
        or not generators.DISPLAY_FORMULAS.isdisjoint(class_names(element))
    )


def _equation_numbers(element: Element) -> list[Element]:
    return [
        child
        for child in child_elements(element)
        if not generators.EQUATION_NUMBERS.isdisjoint(class_names(child))
    ]


def _hide_drawings(script: Element, marks: Marks) -> None:
    """MathJax 2 puts a preview and a drawing right before the script that has the source."""
    for sibling in adjacent_elements(script, forward=False):
        if not any(name.startswith(("MathJax", "MJX", "mjx")) for name in class_names(sibling)):
            break
        marks.decoration.add(sibling)
        marks.inline.add(sibling)
