"""Where a page's time goes, by timing the package's own functions while it parses."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.pages import parser, read_pages
from scrapy_biu import page, parse, sources
from scrapy_biu.analysis.label import choice
from scrapy_biu.units import unit

URL = "https://example.com/a/b"
spent = Counter[str]()


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Counts the time that no inner stage counts."""
    inner_before, start = spent.total(), time.process_time_ns()
    yield
    spent[name] += time.process_time_ns() - start - (spent.total() - inner_before)


def watch(owner: Any, function_name: str, name: str) -> None:
    function: Callable[..., Any] = getattr(owner, function_name)

    def timed(*args: Any, **kwargs: Any) -> Any:
        with stage(name):
            return function(*args, **kwargs)

    setattr(owner, function_name, timed)


def main() -> None:
    arguments = parser(__doc__).parse_args()
    pages = read_pages(arguments.folder, arguments.sample)
    watch(sources, "parse_html", "repair")
    watch(page, "Verdicts", "verdicts")
    watch(page, "walk", "walk")
    watch(unit, "line_links", "URLs")
    watch(page, "build_units", "other keys")
    watch(choice, "main_labels", "labels")
    for main_content in (False, True):
        parse(pages[0], URL, main_content=main_content)
        spent.clear()
        for html in pages:
            with stage("freeing the page"):
                found = parse(html, URL, main_content=main_content).units
            with stage("export as JSON"):
                json.dumps(found, ensure_ascii=False).encode()
        print(f"ms a page, with main_content={main_content}")
        for name, total in spent.items():
            print(f"  {name:18} {total / len(pages) / 1e6:5.2f}")


if __name__ == "__main__":
    main()
