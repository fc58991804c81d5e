"""MathML as TeX, for a formula that comes with none."""

import re

from turbohtml import Element

from scrapy_biu.reading.meaning.marks import child_elements

# What each element becomes, with its children in order.
_LAYOUTS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": "{0}_{{{1}}}",
    "mover": "{0}^{{{1}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
}
_ACCENTS = {
    **dict.fromkeys("¯‾―_", r"\overline"),
    **dict.fromkeys("^ˆ", r"\hat"),
    **dict.fromkeys("~˜", r"\tilde"),
    **dict.fromkeys("→\u20d7", r"\vec"),
    "˙": r"\dot",
    "¨": r"\ddot",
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
_ONE_SYMBOL = re.compile(r".|[0-9.]+|\\[a-z]+ |\(.*\)")


def as_tex(math: Element) -> str:
    """Symbols stay as Unicode, which TeX renderers accept and which is easier to read."""
    done: dict[Element, str] = {}
    # In reverse, children come before their parents.
    for element in reversed([math, *math.iter_elements()]):
        done[element] = _convert(element, [done.pop(child) for child in child_elements(element)])
    return done[math].strip()


def _convert(element: Element, parts: list[str]) -> str:
    tag = element.tag
    if tag in _NOT_SHOWN:
        return ""
    if not parts:
        return _token(element)
    if tag == "mover" and len(parts) == 2 and parts[1].removeprefix("\\") in _ACCENTS:
        return f"{_ACCENTS[parts[1][-1]]}{{{parts[0]}}}"
    if tag == "mfrac" and len(parts) == 2 and element.attr("linethickness") in ("0", "0px"):
        return rf"{{{parts[0]} \atop {parts[1]}}}"
    if tag in _LAYOUTS and len(parts) == _arity(tag):
        if tag not in ("mfrac", "mroot") and not _ONE_SYMBOL.fullmatch(parts[0]):
            parts[0] = f"{{{parts[0]}}}"
        return _LAYOUTS[tag].format(*parts)
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mfenced":
        fences = (element.attr("open", "("), element.attr("close", ")"))
        opening, closing = ((fence or "").translate(_CHARACTERS) for fence in fences)
        return f"{opening}{','.join(parts)}{closing}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if tag == "mtr" else " " if tag == "mmultiscripts" else "").join(parts)


def _arity(tag: str) -> int:
    return 3 if tag in ("msubsup", "munderover") else 2


def _token(element: Element) -> str:
    text = " ".join(element.text.split()).translate(_CHARACTERS)
    if element.tag == "mspace":
        return " "
    if text in _FUNCTIONS:
        return f"\\{text} "
    return rf"\text{{{text}}}" if text and element.tag in ("mtext", "ms") else text
