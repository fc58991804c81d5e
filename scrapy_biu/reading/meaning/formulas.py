"""Formulas: once, as TeX without delimiters, from wherever the page's tool keeps it."""

import re
from urllib.parse import unquote, unquote_plus

from turbohtml import Element, Text

from scrapy_biu.markup.repair import parse_html
from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.delimiters import mark_delimited, new_formula
from scrapy_biu.reading.meaning.drawings import katex_tex, mathjax_tex
from scrapy_biu.reading.meaning.elements import (
    Classes,
    adjacent_elements,
    child_elements,
    class_names,
)
from scrapy_biu.reading.meaning.marks import Marks
from scrapy_biu.reading.meaning.mathml import as_tex

TEX_ATTRIBUTES = ("data-tex", "data-latex", "data-formula", "data-math")
MAY_HOLD_TEX = r"script[type^=math], img:is([src*='?'], [alt^='$'], [alt^='\\'], [eeimg])"

_DELIMITED = re.compile(
    r"(?P<display>\\\[(.*)\\]|\$\$(.*)\$\$)|(\\begin\{.*\\end\{[\w*]+})|\\\((.*)\\\)|\$([^$]*)\$",
    re.DOTALL,
)
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)}", re.DOTALL)  # MediaWiki adds it
_COMMENT = re.compile(r"(?<![\\\d])%[^\n]*+(?=\n)")
# Services that draw the TeX in their query.
_DRAWING_SERVICE = re.compile(
    r"(?:[?&](?:latex|tex|math|formula|chl)=|(?:\.latex|(?:png|svg|gif)\.image|tex\.cgi)\?)([^&]+)"
)
_TEX_IN_ALT = re.compile(r"\$[^\s\d$][^$]*+\$|\\[(\[].+\\[)\]]|\\[a-z]++\{.+", re.DOTALL)
_TEX_SIGN = re.compile(r"\\[a-zA-Z]|[_^][\w{]")
_DELIMITER = re.compile(r"\$|\\[(\[]")
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_ANNOTATION = 'annotation[encoding*="tex" i]'
MATH_TAGS = ("math", "m:math", "mml:math")
_NOT_IN_FORMULA = "p, li, table"
_SCRIPT_TYPES = ("math/tex", "math/asciimath")
# These of `generators.FORMULAS` also mean other things, or are there before anything is drawn.
_AMBIGUOUS_CLASSES = frozenset(
    ["math", "latex", "tex", "equation", "math-container", "math-tex", "arithmatex", "mathjax"]
)
_CLASSES = generators.FORMULAS | generators.BARE_FORMULAS


def mark_formulas(
    candidates: list[Element], scripts: list[Element], classes: Classes, marks: Marks
) -> None:
    """Mark all formulas.

    The candidates are `math`, what `MAY_HOLD_TEX` selects, and what has one of `TEX_ATTRIBUTES`.
    """
    inside_formula: set[Element] = set()
    # Wrappers come first, since they also hold the drawing that would repeat the formula.
    for element in (*classes.find(_CLASSES), *candidates):
        if element in inside_formula or not (tex := _source(element)):
            continue
        inside_formula.update(element.iter_elements(include_self=True))
        if element.tag == "script":
            _hide_drawings(element, marks)
        _mark(element, tex, marks)
    mark_delimited(scripts, inside_formula, marks)


def _mark(element: Element, source: str, marks: Marks) -> None:
    delimited = _DELIMITED.fullmatch(source)
    if delimited:
        source = next((group for group in delimited.groups()[1:] if group), "")
    if wrapped := _STYLE_WRAPPER.fullmatch(source):
        source = wrapped[1]
    tex = _COMMENT.sub("", source).strip()
    if numbers := _equation_numbers(element):
        marks.contents[element] = [new_formula(tex, True, marks), Text(" "), *numbers]
        return
    is_display = bool(delimited and delimited["display"]) or _is_display(element)
    parent = element.parent
    if element.tag == "code" and type(parent) is Element and parent.tag == "pre":
        marks.tags[parent], is_display = "div", True  # a fenced block in the language "math"
    marks.read_as_text(element, tex, is_display)
    marks.formulas.add(element)


