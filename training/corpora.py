"""Pages with reference texts: two benchmarks in their public layouts, and files of more."""

import argparse
import gzip
import json
import lzma
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from tldextract import TLDExtract

MORE_PAGES = "more-pages.jsonl.gz"
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_LINKED_HOST = re.compile(r"""href=["'](?:https?:)?//([\w.-]+)""")
_split_host = TLDExtract(suffix_list_urls=(), cache_dir=None)  # with its bundled list, offline


@dataclass(frozen=True)
class Sample:
    """A page, and the text that the makers of its corpus took to be its main content."""

    corpus: str
    page_type: str
    url: str  # or the name of a manual, or of the service whose terms these are
    reference: str
    source: Path | str = field(repr=False)  # the page's file, or its markup
    allowed: str | None = None  # all the text of the content element, if that is known

    @property
    def html(self) -> str:
        if isinstance(self.source, str):
            return self.source
        data = self.source.read_bytes()
        if self.source.suffix == ".gz":
            data = gzip.decompress(data)
        return data.decode("utf-8-sig", "replace")

    @cached_property
    def site(self) -> str:
        """The registered domain less its suffix: a shop's .com and .de share their templates."""
        return self.url.lower() if self.is_exact else _split_host(self.url).domain

    @property
    def is_exact(self) -> bool:
        """Whether the reference was cut out by a selector, and so leaves out no line by taste."""
        return self.allowed is not None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Let a command be told the two arguments of `samples`."""
    parser.add_argument("folder", type=Path, help="holds wcxb/, magic-html/ and the other corpora")
    parser.add_argument("--more-pages", type=Path, help=f"by default FOLDER/{MORE_PAGES}, if any")


def samples(folder: Path, more_pages: Path | None = None) -> list[Sample]:
    """All the pages in a folder. `more_pages` names that file if it is kept elsewhere."""
    found = [*_wcxb(folder), *_magic_html(folder)]
    if not found:
        raise FileNotFoundError(f"{folder} holds neither wcxb/dev nor magic-html")
    if more_pages and not more_pages.exists():
        raise FileNotFoundError(f"{more_pages} does not exist")
    found += _more_pages(more_pages or folder / MORE_PAGES)
    return [*found, *_manuals(folder), *_legal_documents(folder)]


def words(text: str) -> list[str]:
    """Each Chinese character counts as a word."""
    return _WORD.findall(text.lower())


def letter_words(text: str) -> list[str]:
    """The words without underscores, which mark emphasis in the references that are Markdown."""
    return words(text.replace("_", " "))


def word_scores(found: str, reference: str) -> tuple[float, float, float]:
    """Precision, recall and F1 over the two bags of words."""
    ours, theirs = Counter(words(found)), Counter(words(reference))
    if not ours or not theirs:
        return (0.0, 0.0, 0.0) if ours or theirs else (1.0, 1.0, 1.0)
    shared = (ours & theirs).total()
    f1 = 2 * shared / (ours.total() + theirs.total())
    return shared / ours.total(), shared / theirs.total(), f1


def _wcxb(folder: Path) -> Iterator[Sample]:
    for truth in sorted(folder.glob("wcxb/dev/ground-truth/*.json")):
        record = json.loads(truth.read_text("utf-8"))
        yield Sample(
            "WCXB",
            record["_internal"]["page_type"]["primary"],
            record.get("url") or "",
            record["ground_truth"].get("main_content") or "",
            truth.parent.parent / "html" / f"{truth.stem}.html.gz",
        )


def _magic_html(folder: Path) -> Iterator[Sample]:
    for base in sorted(folder.glob("magic-html/*/base.json")):
        for name, record in json.loads(base.read_text("utf-8")).items():
            text = record["content"]
            chinese = sum("\u4e00" <= char <= "\u9fff" for char in text) > len(text) / 5
            yield Sample(
                "magic-html Chinese" if chinese else "magic-html other",
                base.parent.name,
                record["url"],
                text,
                base.parent / "htmls" / f"{name}.html",
            )


def _more_pages(path: Path) -> Iterator[Sample]:
    for page in records(path):
        page_type = "forum" if page["set"] == "forums" else "article"
        url = page["url"] or _most_linked_host(page["html"])
        yield Sample(page["set"], page_type, url, page["text"], page["html"])


def _manuals(folder: Path) -> Iterator[Sample]:
    for name in ("manuals", "more-manuals"):
        for page in records(folder / f"{name}.jsonl.xz"):
            text, allowed = page["text"], page["allowed"]
            yield Sample(name, "documentation", page["site"], text, page["html"], allowed)


def _legal_documents(folder: Path) -> Iterator[Sample]:
    """One snapshot of each document. An id is the document's name and then its version."""
    seen = set()
    for pair in records(folder / "changes.jsonl.xz"):
        if (name := pair["id"].rpartition(" ")[0]) not in seen:
            seen.add(name)
            yield Sample("legal", "legal", pair["site"], pair["text"], pair["new"], pair["text"])


def records(path: Path) -> Iterator[dict[str, Any]]:
    """The objects of a compressed JSON Lines file, if it exists."""
    if path.exists():
        opener = gzip.open if path.suffix == ".gz" else lzma.open
        with opener(path, "rb") as file:
            yield from map(json.loads, file)


def _most_linked_host(html: str) -> str:
    """Stands in for a missing URL, so that two pages of one site still share a fold."""
    hosts = Counter(_LINKED_HOST.findall(html))
    return max(hosts, key=hosts.__getitem__, default="")
