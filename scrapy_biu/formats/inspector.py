"""One self-contained HTML page that shows units and deletions. Page text is only ever escaped."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from typing import NamedTuple

from scrapy_biu.formats.deletions import Deletion
from scrapy_biu.units.unit import Unit

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
# Script and style source is on every page, and would bury the rest.
_SOURCE_RULES = ("scripts", "styles")
_SWITCHES = [
    ("deleted", "Deleted text", True),
    ("source", "Scripts and styles", False),
    ("other", "Not main content", True),
    ("places", "Places", True),
]


class Report(NamedTuple):
    url: str
    units: list[Unit]
    deletions: list[Deletion]
    markup_deletions: Counter[str]  # of tags and attributes, by rule


def opening(labelled: bool) -> str:
    sheet = (files(__package__) / "inspector.css").read_text("utf-8")
    switches = "".join(
        f'<label><input type="checkbox" id="show-{name}"{" checked" * on}> {words}</label>'
        for name, words, on in _SWITCHES
        if labelled or name != "other"
    )
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<title>scrapy-biu inspector</title><style>{sheet}</style></head>\n"
        f"<body><nav><b>scrapy-biu</b>{switches}</nav>\n"
    )


def closing() -> str:
    return "</body></html>\n"


def article(report: Report) -> str:
    units = report.units
    title = units[0]["text"] if units and units[0]["kind"] == "title" else "Untitled page"
    return (
        f'<article><header><h1 dir="auto">{escape(title)}</h1>'
        f'<p class="url">{escape(report.url)}</p>{_summary(report)}</header>\n'
        f"<ol>\n{''.join(_rows(report))}</ol></article>\n"
    )


def _summary(report: Report) -> str:
    def tally(label: str, counts: Counter[str], style: str) -> str:
        chips = (
            f'<span class="{style}">{name} <b>{n:,}</b></span>' for name, n in counts.most_common()
        )
        return f"<dt>{label}</dt><dd>{' '.join(chips) or 'nothing'}</dd>"

    kinds = Counter[str](unit["kind"] for unit in report.units)
    main = Counter("main content" for unit in report.units if unit["main"])
    rules = Counter(deletion.rule for deletion in report.deletions)
    return (
        f"<dl>{tally(f'{len(report.units):,} units', kinds, 'kind')}"
        f"{tally('With a green bar', main, 'label') if main else ''}"
        f"{tally('Deleted, by rule', rules, 'rule')}"
        f"{tally('Markup stripped', report.markup_deletions, 'markup')}</dl>"
    )


def _rows(report: Report) -> Iterator[str]:
    before = defaultdict(list)
    for deletion in report.deletions:
        before[deletion.position].append(deletion)
    for position, unit in enumerate(report.units):
        yield from map(_deletion, before[position])
        yield _unit(position, unit)
    yield from map(_deletion, before[len(report.units)])


def _deletion(deletion: Deletion) -> str:
    style = "source" if deletion.rule in _SOURCE_RULES else "deleted"
    return (
        f'<li class="{style}"><span></span><span class="rule">{deletion.rule}</span><div>'
        f"<code>{escape(deletion.element)}</code> <del>{escape(deletion.text)}</del></div></li>\n"
    )


def _unit(position: int, unit: Unit) -> str:
    label = {True: " main", False: " other", None: ""}[unit["main"]]
    kind = f"{unit['kind']} {unit['level'] or ''}".strip()
    marker = f'<span class="marker">{unit["marker"]}</span> ' if unit["marker"] else ""
    return (
        f'<li class="unit {unit["kind"]}{label}"><span class="position">{position}</span>'
        f'<span class="kind">{kind}</span><div><p dir="auto">{marker}{_text(unit)}</p>'
        f"<small>{escape('  ·  '.join(_places(unit)))}</small></div></li>\n"
    )


def _text(unit: Unit) -> str:
    text, done = unit["text"], 0
    parts: list[str] = []
    for link in unit["links"]:
        words = escape(text[link["start"] : link["end"]])
        parts += escape(text[done : link["start"]]), f'<u title="{escape(link["url"])}">{words}</u>'
        done = link["end"]
    return "".join([*parts, escape(text[done:])])


def _places(unit: Unit) -> Iterator[str]:
    if unit["headings"]:
        yield " › ".join(unit["headings"])
    if unit["anchor"]:
        yield f"#{unit['anchor']}"
    if cell := unit["cell"]:
        header = f" ({cell['header']})" if cell["header"] else ""
        yield f"table {cell['table']}, row {cell['row']}, column {cell['column']}{header}"
    yield unit["xpath"]
