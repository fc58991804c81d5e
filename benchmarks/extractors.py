"""CPU time a page beside other text extractors, taking turns on each page."""

import time
from collections import Counter
from collections.abc import Callable

import html_text
import inscriptis
import trafilatura
from resiliparse.extract.html2text import extract_plain_text

from benchmarks.pages import parser, read_pages
from scrapy_biu import ParseError, Rules, parse

URL = "https://example.com/a/b"
WITH_SHEETS = Rules(stylesheets=True)
TOOLS: dict[str, Callable[[str], object]] = {
    "units": lambda html: parse(html, URL).units,
    "units, style sheets": lambda html: parse(html, URL, WITH_SHEETS).units,
    "units, main content": lambda html: parse(html, URL, main_content=True).units,
    "units, spans": lambda html: parse(html, URL, spans=True).units,
    "markdown()": lambda html: parse(html, URL).markdown(),
    "metadata()": lambda html: parse(html, URL).metadata(),
    "tables()": lambda html: parse(html, URL).tables(),
    "pairs()": lambda html: parse(html, URL).pairs(),
    "records()": lambda html: parse(html, URL).records(),
    "product()": lambda html: parse(html, URL).product(),
    "entries()": lambda html: parse(html, URL).entries(),
    "html-text": html_text.extract_text,
    "inscriptis": inscriptis.get_text,
    "resiliparse": extract_plain_text,
    "trafilatura": trafilatura.extract,
}
YARDSTICKS = ("units", "html-text", "trafilatura")


def can_parse(html: str) -> bool:
    try:
        parse(html, URL, WITH_SHEETS)
    except ParseError:
        return False
    return True


def main() -> None:
    arguments = parser(__doc__).parse_args()
    pages = list(filter(can_parse, read_pages(arguments.folder, arguments.sample)))
    for tool in TOOLS.values():
        tool(pages[0])
    spent = Counter[str]()
    for html in pages:
        for name, tool in TOOLS.items():
            start = time.process_time_ns()
            tool(html)
            spent[name] += time.process_time_ns() - start
    print(f"{len(pages)} pages of {sum(map(len, pages)) / len(pages):,.0f} characters on average")
    print(f"{'':20} {'ms a page':>10}", *(f"{'/ ' + name:>14}" for name in YARDSTICKS))
    for name, total in spent.items():
        ratios = (f"{total / spent[yardstick]:14.2f}" for yardstick in YARDSTICKS)
        print(f"{name:20} {total / len(pages) / 1e6:10.1f}", *ratios)


if __name__ == "__main__":
    main()
