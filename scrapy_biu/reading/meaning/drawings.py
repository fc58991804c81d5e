"""TeX from what MathJax or KaTeX has drawn, where neither source nor MathML is left."""

import re
import unicodedata
from collections.abc import Callable

from turbohtml import Element

from scrapy_biu.reading.meaning.elements import child_elements, class_names
from scrapy_biu.reading.meaning.mathml import TOKENS, layout, token

_GLYPH_CLASS = re.compile(r"\bmjx-c([0-9A-F]{1,5})\b")
_HEXADECIMAL = re.compile(r"[0-9A-F]{1,5}")
_ITALIC_LETTER = re.compile("[\U0001d434-\U0001d467\U0001d6e2-\U0001d71b\u210e]")
_LOWERED = re.compile(r"translate\([-0-9.]+,\s*-")
_TOP = re.compile(r"top:\s*-([0-9]{1,3}(?:\.[0-9]+)?)em")
# In em. KaTeX lifts a subscript by less than this, and a superscript by more.
_KATEX_BASELINE = 2.9
_KATEX_SLASH = "\ue020"  # drawn over a relation, to negate it
# MathJax's HTML has these children in the order that it draws them, and not in MathML's.
_DRAWN_ORDER = {"msubsup": (0, 2, 1), "munderover": (1, 2, 0), "mover": (1, 0), "mroot": (1, 0)}
_LAYOUT_TAGS = ("msqrt", "mroot", "mfrac", "msub", "msup", "mtable", "mtr", "munder", *_DRAWN_ORDER)
_GROUP_TAGS = ("math", "mrow", "texatom", "mstyle", "mtd", "mpadded", "menclose", "mphantom")


def mathjax_tex(container: Element) -> str:
    """TeX from MathJax's HTML or SVG. Both name each MathML node, and each glyph's code point."""
    return _fold(container, _mathjax_parts)


def katex_tex(drawing: Element) -> str:
    """TeX from KaTeX's HTML, which stacks a fraction or a script in a `vlist`, bottom up."""
    return _fold(drawing, _katex_parts)


def _fold(top: Element, convert: Callable[[Element, list[str]], list[str]]) -> str:
    """Convert each element, given the parts that its children made. It does not recurse."""
    done: dict[Element, list[str]] = {}
    for element in reversed([top, *top.iter_elements()]):
        parts = [part for child in child_elements(element) for part in done.pop(child)]
        done[element] = convert(element, parts)
    return "".join(done[top]).strip()


def _mathjax_parts(element: Element, parts: list[str]) -> list[str]:
    in_svg = element.attr("data-mml-node")
    tag = (in_svg or element.tag.removeprefix("mjx-")).lower()
    if tag in ("defs", "title", "surd", "assistive-mml"):
        return []
    if tag in ("c", "utext", "text", "use", "path") or tag.startswith("stretchy"):
        return [_glyph(element)]
    if tag in TOKENS:
        return [token(tag, "".join(parts))]
    if tag in _GROUP_TAGS or tag == "box" or (tag == "g" and _is_under_root(element)):
        # The `box` of `munderover` only holds two of its three children.
        return parts if _is_box_in(element, "mjx-munderover") else [layout(tag, parts)]
    if tag == "munder" and _is_box_in(element.parent, "mjx-munderover"):
        return parts
    if tag not in _LAYOUT_TAGS:
        return parts
    order = _svg_order(element) if in_svg else _html_order(element, tag)
    if in_svg and tag in ("msqrt", "mroot"):
        parts = [part for part in parts if part != "√"]
    if len(order) == len(parts):
        parts = [parts[index] for index in order]
    if tag == "mfrac" and not any(map(_is_bar, child_elements(element))):
        tag = "atop"
    return [layout(tag, parts)]


def _html_order(element: Element, tag: str) -> tuple[int, ...]:
    if element.attr("limits") == "false":  # in a line, the limits of a sum are drawn as scripts
        return _DRAWN_ORDER["msubsup"]
    return _DRAWN_ORDER.get(tag, ())


