"""The toolbar of a code block: its copy label, and the name of its language."""

import re

from turbohtml import Element

from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.elements import (
    adjacent_elements,
    ancestors,
    class_names,
    short_text,
)

_COPY_CLASS = re.compile(r"copy(?!right|able)|clipboard", re.IGNORECASE)
_COPY_LABEL = re.compile(
    r"(?:copy|copied)(?: code| to clipboard| snippet)?!?|(?:一键|登录后)?[复複][制製](?:代[码碼])?"
    r"|コピー|복사|kopieren|copier|copiar|копировать|code:\s*select all|代[码碼][:：]\s*全[选選]",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\w+#]+")
_LONGEST_TOOLBAR = 100
_WRAPPERS = 2  # how many levels above a code block its toolbar may be


def toolbar_parts(block: Element) -> list[Element]:
    """What to drop in and beside a code block. A bar may also name the file, and that stays."""
    # Inside the block a word is code, unless its class says otherwise.
    parts = [
        element
        for element in block.select("[class*=copy i], [class*=clipboard i], div[class], .lang")
        if _has_toolbar_class(element) and _is_short_label(element) and element.tag != "code"
        if "\n" not in element.text.strip() and _has_more_text(block, element)
    ]
    code = block.find("code") or block
    wrappers = [block, *ancestors(block, _WRAPPERS)]
    inner = [] if code is block else [code, *ancestors(code, 1)]
    for wrapper in dict.fromkeys([*inner, *wrappers]):
        before, after = adjacent_elements(wrapper, False)[:2], adjacent_elements(wrapper, True)[:1]
        for bar in (*before, *after):
            is_bar = bar.tag in (("div", "span", "a", "em") if wrapper in wrappers else ("div",))
            if (is_bar or (bar.tag == "p" and bar.find("a"))) and _is_short_label(bar):
                parts += _parts_of(bar, [code, *wrappers])
    return parts


def _parts_of(bar: Element, around_code: list[Element]) -> list[Element]:
    elements = [bar] if bar.tag == "p" else list(bar.iter_elements(include_self=True))
    parts = [
        element
        for element in elements
        if _COPY_LABEL.fullmatch(element.text.strip())
        or not generators.CODE_TOOLBARS.isdisjoint(class_names(element))
    ]
    # Beside a button, the name of the code's language is a label. On a tab it is a choice.
    if (parts or bar.find("button")) and not bar.select_one("[role=tab]"):
        said = (e.attr(name) for e in around_code for name in ("class", "data-lang", "lang"))
        languages = set(_WORD.findall(" ".join(filter(None, said)).lower()))
        parts += (element for element in elements if element.text.strip().lower() in languages)
    return parts


def _has_toolbar_class(element: Element) -> bool:
    is_known = not generators.CODE_TOOLBARS.isdisjoint(class_names(element))
    is_copy = _COPY_CLASS.search(element.attr("class") or "") is not None
    return is_known or (is_copy and _COPY_LABEL.fullmatch(element.text.strip()) is not None)


def _is_short_label(element: Element) -> bool:
    is_short = 0 < len(short_text(element) or "") <= _LONGEST_TOOLBAR
    return is_short and element.tag != "pre" and not element.find(["pre", "code"])


def _has_more_text(block: Element, label: Element) -> bool:
    return short_text(block) != short_text(label)
