"""How well the units agree with the lines that a browser shows.

The reference is gzipped JSON Lines. Each record has the `id` of a page, which is its file's name
without the endings, its `lines` without style sheets, and its `styled` lines with its own.

With `--linked`, each record of that file has a page's `url`, `html`, `sheets` by URL, and `lines`.
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import html_text
from resiliparse.extract.html2text import extract_plain_text

from benchmarks.pages import page_paths, read_page
from scrapy_biu import Rules, parse

_LITERAL = Rules(literal=True)
_STYLED = replace(_LITERAL, stylesheets=True)
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_SPACE_IN_CHINESE = re.compile(f"(?<=[{_WIDE}]) (?=[{_WIDE}])")
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)


def comparable(lines: Iterable[str]) -> list[str]:
    """Level the differences in spacing on which browsers do not agree among themselves."""
    tidied = (_SPACE_IN_CHINESE.sub("", " ".join(_UNSEEN.sub("", line).split())) for line in lines)
    return [line for line in tidied if line]


def our_lines(
    html: str, rules: Rules, url: str | None = None, sheets: dict[str, str] | None = None
) -> list[str]:
    """The units as `innerText` would cut them: without the title, and with code line by line."""
    units = parse(html, url, rules, sheets=sheets).units
    texts = (unit["text"] for unit in units if unit["kind"] != "title")
    return comparable(line for text in texts for line in re.split("[\n\t]", text))


def resiliparse_lines(html: str) -> list[str]:
    """With the options that bring it nearest to a browser."""
    text = extract_plain_text(
        html, list_bullets=False, alt_texts=False, form_fields=False, noscript=True
    )
    return comparable(re.split("[\n\t]", text))


def f1(found: list[str], expected: list[str]) -> float:
    total = len(found) + len(expected)
    return 2 * (Counter(found) & Counter(expected)).total() / total if total else 1.0


def read_records(path: Path) -> list[dict]:
    with gzip.open(path, "rb") as file:
        return [json.loads(line) for line in file]


def measure_linked(records: list[dict]) -> None:
    """Line F1 with more and more of each site's CSS, and the CPU time once that is parsed."""
    modes = {"no sheets": _LITERAL, "<style> rules": _STYLED, "linked sheets": _STYLED}
    scores: dict[str, list[float]] = {name: [] for name in modes}
    seconds = dict.fromkeys(modes, 0.0)
    for record in records:
        for name, rules in modes.items():
            sheets = record["sheets"] if name == "linked sheets" else None
            found = our_lines(record["html"], rules, record["url"], sheets)
            scores[name].append(f1(found, comparable(record["lines"])))
            start = time.process_time()
            parse(record["html"], record["url"], rules, sheets=sheets)
            seconds[name] += time.process_time() - start
    for name in modes:
        print(
            f"{len(records)} sites, {name}: line F1 {fmean(scores[name]):.4f},",
            f"{seconds[name] / seconds['no sheets']:.1f}x the CPU",
        )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument(
        "folder", type=Path, nargs="?", help="of .html and .html.gz files, at any depth"
    )
    options.add_argument("reference", type=Path, nargs="?")
    options.add_argument("--linked", type=Path, help="pages with their linked sheets")
    arguments = options.parse_args()
    if arguments.linked:
        measure_linked(read_records(arguments.linked))
        return
    if not arguments.reference:
        options.error("give a folder and a reference, or --linked")
    paths = {path.name.partition(".")[0]: path for path in page_paths(arguments.folder)}
    records = read_records(arguments.reference)
    tools = {
        "units": ("lines", lambda html: our_lines(html, _LITERAL)),
        "resiliparse": ("lines", resiliparse_lines),
        "html-text": ("lines", lambda html: comparable(html_text.extract_text(html).split("\n"))),
        "units with <style> rules": ("styled", lambda html: our_lines(html, _STYLED)),
    }
    for name, (key, lines_of) in tools.items():
        pairs = [
            (lines_of(read_page(paths[record["id"]])), comparable(record[key]))
            for record in records
        ]
        print(
            f"{len(pairs)} pages, {name}:",
            f"line F1 {fmean(f1(*pair) for pair in pairs):.4f},",
            f"identical {fmean(found == expected for found, expected in pairs):.1%}",
        )


if __name__ == "__main__":
    main()
