"""Lines of CSV in which a page's text cannot become a formula.

See OWASP's advice: https://owasp.org/www-community/attacks/CSV_Injection
"""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from numbers import Number

from scrapy_biu.crawl.feed_files import to_json

_SIGN = "[=+@＝＋＠－-]"
# A dash or a negative number alone is harmless.
_FORMULA = re.compile(rf"(?!-(?:[0-9]+(?:\.[0-9]+)?)?\Z)(?:\s*+{_SIGN}|[\t\r\n])")
# In many countries a spreadsheet also starts a new cell at a semicolon or a tab.
_INNER_FORMULA = re.compile(rf'[;\t](?=[ "]*+{_SIGN})')


def cell(value: object) -> str:
    """A value as the text of a cell, with an apostrophe wherever a formula could start.

    >>> print(cell("=1+1"), cell("x;=1+1"), cell("-5"))
    '=1+1 x;'=1+1 -5
    """
    if value is None:
        return ""
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, (list, tuple, Mapping)):
        value = to_json(value) if value else ""
    text = _INNER_FORMULA.sub(r"\g<0>'", str(value))
    return f"'{text}" if _FORMULA.match(text) else text


def line(cells: Iterable[str]) -> str:
    """One row of CSV. If a cell holds a semicolon or a tab, all are quoted."""
    cells = list(cells)
    quote_all = any(";" in text or "\t" in text for text in cells)
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerow(cells)
    return written.getvalue()
