"""The programming language that a page names for its code."""

import re
from collections.abc import Iterable

from scrapy_biu.model import Box
from scrapy_biu.reading.meaning.generators import BESIDE_LANGUAGE

_NAME = r"[a-zA-Z][\w+#.-]{0,29}"
_IN_CLASS = re.compile(
    rf"(?<!\S)(?:language-|lang-|highlight-source-|mw-highlight-lang-|highlight-|brush:\s*)({_NAME})"
)
_NO_LANGUAGE = frozenset(
    [
        *("none", "default", "text", "txt", "plain", "plaintext", "undefined", "nohighlight"),
        *("notranslate", "wrap", "wrapper", "container", "numberSource", "line-numbers", "auto"),
    ]
)


def code_language(boxes: Iterable[Box]) -> str | None:
    """The first language that any of the boxes names. Give the likeliest box first."""
    for box in boxes:
        attr = box.element.attr
        names = attr("class") or ""
        said = [attr("data-language"), attr("data-lang"), *_IN_CLASS.findall(names)]
        if box.tag == "pre":  # elsewhere this is the language of the prose
            said.append(attr("lang"))
        classes = names.split()
        if len(classes) == 2 or (classes and classes[0] in ("sourceCode", "syntaxhighlighter")):
            others = [name for name in classes if name not in BESIDE_LANGUAGE]
            if len(others) < len(classes):
                said += (name for name in others if name.isalnum() and name.islower())
        for name in said:
            if name and re.fullmatch(_NAME, name):
                return None if name.lower() in _NO_LANGUAGE else name.lower()
    return None
