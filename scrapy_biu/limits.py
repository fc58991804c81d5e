"""The limits past which a page is refused, and the error that says so. See docs/limits.rst."""

MAX_SIZE = 16 * 1024 * 1024
MAX_ELEMENTS = 400_000
MAX_UNITS = 250_000
MAX_DEPTH = 510

# An attribute is "late" if it is its element's 48th or later. After about 65,000 of those, the
# parser silently stops copying the tags that it reopens, which could bring hidden text to light.
MANY_ATTRIBUTES = 48
MAX_LATE_ATTRIBUTES = 60_000
# lxml takes quadratic time over one element's attributes, and 300 bytes for each attribute.
CROWDED_ATTRIBUTES = 200
MAX_CROWDED_ATTRIBUTES = 10_000
MAX_ATTRIBUTES = 1_000_000

# Repair copies an unclosed formatting tag, attributes and all, into every later paragraph.
MAX_COPIED_ATTRIBUTES = 8_000_000  # characters
MAX_XHTML_ATTRIBUTES = 40_000_000  # characters

# Paths, headings, anchors, URLs and column headers are repeated from unit to unit. A page may have
# an allowance of such characters, more for each line and link, and never more than the maximum.
CONTEXT_ALLOWANCE = 4_000_000
CONTEXT_PER_PIECE = 500
MAX_CONTEXT = 100_000_000

MAX_SPAN_STEPS = 2_000_000  # to place the table cells that span rows
MAX_CSS_STEPS = 5_000_000  # to parse and match the page's `<style>` elements


class ParseError(ValueError):
    """The page is binary, cut short, or past a limit that the message names."""

    def __init__(self, message: str, reason: str = "too_complex") -> None:
        super().__init__(message)
        self._reason = reason  # names the stat that a crawl counts it under


class Budget:
    """An amount of work or output that a page may use. Spending more raises `ParseError`."""

    def __init__(self, amount: int, what: str) -> None:
        self._left = amount
        self._message = f"page is over the limit of {amount:,} {what}"

    def spend(self, amount: int) -> None:
        self._left -= amount
        if self._left < 0:
            raise ParseError(self._message)


def check(amount: float, limit: int, what: str, reason: str = "too_complex") -> None:
    """Raise `ParseError` if the amount is over the limit."""
    if amount > limit:
        raise ParseError(f"page is over the limit of {limit:,} {what}", reason)
