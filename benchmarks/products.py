"""How well `page.product()` reads Zyte's product benchmark, and its CPU time beside extruct's."""

import argparse
import time
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

from extruct import extract

from scrapy_biu import parse
from training.corpora import samples
from training.products import is_held_out, shops

KEYS = {"price": Decimal, "sku": str, "availability": str, "brand": str.casefold}
TOOLS = {
    "parse and product": lambda page: parse(page["html"], page["url"]).product(),
    "extruct": lambda page: extract(page["html"], base_url=page["url"], errors="ignore"),
}


def f1(pairs: list[tuple[object, list]]) -> float:
    """Of values found, each with the right ones. A wrong value is both false and missed."""
    true = sum(found in right for found, right in pairs)
    return 2 * true / sum((found is not None) + bool(right) for found, right in pairs)


def print_scores(pages: list[dict]) -> None:
    results = defaultdict(list)
    for page in pages:
        ours = dict(TOOLS["parse and product"](page) or {})
        ours["availability"] = ours.get("availability") or "InStock"  # as the references do
        for tool, product in {"scrapy-biu": ours, **page["peers"]}.items():
            for key, read in KEYS.items():
                found = read(product[key]) if product.get(key) else None
                results[tool, key].append((found, [*map(read, page["right"][key])]))
    for tool in dict.fromkeys(tool for tool, _ in results):
        print(f"{tool:12}", *(f"{key} {f1(results[tool, key]):.3f}" for key in KEYS))


def print_types(folder: Path, held_out: bool) -> None:
    """On how many of WCXB's pages of each type a product is found."""
    found = defaultdict(list)
    for page in samples(folder):
        if page.corpus == "WCXB" and (is_held_out(page.url) or not held_out):
            found[page.page_type].append(parse(page.html, page.url or None).product() is not None)
    for page_type, results in sorted(found.items()):
        print(f"a product on {sum(results)} of {len(results)} pages of the type {page_type}")


def print_times(pages: list[dict]) -> None:
    spent: Counter[str] = Counter()
    for tool in TOOLS.values():
        tool(pages[0])
    for page in pages:
        for name, tool in TOOLS.items():
            start = time.process_time()
            tool(page)
            spent[name] += time.process_time() - start
    for name, seconds in spent.items():
        print(f"{name:18} {seconds / len(pages) * 1000:6.1f} ms {seconds / spent['extruct']:5.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", type=Path, help="the pages of Zyte's benchmark, as .jsonl.xz")
    parser.add_argument("--held-out", action="store_true", help="only that third of the hosts")
    parser.add_argument("--folder", type=Path, help="with WCXB, whose pages have known types")
    arguments = parser.parse_args()
    pages = [p for p in shops(arguments.shops) if is_held_out(p["url"]) or not arguments.held_out]
    print_scores(pages)
    print_times(pages)
    if arguments.folder:
        print_types(arguments.folder, arguments.held_out)


if __name__ == "__main__":
    main()
