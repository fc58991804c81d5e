"""MathML as TeX, for a formula that comes with none."""

import re

from turbohtml import Element

from scrapy_biu.reading.meaning.elements import child_elements

TOKENS = ("mi", "mn", "mo", "mtext", "ms", "mspace")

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


def as_tex(math: Element) -> str:
    """The TeX of a `math` element. Symbols stay as Unicode, which renderers accept."""
    done: dict[Element, str] = {}
    # In reverse, children come before their parents.
    for element in reversed([math, *math.iter_elements()]):
        done[element] = _convert(element, [done.pop(child) for child in child_elements(element)])
    return done[math].strip()


def _convert(element: Element, parts: list[str]) -> str:
    tag = element.tag.rpartition(":")[2]  # journals write `mml:math`
    if tag in _NOT_SHOWN:
        return ""
    if not parts:
        text = token(tag, element.text, element.attr("mathvariant"))
        return layout(tag, [text]) if tag == "msqrt" else text
    if tag == "mfrac" and element.attr("linethickness") in ("0", "0px"):
        tag = "atop"
    if tag == "menclose" and element.attr("notation") == "top":
        return layout("mover", ["".join(parts), "¯"])
    if tag == "mfenced":
        fences = (element.attr("open", "("), element.attr("close", ")"))
        opening, closing = ((fence or "").translate(_CHARACTERS) for fence in fences)
        return f"{opening}{','.join(parts)}{closing}"
    return layout(tag, parts)


def layout(tag: str, parts: list[str]) -> str:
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


def token(tag: str, text: str, variant: str | None = None) -> str:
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
