"""The pages to learn from and to measure on, and how well some records match their references."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator
from hashlib import sha1
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from training import corpora

LISTS = ("forum", "listing", "collection")
_SECOND_LEVELS = ("co", "com", "org", "gov", "edu", "net", "ac")


class Reference(NamedTuple):
    """A page, with its posts or its entries if they are known."""

    sample: corpora.Sample
    posts: list[str]
    entries: dict[str, dict]  # by their `address`


def is_held_out(url: str) -> bool:
    """Whether a page's site is in the third that was not looked at while the rules were written."""
    labels = (urlsplit(url).hostname or "").removeprefix("www.").split(".")
    has_long_suffix = len(labels) > 2 and labels[-2] in _SECOND_LEVELS
    domain = ".".join(labels[-3 if has_long_suffix else -2 :])
    return int(sha1(domain.encode()).hexdigest(), 16) % 3 == 0


def references(folder: Path) -> Iterator[Reference]:
    """The lists, and the pages that are none. A service's page may be either, and is left out."""
    with gzip.open(folder / "more-pages.jsonl.gz", "rt", encoding="utf-8") as file:
        posts = {page["url"]: page["posts"] for page in map(json.loads, file) if "posts" in page}
    lines = (folder / "listings.jsonl").read_bytes().splitlines()
    listings = {each["id"]: each["entries"] for each in map(json.loads, lines)}
    for sample in corpora.samples(folder):
        name = sample.source.name.partition(".")[0] if isinstance(sample.source, Path) else ""
        entries = {address(each["url"]): each for each in listings.get(name, []) if each["url"]}
        if sample.page_type in (*LISTS, "article", "documentation", "product"):
            yield Reference(sample, posts.get(sample.url, []), entries)


def address(url: str) -> str:
    """A URL without its query and fragment, which often only track a click."""
    return unquote(url).partition("#")[0].partition("?")[0]


def post_f1(records: list[str], posts: list[str]) -> float:
    """F1 of one page. Each post takes the shortest record that matches it and is still free."""
    free = sorted((Counter(corpora.words(record)) for record in records), key=Counter.total)
    wanted = [found for post in posts if (found := Counter(corpora.words(post)))]
    for post in wanted:
        record = next((record for record in free if _matches(record, post)), None)
        if record is not None:
            free.remove(record)
    return 2 * (len(records) - len(free)) / (len(records) + len(wanted))


def _matches(record: Counter[str], post: Counter[str]) -> bool:
    """A record has four fifths of its post's words, and room for an author and a signature."""
    has_post = (record & post).total() >= 0.8 * post.total()
    return has_post and record.total() <= 2 * post.total() + 100
