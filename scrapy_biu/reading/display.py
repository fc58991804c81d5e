"""How a browser lays an element out: its own defaults, with the page's style on top."""

from turbohtml import Element

from scrapy_biu.css.style import NO_STYLE, Style
from scrapy_biu.markup import tags
from scrapy_biu.model import Inherited

_SPAN_ORDER = ("code", "emphasis", "strong", "struck", "sub", "sup", "time", "math", "image")


def is_hidden(element: Element, tag: str, style: Style) -> bool:
    """Whether the element is not drawn at all, content included."""
    if style.display == "none":
        return True
    if style.zero_font and not any(isinstance(child, Element) for child in element):
        return True  # with children, a zero size usually just closes the gaps between them
    if style.display is not None:  # it overrides the browser's own `display: none`
        return False
    if tag == "dialog" and element.attr("open") is None:
        return True
    if element.attr("popover") is not None and tag != "dialog":
        return True
    hidden = element.attr("hidden")
    return hidden is not None and hidden.lower() != "until-found"


def breaks(element: Element, tag: str, style: Style, around: Inherited) -> bool:
    """Whether a line breaks before and after the element."""
    if around.never_text or tag in tags.UNDRAWN:
        return False
    if tag == "input" and (element.attr("type") or "").lower() == "hidden":
        return False
    if tag in ("br", "html", "body"):
        return True
    if style.display == "contents":
        return False
    if around.flex or style.floats or style.positioned:
        return True
    if style.display in (None, "none"):
        return tag in tags.BREAKING or (tag == "math" and element.attr("display") == "block")
    return style.display in ("block", "flex")


def is_flex(style: Style, around: Inherited) -> bool:
    """Whether the element's children are flex or grid items."""
    return around.flex if style.display == "contents" else style.display in ("flex", "inline-flex")


def white_space(tag: str, around: Inherited) -> str:
    """The `white-space` of an element whose style does not set it."""
    if tag in tags.CODE or tag == "textarea":
        return "pre"
    return "normal" if tag == "nobr" else around.white_space


def text_styles(own_type: str | None, style: Style, around: Inherited) -> tuple[str, ...]:
    """The types of span that cover an element's text."""
    if style is NO_STYLE and not own_type:
        return around.styles
    found = {*around.styles, own_type, style.shifted}
    for name, is_on in (("strong", style.bold), ("emphasis", style.italic)):
        if is_on is not None:  # a style can also switch it off, as word processors do to <b>
            found = found | {name} if is_on else found - {name}
    if style.struck:
        found.add("struck")
    return tuple(name for name in _SPAN_ORDER if name in found)
