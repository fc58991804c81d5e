"""`@supports`, answered for a current Chromium. `None` means "cannot tell"."""

import re

from scrapy_biu.css.conditions import Answer, evaluate
from scrapy_biu.css.limits import LONGEST_CONDITION
from scrapy_biu.css.selectors import parse_selectors
from scrapy_biu.css.style import LAYOUT, read_value

# What sites test for to tell Firefox, Safari or an old browser.
_OTHER_BROWSER = re.compile(
    r"-(?:moz|ms|o|apple)-|hanging-punctuation"
    r"|-webkit-(?:touch-callout|hyphens|overflow-scrolling|backdrop-filter|named-image|sticky)"
)
# The properties that sites test for. Any value of theirs is taken to be supported.
_PROPERTIES = re.compile(
    r"""--.+|(?:-webkit-)?(?:(?:min|max|row|column|object|backdrop|mix)-)?
    (?:align|anchor|animation|appearance|aspect-ratio|background|blend-mode|block-size|border|bottom
    |box|clip-path|color|contain|container|content|filter|fit|flex|font|gap|grid|height|hyphens
    |inline-size|inset|justify|left|line-clamp|margin|mask|opacity|outline|overflow|overscroll
    |padding|position|right|rotate|scale|scroll|scrollbar|shape|text|top|transform|transition
    |translate|user-select|view-transition|width)(?:-[a-z-]++)?""",
    re.VERBOSE,
)


def holds(condition: str) -> Answer:
    """Whether the browser has what the condition asks for.

    >>> holds("(display: grid)"), holds("not selector(:has(a))"), holds("(unheard-of: 1)")
    (True, False, None)
    """
    return None if len(condition) > LONGEST_CONDITION else evaluate(condition.lower(), _term)


def _term(term: str) -> Answer:
    if _OTHER_BROWSER.search(term):
        return False
    function, _, inside = term.removesuffix(")").partition("(")
    if function == "selector":
        return None if parse_selectors(inside) is None else True
    name, colon, value = (part.strip() for part in inside.partition(":"))
    if function or not colon:
        return None
    if name in LAYOUT:
        return True if read_value(name, value) else None
    return True if _PROPERTIES.fullmatch(name) else None
