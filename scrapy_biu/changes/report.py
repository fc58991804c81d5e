"""Writing changes: as JSON Lines, or as one HTML page in which page text is only ever escaped."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from typing import Any
from urllib.parse import quote

from rapidfuzz.distance import Indel

from scrapy_biu.changes.diff import Change, PageChanges
from scrapy_biu.changes.lines import MAX_VALUE, TOKEN
from scrapy_biu.formats.html_page import CLOSING, page_start
from scrapy_biu.markup.text import counted
from scrapy_biu.units.unit import Unit

_EXCERPT = 3  # lines shown of a page that is new or removed
_MAX_FAILED = 40  # pages that are named, of those that could not be checked
_WORD = re.compile(rf"(?:{TOKEN.pattern})\s*")
_CONTEXT = 20  # words kept on either side of a changed word
_MAX_TOKENS = 40_000  # marking words takes the square of their number
_MIN_KEPT = 3  # fewer characters between two changes are marked with them


def json_lines(pages: Iterable[PageChanges]) -> Iterator[str]:
    """The rows of the `biu-changes` feed."""
    for url, status, since, lines, *_ in pages:
        row = {"url": url, "status": status, "since": since, "lines": lines}
        if status not in ("doubtful", "failed"):
            yield json.dumps(row, ensure_ascii=False) + "\n"


def report(pages: Iterable[PageChanges]) -> Iterator[str]:
    """The report, piece by piece. Its style sheet puts the summary and changed pages first."""
    yield page_start("What changed", "changes/report.css")
    counts = Counter[str]()
    failed: list[PageChanges] = []
    for page in pages:
        counts[page.status] += 1
        if page.status != "failed":
            yield from _article(page)
        elif len(failed) < _MAX_FAILED:
            failed.append(page)
    failures = counts.pop("failed", 0)
    summary = [counted(n, f"{status} page") for status, n in sorted(counts.items())]
    if failures:
        summary.insert(0, f"{counted(failures, 'page')} could not be checked")
        yield from _failures(failed, more=failures - len(failed))
    yield f"<h1>{', '.join(summary) or 'Nothing changed'}</h1>\n{CLOSING}"


def _failures(pages: list[PageChanges], more: int) -> Iterator[str]:
    yield '<article class="failed"><header><h2><span>not checked</span></h2>\n'
    for page in pages:
        yield f"<p>{_link(page.url, None, page.url)} · {escape(page.reason or 'it failed')}</p>\n"
    yield f"<p>and {more:,} more</p>" * bool(more) + "</header></article>\n"


def _article(page: PageChanges) -> Iterator[str]:
    counts = Counter(change["type"] for change in page.lines)
    facts = [f"{counted(n, 'line')} {kind}" for kind, n in counts.most_common()]
    if page.since:
        facts.append(f"since {page.since[:16].replace('T', ' ')} UTC")
    yield (
        f'<article class="{page.status}"><header><h2><span>{page.status}</span> '
        f"<bdi>{escape(page.title or page.url)}</bdi></h2>"
        f"<p>{' · '.join([_link(page.url, None, page.url), *facts])}</p></header>\n"
    )
    lines = list(zip(page.lines, page.names, strict=True))
    shown = lines if page.status == "changed" else lines[:_EXCERPT]
    for headings, group in groupby(shown, lambda line: _section(_unit(line[0]))):
        section = list(group)
        if headings and page.status == "changed":
            anchor = _unit(section[0][0]).get("anchor")
            yield f'<h3 dir="auto">{_link(page.url, anchor, " › ".join(headings))}</h3>\n'
        yield from (_line(change, name) for change, name in section)
    if more := len(lines) - len(shown):
        yield f"<footer>and {more:,} more</footer>"
    yield "</article>\n"


def _unit(change: Change) -> Unit:
    unit = change["new"] or change["old"]
    assert unit is not None
    return unit


def _section(unit: Unit) -> list[str]:
    """The headings above a line. A heading is in the section that it opens."""
    return [*unit.get("headings", ()), *[unit["text"][:200]] * (unit.get("kind") == "heading")]


def _link(url: str, anchor: str | None, text: str) -> str:
    if not url.startswith(("http://", "https://")):
        return escape(text)
    target = f"{url}#{quote(anchor, errors='replace')}" if anchor else url
    return f'<a href="{escape(target)}" rel="noreferrer">{escape(text)}</a>'


def _line(change: Change, name: str | None) -> str:
    old, new, unit = change["old"], change["new"], _unit(change)
    html = _marked(old["text"], new["text"]) if old and new else escape(unit["text"])
    cell = unit.get("cell")
    if name and len(name) > MAX_VALUE:
        name = f"{name[:MAX_VALUE]}…"
    if place := " · ".join(filter(None, [name, cell and cell["header"]])):
        html = f"<small>{escape(place)}</small> {html}"
    type_, kind = change["type"], escape(unit.get("kind", ""))
    return f'<div class="{type_} {kind}"><b>{type_}</b><p dir="auto">{html}</p></div>\n'


def _marked(old: str, new: str) -> str:
    """The new text, with the words that went in `del` and those that came in `ins`."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    blocks: list[Any] = []
    if len(before) + len(after) <= _MAX_TOKENS:
        tokens = ([word.strip() for word in words] for words in (before, after))
        blocks = Indel.opcodes(*tokens).as_matching_blocks()
    parts, old_end, new_end = [], 0, 0
    for old_start, start, size in [*blocks, (len(before), len(after), 0)]:
        kept = after[start : start + size]
        is_first = old_start == start == 0
        is_last = (old_start + size, start + size) == (len(before), len(after))
        if not (is_first or is_last) and len("".join(kept)) < _MIN_KEPT:
            continue
        for tag, words in (("del", before[old_end:old_start]), ("ins", after[new_end:start])):
            if text := "".join(words):
                parts.append(f"<{tag}>{escape(text.rstrip())}</{tag}>{text[len(text.rstrip()) :]}")
        head, tail = 0 if is_first else _CONTEXT, 0 if is_last else _CONTEXT
        if size > head + tail + _CONTEXT:
            kept[head : size - tail] = ["… "]
        parts.append(escape("".join(kept)))
        old_end, new_end = old_start + size, start + size
    return "".join(parts)
