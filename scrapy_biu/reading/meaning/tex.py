"""TeX for a formula that comes with none: from MathML, or from what MathJax or KaTeX has drawn."""

import re
import unicodedata
from collections.abc import Callable

from turbohtml import Element

from scrapy_biu.markup.nodes import child_elements, class_names

_TOKENS = ("mi", "mn", "mo", "mtext", "ms", "mspace")
# What each element becomes, with its children in order.
_LAYOUTS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "atop": r"{{{0} \atop {1}}}",  # a fraction without its bar
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": "{0}_{{{1}}}",
    "mover": "{0}^{{{1}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
}
_ACCENTS = {
    **dict.fromkeys("¯‾―–_", r"\overline"),
    **dict.fromkeys("^ˆ", r"\hat"),
    **dict.fromkeys("~˜", r"\tilde"),
    **dict.fromkeys("→\u20d7", r"\vec"),
    "˙": r"\dot",
    "¨": r"\ddot",
}
_FONTS: dict[str | None, str] = {
    "double-struck": r"\mathbb",
    "bold": r"\mathbf",
    "script": r"\mathcal",
    "fraktur": r"\mathfrak",
}
_NOT_SHOWN = ("annotation", "annotation-xml", "mphantom", "script", "style")
_FUNCTIONS = frozenset(["sin", "cos", "tan", "cot", "log", "ln", "exp", "lim", "min", "max", "det"])
_CHARACTERS = str.maketrans(
    {
        **{character: f"\\{character}" for character in "{}#$%&_"},
        **dict.fromkeys("\u2061\u2062\u2063\u2064", ""),  # invisible operators
        "\\": r"\backslash ",
        "−": "-",
    }
)
_SPACES = re.compile(r"\s+")
_ONE_SYMBOL = re.compile(r".|[0-9.]+|\\[a-z]+ |\(.*\)")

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
_GROUP_TAGS = ("math", "mrow", "texatom", "mstyle", "mtd", "mpadded", "menclose", "mphantom")
_LAYOUT_TAGS = ("msqrt", "mtable", "mtr", "box", *_LAYOUTS, *_GROUP_TAGS)
_HOLDS_TWO_OF_THREE = "mjx-munderover > mjx-box, mjx-munderover > mjx-box > mjx-munder"
_UNDER_ROOT = "[data-mml-node=msqrt] > *, [data-mml-node=mroot] > *"
_FRACTION_BAR = "rect, mjx-frac:not([atop])"


def mathml_tex(math: Element) -> str:
    """The TeX of a `math` element. Symbols stay as Unicode, which renderers accept."""
    return _fold(math, lambda element, parts: [_mathml_part(element, parts)])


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


def _mathml_part(element: Element, parts: list[str]) -> str:
    tag = element.tag.rpartition(":")[2]  # journals write `mml:math`
    if not parts:
        text = _token(tag, element.text, element.attr("mathvariant"))
        return _layout(tag, [text]) if tag in ("msqrt", *_NOT_SHOWN) else text
    if tag == "mfrac" and element.attr("linethickness") in ("0", "0px"):
        tag = "atop"
    if tag == "menclose" and element.attr("notation") == "top":
        return _layout("mover", ["".join(parts), "¯"])
    if tag == "mfenced":
        fences = (element.attr("open", "("), element.attr("close", ")"))
        opening, closing = ((fence or "").translate(_CHARACTERS) for fence in fences)
        return f"{opening}{','.join(parts)}{closing}"
    return _layout(tag, parts)


def _layout(tag: str, parts: list[str]) -> str:
    """The TeX of a MathML element, given that of its children."""
    if tag in _NOT_SHOWN:
        return ""
    if tag == "mover" and len(parts) == 2 and parts[1].removeprefix("\\") in _ACCENTS:
        return f"{_ACCENTS[parts[1][-1]]}{{{parts[0]}}}"
    if tag in _LAYOUTS and len(parts) == (3 if tag in ("msubsup", "munderover") else 2):
        base = parts[0]
        if tag not in ("mfrac", "atop", "mroot") and not _ONE_SYMBOL.fullmatch(base):
            base = f"{{{base}}}"
        return _LAYOUTS[tag].format(base, *parts[1:])
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if tag == "mtr" else " " if tag == "mmultiscripts" else "").join(parts)


