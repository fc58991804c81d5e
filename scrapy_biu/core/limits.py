"""What a page may cost, and the error for one that costs more. See docs/limits.rst."""

MAX_SIZE = 16 * 1024 * 1024
MAX_ELEMENTS = 400_000
MAX_UNITS = 250_000
MAX_DEPTH = 510

# lxml takes quadratic time over one element's attributes.
CROWDED_ATTRIBUTES = 200
MAX_CROWDED_ATTRIBUTES = 10_000

# Repair copies an unclosed formatting tag, attributes and all, into every later paragraph.
MARKUP_ALLOWANCE = 8_000_000
MARKUP_GROWTH = 2

# Paths, headings, anchors, URLs and column headers are repeated from unit to unit.
CONTEXT = "characters in the paths, headings and URLs of its units"
CONTEXT_ALLOWANCE = 4_000_000
CONTEXT_PER_PIECE = 500
MAX_CONTEXT = 100_000_000

MAX_SPAN_STEPS = 2_000_000
MAX_CSS_STEPS = 5_000_000


class ParseError(ValueError):
    """The page is binary, or past a limit that the message names."""

    def __init__(self, message: str, reason: str = "too_complex") -> None:
        super().__init__(message)
        self._reason = reason


class Budget:
    """An amount of work or output, and the complaint when it runs out."""

    def __init__(self, amount: int, what: str) -> None:
        self._left = amount
        self._complaint = f"page is over the limit of {amount:,} {what}"

    def spend(self, amount: int) -> None:
        self._left -= amount
        if self._left < 0:
            raise ParseError(self._complaint)


def check(amount: float, limit: int, what: str, reason: str = "too_complex") -> None:
    if amount > limit:
        raise ParseError(f"page is over the limit of {limit:,} {what}", reason)
