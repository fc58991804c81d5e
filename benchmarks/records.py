"""How well `page.records()` finds the posts of forum pages."""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from scrapy_biu import parse

# Each Chinese character counts as a word.
WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def words(text: str) -> Counter[str]:
    return Counter(WORD.findall(text.lower()))


def matches(record: Counter[str], post: Counter[str]) -> bool:
    """A record has four fifths of its post's words, and room for an author and a signature."""
    has_post = (record & post).total() >= 0.8 * post.total()
    return has_post and record.total() <= 2 * post.total() + 100


def post_f1(records: list[str], posts: list[str]) -> float:
    """F1 of one page. Each post takes the shortest record that matches it and is still free."""
    free = sorted(map(words, records), key=Counter.total)
    wanted = [post for post in map(words, posts) if post]
    for post in wanted:
        record = next((record for record in free if matches(record, post)), None)
        if record is not None:
            free.remove(record)
    total = len(records) + len(wanted)
    return 2 * (len(records) - len(free)) / total if total else 1.0


def forum_pages(path: Path) -> Iterator[dict]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="\n") as file:
        yield from (page for page in map(json.loads, file) if "posts" in page)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument(
        "file", type=Path, help="JSON Lines, gzipped or not, with html, url, site and posts"
    )
    path = options.parse_args().file
    scores: dict[str, list[float]] = {}
    for page in forum_pages(path):
        records = parse(page["html"], page["url"]).records()
        texts = [" ".join(unit["text"] for unit in record["units"]) for record in records]
        scores.setdefault(page["site"], []).append(post_f1(texts, page["posts"]))
    if not scores:
        raise SystemExit(f"{path} holds no page with posts")

    # The rules were tuned on every other site, in alphabetical order.
    sites = sorted(scores)
    for name, part in ("all", sites), ("tuned on", sites[::2]), ("held out", sites[1::2]):
        if found := [score for site in part for score in scores[site]]:
            print(f"{name:9} {len(part):3} sites {len(found):4} pages  post F1 {fmean(found):.3f}")


if __name__ == "__main__":
    main()
