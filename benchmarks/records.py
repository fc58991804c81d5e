"""How well `records()`, `entries()` and `next_url()` do on real pages, and on disguised copies."""

import argparse
import json
import lzma
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote_plus

from scrapy_biu import Entry, parse
from training.corpora import word_scores
from training.series.disguises import disguised
from training.series.references import LISTS, Reference, address, is_held_out, post_f1, references

Scores = Iterator[tuple[str, float]]


def page_scores(reference: Reference, html: str) -> Scores:
    sample = reference.sample
    entries = parse(html, sample.url or None).entries()
    if sample.page_type in LISTS:
        yield f"a list on a {sample.page_type} page", bool(entries)
    else:
        yield f"none on {sample.page_type} pages", not entries
    if reference.posts:
        yield "post F1", post_f1([entry["text"] for entry in entries], reference.posts)
    if reference.entries:
        yield from entry_scores(entries, reference.entries)


def entry_scores(entries: list[Entry], wanted: dict[str, dict]) -> Scores:
    """The F1 of the entries by their URLs, and of those found, the share with each value right."""
    found = {address(entry["url"] or ""): entry for entry in entries}
    pairs = [(found[url], wanted[url]) for url in wanted if url in found]
    yield "entry F1", 2 * len(pairs) / (len(found) + len(wanted))
    checks = {
        "title": lambda ours, right: word_scores(ours, right)[2] >= 0.66,
        "price": lambda ours, right: Decimal(ours or -1) == Decimal(right),
        "date": lambda ours, right: ours[:10] == right,
    }
    for key, check in checks.items():
        results = [check(dict(ours)[key] or "", right[key]) for ours, right in pairs if right[key]]
        if results:
            yield f"entry {key}", fmean(results)


def next_page_f1(path: Path, held_out: bool) -> float:
    """A wrong URL counts as both a false and a missed one."""
    counts: Counter[str] = Counter()
    with lzma.open(path, "rt", encoding="utf-8", newline="\n") as file:
        for page in map(json.loads, file):
            if page["set"] == "paged" and is_held_out(page["url"]) == held_out:
                url = parse(page["html"], page["url"]).next_url()
                right = [unquote_plus(each.partition("#")[0]) for each in page["right"]]
                is_right = unquote_plus(url or "") in right
                counts.update(right=is_right, found=bool(url), wanted=bool(right))
    return 2 * counts["right"] / (counts["found"] + counts["wanted"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the corpora, listings.jsonl and shops.jsonl.xz")
    parser.add_argument("--held-out", action="store_true", help="that third of the sites, alone")
    options = parser.parse_args()
    scores: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for reference in references(options.folder):
        if is_held_out(reference.sample.url) == options.held_out:
            html = reference.sample.html
            for column, copy in enumerate((html, disguised(html))):
                for name, score in page_scores(reference, copy):
                    scores[name][column].append(score)
    print(f"{'':30} pages as saved disguised")
    for name, columns in sorted(scores.items()):
        print(f"{name:30} {len(columns[0]):5}", *(f"{fmean(each or [0]):8.3f}" for each in columns))
    print(f"next page F1 {next_page_f1(options.folder / 'shops.jsonl.xz', options.held_out):.3f}")


if __name__ == "__main__":
    main()