def _source(element: Element) -> str | None:
    """The TeX of an element that is a formula, perhaps still in its delimiters."""
    if element.tag == "script":
        return _script_source(element)
    if element.tag == "img":
        return _image_source(element)
    for name in TEX_ATTRIBUTES:
        value = (element.attr(name) or "").strip()
        # A spreadsheet's formula starts with "=", and "true" only switches a renderer on.
        if value and not value.startswith("=") and value not in ("true", "false"):
            return None if element.select_one(_NOT_IN_FORMULA) else value
    if element.tag in MATH_TAGS:
        return _mathml_source(element)
    names = set(class_names(element)) & _CLASSES
    is_drawing = (
        element.tag == "mjx-container" or names - _AMBIGUOUS_CLASSES - generators.BARE_FORMULAS
    )
    if child_elements(element) and is_drawing:
        return _drawn_source(element)
    return _plain_source(element)


def _script_source(script: Element) -> str | None:
    type_ = script.attr("type") or ""
    if type_.startswith("math/mml"):
        return _parsed_source(script.text)
    return script.text.strip() if type_.startswith(_SCRIPT_TYPES) else None


def _parsed_source(mathml: str) -> str | None:
    math = parse_html(mathml).find("math") if mathml else None
    return _mathml_source(math) if math else None


def _mathml_source(math: Element) -> str:
    annotation = math.select_one(_ANNOTATION)
    return (annotation.text.strip() if annotation else "") or math.attr("alttext") or as_tex(math)


def _drawn_source(element: Element) -> str | None:
    """The best that a renderer has left: its source, else MathML, else the drawing itself."""
    if element.select_one(_NOT_IN_FORMULA):  # the class only says that an article has formulas
        return None
    if source := element.select_one(f'{_ANNOTATION}, script[type^="math/tex"]'):
        return source.text.strip()
    if math := element.find("math"):
        return _mathml_source(math)
    if drawn := element.select_one("img[alt], [data-latex]"):
        return drawn.attr("alt") or drawn.attr("data-latex")
    if element.select_one("mjx-math, [data-mml-node]"):
        return mathjax_tex(element)
    # CSDN strips the tags from KaTeX's MathML. The TeX is then its last paragraph.
    stripped = element.select_one(".katex-mathml")
    paragraphs = _BLANK_LINE.split(stripped.text.strip()) if stripped else []
    if len(paragraphs) > 1:
        return paragraphs[-1].strip()
    if drawing := element.select_one(".katex-html"):
        return katex_tex(drawing)
    title = element.select_one("svg > title")
    return title.text.strip() if title else _parsed_source(element.attr("data-mathml") or "")


def _plain_source(element: Element) -> str | None:
    """The source in a wrapper whose formula no script has drawn yet, or that holds its image."""
    numbers = _equation_numbers(element)
    content = [node for node in element if node not in numbers[:1]]
    names = set(class_names(element))
    if all(type(node) is not Element for node in content):
        text = "".join(node.data for node in content if type(node) is Text).strip()
        is_bare = (
            names in ({"math", "inline"}, {"math", "display"})  # Pandoc
            or names & generators.BARE_FORMULAS
            or ("math" in names and _TEX_SIGN.search(text) and not _DELIMITER.search(text))
        )
        return text if is_bare or _DELIMITED.fullmatch(text) else None
    if numbers:
        return _drawn_source(element)
    if next(element.stripped_strings, None):
        return None
    images = element.find_all("img", limit=2)
    return images[0].attr("alt") if len(images) == 1 and "math" in names else None


def _image_source(image: Element) -> str | None:
    url = image.attr("src") or ""
    in_url = _DRAWING_SERVICE.search(url) if "?" in url else None
    is_named = not _CLASSES.isdisjoint(class_names(image)) or image.attr("eeimg") is not None
    if not (in_url or is_named or _TEX_IN_ALT.fullmatch(image.attr("alt") or "")):
        return None
    written = (image.attr(name) for name in (*TEX_ATTRIBUTES, "data-equation-content", "alt"))
    source = next((text for text in written if text and text != "[公式]"), None)
    if source or not in_url:
        return (source or "").strip()
    # A plus sign is a space in the value of a parameter, and itself in a query that is all TeX.
    is_parameter = in_url[0][0] in "?&"
    return (unquote_plus if is_parameter else unquote)(in_url[1]).strip()


def _is_display(element: Element) -> bool:
    math = element if element.tag in MATH_TAGS else element.find("math")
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
