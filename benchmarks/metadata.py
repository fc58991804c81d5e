"""How often `Page.metadata` is right, and what it costs, beside trafilatura's `extract_metadata`.

A source is a folder of WCXB, with `ground-truth/` and `html/` at any depth, or a JSON Lines file,
gzipped or not, of objects with `html`, `url`, `title`, `authors` and `date`.
"""

import argparse
import gzip
import json
import re
import time
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from urllib.parse import urlsplit

import trafilatura

from benchmarks.pages import read_page
from scrapy_biu import parse
from scrapy_biu.analysis.dates import find_dates
from scrapy_biu.markup.text import UNSPACED

FIELDS = ("title", "authors", "date", "no date")
WORD = re.compile(rf"(?=\w)[{UNSPACED}]|[^\W{UNSPACED}]+")


def described_pages(source: Path) -> Iterator[dict]:
    if source.is_dir():
        for path in sorted(source.rglob("ground-truth/*.json")):
            record = json.loads(path.read_text("utf-8"))
            truth = record["ground_truth"]
            yield {
                "html": read_page(path.parents[1] / "html" / f"{path.stem}.html.gz"),
                "url": record.get("url"),
                "title": truth.get("title"),
                "authors": [truth["author"]] if truth.get("author") else [],
                "date": (truth.get("publish_date") or "")[:10] or None,
            }
        return
    opener = gzip.open if source.suffix == ".gz" else open
    with opener(source, "rt", encoding="utf-8", newline="\n") as file:
        # Forum threads have their posts marked, and no metadata.
        yield from (page for page in map(json.loads, file) if "posts" not in page)


def half_of(page: dict) -> str:
    """All pages of a site are in one half. The rules were written from the misses of the first."""
    host = urlsplit(page["url"] or "").hostname or page.get("site") or ""
    labels = host.removeprefix("www.").split(".")
    site = labels[-2:] if len(labels[-2:][0]) > 3 else labels[-3:]  # as in example.co.uk
    return "other half" if zlib.crc32(".".join(site).encode()) % 2 else "tuning half"


def words(*texts: str | None) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", " ".join(filter(None, texts))).lower())


def verdicts(page: dict, title: str | None, authors: list, date: str | None) -> dict[str, bool]:
    """Letter case, punctuation and the order of authors do not count."""
    right = {"date" if page["date"] else "no date": (date and date[:10]) == page["date"]}
    if page["title"]:
        right["title"] = words(title) == words(page["title"])
    if page["authors"]:
        right["authors"] = set(words(*authors)) - {"and"} == set(words(*page["authors"])) - {"and"}
    return right


def kinds_of_miss(page: dict, units: list, found: dict, right: dict[str, bool]) -> Iterator[str]:
    """The misses where the reference is something other than the field."""
    if right.get("title") is False:
        yield "title"
        lines = [unit for unit in units if unit["kind"] != "title"]
        h1s = [words(u["text"]) for u in lines if (u["kind"], u["level"]) == ("heading", 1)]
        is_shown = words(page["title"]) in (words(unit["text"]) for unit in lines)
        if words(found["title"]) in h1s and not is_shown:
            yield "title: ours is an h1, and the reference is no line of the page"
    if right.get("date") is False:
        yield "date"
        shown = (day.iso[:10] for u in units for day in find_dates(u["text"], found["language"]))
        if page["date"] not in page["html"] and page["date"] not in shown:
            yield "date: the reference is not in the page's text, nor in its markup as ISO 8601"
        elif (found["modified"] or "")[:10] == page["date"]:
            yield "date: the reference is our `modified`"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+")
    pages = (page for source in parser.parse_args().sources for page in described_pages(source))
    scores = defaultdict(lambda: defaultdict(list))
    spent, misses, count = Counter(), Counter(), 0
    for page in pages:
        count += 1
        html, url = page["html"], page["url"] or None
        start = time.process_time()
        parsed = parse(html, url)
        middle = time.process_time()
        found = parsed.metadata()
        end = time.process_time()
        peer = trafilatura.extract_metadata(html, default_url=url)
        spent["trafilatura"] += time.process_time() - end
        spent.update({"metadata()": end - middle, "parse and metadata()": end - start})

        right = verdicts(page, found["title"], found["authors"], found["published"])
        misses.update(kinds_of_miss(page, parsed.units, found, right))
        peer_right = verdicts(page, peer.title, [peer.author], peer.date)
        for row, each in (("all", right), (half_of(page), right), ("trafilatura", peer_right)):
            for field, is_right in each.items():
                scores[row][field].append(is_right)
    if not count:
        parser.error("the sources hold no pages")

    print(f"{count} pages")
    print(f"{'':12}", *(f"{field:>13}" for field in FIELDS))
    for row, fields in sorted(scores.items()):
        cells = (f"{fmean(fields[f] or [0]):.3f} of {len(fields[f]):4}" for f in FIELDS)
        print(f"{row:12}", *cells)
    for kind, number in sorted(misses.items()):
        print(f"{number:5} misses of {kind}")
    for name, seconds in spent.items():
        share = seconds / spent["trafilatura"]
        print(f"{name:21} {1000 * seconds / count:6.1f} ms a page, {share:.2f} of trafilatura's")


if __name__ == "__main__":
    main()