def _token(tag: str, text: str, variant: str | None = None) -> str:
    """The TeX of a variable, a number, an operator or some words."""
    text = _SPACES.sub(" ", text).translate(_CHARACTERS)
    if tag == "mspace" or text == " ":
        return " "
    if text and tag in ("mtext", "ms"):
        return rf"\text{{{text}}}"
    text = text.lstrip() if text.endswith("backslash ") else text.strip()
    if text in _FUNCTIONS:
        return f"\\{text} "
    return f"{_FONTS[variant]}{{{text}}}" if variant in _FONTS else text


def _mathjax_parts(element: Element, parts: list[str]) -> list[str]:
    in_svg = element.attr("data-mml-node")
    tag = (in_svg or element.tag.removeprefix("mjx-")).lower()
    if tag in ("defs", "title", "surd", "assistive-mml"):
        return []
    if tag in ("c", "utext", "text", "use", "path") or tag.startswith("stretchy"):
        return [_glyph(element)]
    if tag in _TOKENS:
        return [_token(tag, "".join(parts))]
    if tag in ("box", "munder") and element.matches(_HOLDS_TWO_OF_THREE):
        return parts
    if tag not in _LAYOUT_TAGS and not (tag == "g" and element.matches(_UNDER_ROOT)):
        return parts
    order = _svg_order(element, tag) if in_svg else _DRAWN_ORDER.get(tag, ())
    if element.attr("limits") == "false":  # in a line, the limits of a sum are drawn as scripts
        order = _DRAWN_ORDER["msubsup"]
    if in_svg and tag in ("msqrt", "mroot"):
        parts = [part for part in parts if part != "√"]
    if len(order) == len(parts):
        parts = [parts[index] for index in order]
    if tag == "mfrac" and not any(e.matches(_FRACTION_BAR) for e in child_elements(element)):
        tag = "atop"
    return [_layout(tag, parts)]


def _svg_order(element: Element, tag: str) -> tuple[int, ...]:
    """Of two scripts or limits, the lower one comes first in MathML."""
    last = child_elements(element)[-1:] if tag in ("msubsup", "munderover") else []
    return (0, 2, 1) if last and _LOWERED.match(last[0].attr("transform") or "") else ()


def _glyph(element: Element) -> str:
    """MathJax draws a variable with one of Unicode's italic letters, where TeX has a plain one."""
    in_class = _GLYPH_CLASS.search(element.attr("class") or "")
    code = in_class[1] if in_class else element.attr("data-c") or ""
    text = chr(int(code, 16)) if _HEXADECIMAL.fullmatch(code) else element.text
    return _ITALIC_LETTER.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def _katex_parts(element: Element, parts: list[str]) -> list[str]:
    """A stack gives one part for each of its rows. Anything else gives one part, or none."""
    names = {name.removeprefix("katex-") for name in class_names(element)}
    if not len(element) or names & {"vlist-s", "pstrut"} or element.tag == "svg":
        return []
    if not child_elements(element):
        kind = "mtext" if element.matches(".text > *") else "mi"
        return [_token(kind, element.text, "double-struck" if "mathbb" in names else None)]
    if names & {"vlist", "vlist-r", "vlist-t"}:
        return parts
    if "mop" in names and element.text in ("lim", "log", "max", "min"):  # kerned letter by letter
        return [_token("mi", element.text)]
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
        return _layout("mfrac" if has_bar else "atop", parts[::-1])
    if "sqrt" in names:
        return _layout("mroot" if len(parts) == 2 else "msqrt", parts[::-1])
    if "mtable" in names:
        columns = [part.split("\0") for part in parts]
        return _layout("mtable", [_layout("mtr", [*row]) for row in zip(*columns, strict=False)])
    if "op-limits" in names and len(parts) == 3:
        return _layout("munderover", [parts[1], parts[0], parts[2]])
    if "op-limits" in names and len(parts) == 2:
        is_under = bool(element.select_one(":scope > * > * > * > :first-child > .mtight"))
        return _layout("munder", parts[::-1]) if is_under else _layout("mover", parts)
    if "overline" in names:
        return _layout("mover", ["".join(parts), "¯"])
    if "accent" in names:  # an arrow is drawn, and so has no text
        return _layout("mover", parts if len(parts) == 2 else ["".join(parts), "→"])
    return (" " if "tag" in names else "") + "".join(parts)


def _is_lowered(script: Element) -> bool:
    row = script.select_one(".vlist > [style]")
    top = _TOP.search(row.attr("style") or "") if row else None
    strut = row.select_one(".pstrut[style*='height:3']") if row else None
    # The offset is measured from a strut, which is taller in a larger size.
    return top is not None and float(top[1]) < _KATEX_BASELINE + (0.3 if strut else -0.2)
