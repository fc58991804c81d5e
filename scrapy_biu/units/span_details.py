"""What attributes say about a span: the language of code, and where an image really is."""

import re
from collections.abc import Iterable

from scrapy_biu.model import Box, SourceElement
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
# A script copies one of these to `src`, which until then holds a placeholder or nothing.
_LAZY_SOURCES = (
    *("data-src", "data-original", "data-lazy-src", "data-actualsrc", "data-original-src"),
    *("data-lazy", "data-lazyload", "data-echo", "data-url", "zoomfile", "file"),
)
_SOURCES = (*_LAZY_SOURCES, "data-srcset", "data-lazy-srcset", "src", "srcset")  # the best first
_CANDIDATE = re.compile(r"(?<![^\s,])([^\s,]\S*+)(?:\s++([0-9]{1,9})[0-9.]*+[wx])?")
_TINY_STYLE = re.compile(r"(?<![\w-])(?:width|height):\s*+[01]px")
_INLINE_DATA = re.compile(r"\s*+(?:data|blob):", re.IGNORECASE)
_TINY = ("0", "1", "1px")


def image_source(image: Box) -> str | None:
    """The URL of an image as the page wrote it, or `None` for a tracking pixel or inline data."""
    attr = image.element.attr
    if _TINY_STYLE.search(attr("style") or ""):
        return None
    if attr("width") in _TINY or attr("height") in _TINY:
        return _first_url(image.element, _LAZY_SOURCES)
    return _first_url(image.element, _SOURCES) or picture_source(image)


def picture_source(image: Box) -> str | None:
    """The URL in the last `source` of an image's `picture`, which is for any browser and screen."""
    picture = image.parent
    if not (picture and picture.tag == "picture" and image.position == 1):
        return None
    urls = (_first_url(source, _SOURCES) for source in picture.element.select("source")[::-1])
    return next(filter(None, urls), None)


def _first_url(element: SourceElement, attributes: tuple[str, ...]) -> str | None:
    for name in attributes:
        url = element.attr(name)
        if url and name.endswith("srcset"):
            url = _largest(url)
        if url and url.strip() not in ("", "true", "false") and not _INLINE_DATA.match(url):
            return url
    return None


def _largest(srcset: str) -> str:
    candidates = _CANDIDATE.findall(srcset) or [("", "")]
    return str(max(candidates, key=lambda found: int(found[1] or 1))[0]).rstrip(",")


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
