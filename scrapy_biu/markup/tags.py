"""What HTML says about its tags, and how XML and XPath can name them."""

import re
from string import ascii_lowercase, digits

from scrapy_biu.model import Kind


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEADINGS = _names("h1 h2 h3 h4 h5 h6")
LISTS = _names("ul ol menu dir")
CELLS = _names("td th")
TABLE_PARTS = CELLS | _names("caption colgroup col thead tbody tfoot tr")
CODE = _names("pre listing xmp plaintext")
ASIDES = _names("nav aside footer")

BREAKING = (HEADINGS | LISTS | TABLE_PARTS | CODE | ASIDES) | _names(
    """html head body frameset address article blockquote br center dd details dialog div dl dt
    fieldset figcaption figure form header hgroup hr legend li main optgroup option p search
    section summary table textarea"""
)
VOID = _names(
    """area base basefont bgsound br col embed frame hr img input keygen link meta param source
    track wbr"""
)

KINDS: dict[str, Kind] = {
    **dict.fromkeys(HEADINGS, "heading"),
    **dict.fromkeys(CELLS, "cell"),
    "li": "list_item",
    "blockquote": "quote",
    "caption": "caption",
    "figcaption": "caption",
}
# These give the text inside them its place: its kind, level, list or table.
STRUCTURAL = LISTS | CODE | ASIDES | {*KINDS, "table", "tr", "dt", "dd"}

# What these hold is source, a fallback or an aid, never a line of the page.
NEVER_TEXT = _names(
    """script style template svg rt rp annotation annotation-xml iframe noframes noembed video
    audio meter progress"""
)
# Their edges break no line, whatever their style.
UNDRAWN = _names(
    "script style template svg rt rp annotation annotation-xml noframes noembed link meta base"
    " title param source track area"
)
FORM_CONTROLS = _names("input select textarea datalist button")
# Accordions put their question in a button inside one of these.
BUTTON_HOSTS = HEADINGS | {"dt", "summary"}
STYLING = _names("font basefont b i u s span big small strike tt nobr blink em strong mark")
# The type of span that each tag makes.
SPAN_TYPES = {
    **dict.fromkeys(("b", "strong"), "strong"),
    **dict.fromkeys(("i", "em"), "emphasis"),
    **dict.fromkeys(("s", "strike", "del"), "struck"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
    "sup": "sup",
    "sub": "sub",
    "time": "time",
}
# An HTML parser reopens these, attributes and all, where a page leaves them open.
FORMATTING = _names("a b big code em font i nobr s small strike strong tt u")
# An HTML parser closes an open `svg` on meeting one of these.
LEAVING_SVG = BREAKING | STYLING | _names("code embed img meta ruby sub sup var")

# On meeting one of these tags lxml closes such a parent, where HTML5 nests the two.
MISNESTED_BY_LXML = {
    "address": _names("ul"),
    "center": _names("b font i"),
    "dd": _names("address dir dt listing menu pre"),
    "dl": _names("address dir dt listing menu pre"),
    "dt": _names("address dd dir listing menu pre"),
    "fieldset": HEADINGS | _names("a legend listing pre"),
    "form": HEADINGS | _names("address dir dl form listing menu ol p pre ul"),
    "li": HEADINGS | _names("address dl li listing pre"),
    "menu": _names("ul"),
    "optgroup": _names("option"),
    "option": _names("option"),
    "p": HEADINGS | _names("b big i s small strike tt u"),
    "pre": _names("ul"),
    "table": HEADINGS | _names("a listing p pre"),
    "title": _names("p"),
    "ul": _names("address dir listing menu pre"),
}
VOID_UNKNOWN_TO_LXML = _names("bgsound embed keygen source track wbr")

# HTML allows names that XML and XPath do not.
PLAIN_NAME = re.compile(r"[a-z][a-z0-9_.-]{0,99}")
_PREFIXED_NAME = re.compile(r"[a-z][a-z0-9_.:-]{0,99}")
# An XPath test for the elements whose names `_PREFIXED_NAME` does not match.
_ANY_OTHER_NAME = (
    f"*[translate(name(),'{ascii_lowercase}{digits}_.:-','') or string-length(name())>100]"
)


def name_test(tag: str) -> str:
    """How a step of an XPath names the tag.

    Names with quotes and the like cannot be spelt there, so one test matches all of those.
    """
    if PLAIN_NAME.fullmatch(tag):
        return tag
    return f"*[name()='{tag}']" if _PREFIXED_NAME.fullmatch(tag) else _ANY_OTHER_NAME
