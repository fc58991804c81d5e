"""Pages with reference texts, read from the public layouts of WCXB and magic-html."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tldextract import TLDExtract

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_split_host = TLDExtract(suffix_list_urls=(), cache_dir=None)  # with its bundled list, offline


@dataclass(frozen=True)
class Sample:
    corpus: str
    page_type: str
    url: str
    reference: str
    path: Path

    @property
    def html(self) -> str:
        data = self.path.read_bytes()
        if self.path.suffix == ".gz":
            data = gzip.decompress(data)
        return data.decode("utf-8-sig", "replace")

    @property
    def site(self) -> str:
        """The registered domain less its suffix: a shop's .com and .de share their templates."""
        return _split_host(self.url).domain


def samples(folder: Path) -> list[Sample]:
    found = [*_wcxb(folder), *_magic_html(folder)]
    if not found:
        raise FileNotFoundError(f"{folder} holds neither wcxb/dev nor magic-html")
    return found


def words(text: str) -> list[str]:
    """Each Chinese character counts as a word."""
    return _WORD.findall(text.lower())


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
