"""Formulas: once, as TeX without delimiters, from wherever the page's tool keeps it."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import unquote, unquote_plus

from turbohtml import Element, Node, Text

from scrapy_biu.markup import tags
from scrapy_biu.markup.nodes import child_elements, class_names, neighbours, nodes_under, own_text
from scrapy_biu.markup.repair import parse_html
from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.marks import Finder, Marks
from scrapy_biu.reading.meaning.tex import katex_tex, mathjax_tex, mathml_tex

_MATH_TAGS = ("math", "m:math", "mml:math")
_TEX_ATTRIBUTES = ("data-tex", "data-latex", "data-formula", "data-math")
_MAY_BE_FORMULA = r"img:is([src*='?'], [alt^='$'], [alt^='\\'], [eeimg])"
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
_NOT_IN_FORMULA = "p, li, table"
_CLASSES = generators.DRAWN_FORMULAS | generators.FORMULAS | generators.BARE_FORMULAS

_RENDERER = "script:is([src*=mathjax i], [src*=katex i])"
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


def mark_formulas(page: Finder, marks: Marks) -> None:
    """Mark all formulas: those that have an element, and then those that are still in the prose."""
    # Wrappers come first, since they also hold the drawing that would repeat the formula.
    candidates = [
        *page.by_class(_CLASSES),
        *page.root.select(",".join(f"[{name}]" for name in _TEX_ATTRIBUTES)),
        *page.root.iter_elements(("mjx-container", *_MATH_TAGS)),
        *page.by_tag("script[type^=math]", _MAY_BE_FORMULA),
    ]
    taken: set[Element] = set()
    for element in candidates:
        if element not in taken and (source := _source(element)):
            taken.update(element.iter_elements(include_self=True))
            _mark(element, source, marks)
    if page.by_tag(_RENDERER):
        _mark_delimited(page, taken, marks)


def _mark(element: Element, source: str, marks: Marks) -> None:
    delimited = _DELIMITED.fullmatch(source)
    if delimited:
        source = next((group for group in delimited.groups()[1:] if group), "")
    if wrapped := _STYLE_WRAPPER.fullmatch(source):
        source = wrapped[1]
    tex = _COMMENT.sub("", source).strip()
    if numbers := _equation_numbers(element):
        marks.contents[element] = [_new_formula(tex, True, marks), Text(" "), *numbers]
        return
    is_display = bool(delimited and delimited["display"]) or _is_display(element)
    if element.tag == "script":
        _hide_drawings(element, marks)
    parent = element.parent
    if element.tag == "code" and type(parent) is Element and parent.tag == "pre":
        marks.tags[parent], is_display = "div", True  # a fenced block in the language "math"
    marks.read_as_text(element, tex, is_display)
    marks.formulas.add(element)


def _source(element: Element) -> str | None:
    """The TeX of an element that is a formula, perhaps still in its delimiters."""
    if element.tag == "script":
        type_ = element.attr("type") or ""
        if type_.startswith("math/mml"):
            return _parsed_source(element.text)
        return element.text.strip() if type_.startswith(("math/tex", "math/asciimath")) else None
    if element.tag == "img":
        return _image_source(element)
    for name in _TEX_ATTRIBUTES:
        value = (element.attr(name) or "").strip()
        # A spreadsheet's formula starts with "=", and "true" only switches a renderer on.
        if value and not value.startswith("=") and value not in ("true", "false"):
            return None if element.select_one(_NOT_IN_FORMULA) else value
    if element.tag in _MATH_TAGS:
        return _mathml_source(element)
    is_drawing = element.tag == "mjx-container" or class_names(element) & generators.DRAWN_FORMULAS
    if is_drawing and child_elements(element):
        return _drawn_source(element)
    return _plain_source(element)


def _parsed_source(mathml: str) -> str | None:
    math = parse_html(mathml).find("math") if mathml else None
    return _mathml_source(math) if math else None


def _mathml_source(math: Element) -> str:
    annotation = math.select_one(_ANNOTATION)
    written = annotation.text.strip() if annotation else ""
    return written or math.attr("alttext") or mathml_tex(math)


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
    names = class_names(element)
    if child_elements(element) == numbers[:1]:
        text = own_text(element).strip()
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
    is_named = class_names(image) & _CLASSES or image.attr("eeimg") is not None
    if not (in_url or is_named or _TEX_IN_ALT.fullmatch(image.attr("alt") or "")):
        return None
    written = (image.attr(name) for name in (*_TEX_ATTRIBUTES, "data-equation-content", "alt"))
    source = next((text for text in written if text and text != "[公式]"), None)
    if source or not in_url:
        return (source or "").strip()
    # A plus sign is a space in the value of a parameter, and itself in a query that is all TeX.
    is_parameter = in_url[0][0] in "?&"
    return (unquote_plus if is_parameter else unquote)(in_url[1]).strip()


def _is_display(element: Element) -> bool:
    math = element if element.tag in _MATH_TAGS else element.find("math")
    return bool(
        (math and math.attr("display") == "block")
        or element.attr("display") == "true"
        or element.tag in ("div", "p", "section", "figure")
        or "mode=display" in (element.attr("type") or "")
        or class_names(element) & generators.DISPLAY_FORMULAS
    )


def _equation_numbers(element: Element) -> list[Element]:
    return [e for e in child_elements(element) if class_names(e) & generators.EQUATION_NUMBERS]


def _hide_drawings(script: Element, marks: Marks) -> None:
    """MathJax 2 puts a preview and a drawing right before the script that has the source."""
    for sibling in neighbours(script, forward=False):
        if not any(name.startswith(("MathJax", "MJX", "mjx")) for name in class_names(sibling)):
            break
        marks.decoration.add(sibling)
        marks.inline.add(sibling)


def _mark_delimited(page: Finder, taken: set[Element], marks: Marks) -> None:
    """Mark the TeX that stands between its delimiters, outside the elements that are `taken`."""
    configs = (s.attr("onload") or s.text[:_LONGEST_CONFIG] for s in page.by_tag("script"))
    pattern = _FORMULA_OR_DOLLARS if any(map(_ASKS_FOR_DOLLARS.search, configs)) else _FORMULA
    texts = (node for node in nodes_under(page.root, _NOT_PROSE) if type(node) is Text)
    for parent in dict.fromkeys(t.parent for t in texts if "\\" in t.data or "$" in t.data):
        if type(parent) is Element and parent not in taken and parent not in marks.contents:
            nodes = list(_with_formulas(parent, pattern, marks))
            if not marks.formulas.isdisjoint(nodes):
                marks.contents[parent] = nodes


def _with_formulas(parent: Element, pattern: re.Pattern[str], marks: Marks) -> Iterator[Node]:
    """The children of an element, with a new element for each formula in their text."""
    # A formula may go on over several lines of the page, so a `br` counts as text.
    for _, group in groupby(parent, lambda n: type(n) is Text or getattr(n, "tag", "") == "br"):
        run = list(group)
        text = "".join(node.data if type(node) is Text else "\0" for node in run)
        end = 0
        for match in pattern.finditer(text):
            is_display = match.lastgroup in ("display", "dollars")
            tex = match[match.lastgroup or 0].replace("\0", " ").strip()
            formula = _new_formula(tex, is_display, marks)
            yield from _lines(text[end : match.start()])
            yield from (Element("br"), formula, Element("br")) if is_display else (formula,)
            end = match.end()
        yield from _lines(text[end:]) if end else run


def _new_formula(tex: str, is_display: bool, marks: Marks) -> Element:
    """An element for a formula that has none. Its tag shifts the path of no real element."""
    formula = Element("biu-formula", {"display": "block"} if is_display else {})
    marks.read_as_text(formula, tex)
    marks.formulas.add(formula)
    return formula


def _lines(text: str) -> Iterator[Node]:
    for number, line in enumerate(text.split("\0")):
        yield from (Element("br"), Text(line)) if number else (Text(line),)