def _svg_order(element: Element) -> tuple[int, ...]:
    """Of two scripts or limits, the lower one comes first in MathML."""
    if element.attr("data-mml-node") not in ("msubsup", "munderover"):
        return ()
    lowered = [_LOWERED.match(child.attr("transform") or "") for child in child_elements(element)]
    return (0, 2, 1) if lowered and lowered[-1] else ()


def _glyph(element: Element) -> str:
    """MathJax draws a variable with one of Unicode's italic letters, where TeX has a plain one."""
    in_class = _GLYPH_CLASS.search(element.attr("class") or "")
    code = in_class[1] if in_class else element.attr("data-c") or ""
    text = chr(int(code, 16)) if _HEXADECIMAL.fullmatch(code) else element.text
    return _ITALIC_LETTER.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def _is_box_in(element: object, tag: str) -> bool:
    """Whether this is the `box` directly in an element with that tag."""
    if type(element) is not Element or element.tag != "mjx-box":
        return False
    return type(element.parent) is Element and element.parent.tag == tag


def _is_under_root(group: Element) -> bool:
    parent = group.parent
    return type(parent) is Element and parent.attr("data-mml-node") in ("msqrt", "mroot")


def _is_bar(child: Element) -> bool:
    return child.tag == "rect" or (child.tag == "mjx-frac" and child.attr("atop") is None)


def _katex_parts(element: Element, parts: list[str]) -> list[str]:
    """A stack gives one part for each of its rows. Anything else gives one part, or none."""
    names = {name.removeprefix("katex-") for name in class_names(element)}
    if not len(element) or names & {"vlist-s", "pstrut"} or element.tag == "svg":
        return []
    if not child_elements(element):
        kind = "mtext" if _has_class(element.parent, "text") else "mi"
        return [token(kind, element.text, "double-struck" if "mathbb" in names else None)]
    if names & {"vlist", "vlist-r", "vlist-t"}:
        return parts
    if "mop" in names and element.text in ("lim", "log", "max", "min"):  # kerned letter by letter
        return [token("mi", element.text)]
    if "msupsub" in names:
        signs = "_^" if len(parts) == 2 else "_" if _is_lowered(element) else "^"
        return ["".join(f"{sign}{{{part}}}" for sign, part in zip(signs, parts, strict=False))]
    if any(name.startswith("col-align") for name in names):
        return ["\0".join(parts)]  # the rows of one column, for the table to take apart
    text = _katex_layout(element, names, parts).replace(f"{_KATEX_SLASH}=", "≠")
    return [text] if text else []


def _katex_layout(element: Element, names: set[str], parts: list[str]) -> str:
    if "mfrac" in names:
        has_bar = element.select_one(":scope > * > * > * > * > .frac-line")
        return layout("mfrac" if has_bar else "atop", parts[::-1])
    if "sqrt" in names:
        return layout("mroot" if len(parts) == 2 else "msqrt", parts[::-1])
    if "mtable" in names:
        columns = [part.split("\0") for part in parts]
        return layout("mtable", [layout("mtr", [*row]) for row in zip(*columns, strict=False)])
    if "op-limits" in names and len(parts) == 3:
        return layout("munderover", [parts[1], parts[0], parts[2]])
    if "op-limits" in names and len(parts) == 2:
        is_under = bool(element.select_one(":scope > * > * > * > :first-child > .mtight"))
        return layout("munder", parts[::-1]) if is_under else layout("mover", parts)
    if "overline" in names:
        return layout("mover", ["".join(parts), "¯"])
    if "accent" in names:  # an arrow is drawn, and so has no text
        return layout("mover", parts if len(parts) == 2 else ["".join(parts), "→"])
    return (" " if "tag" in names else "") + "".join(parts)


def _is_lowered(script: Element) -> bool:
    row = script.select_one(".vlist > [style]")
    top = _TOP.search(row.attr("style") or "") if row else None
    strut = row.select_one(".pstrut[style*='height:3']") if row else None
    # The offset is measured from a strut, which is taller in a larger size.
    return top is not None and float(top[1]) < _KATEX_BASELINE + (0.3 if strut else -0.2)


def _has_class(node: object, name: str) -> bool:
    return type(node) is Element and name in class_names(node)
