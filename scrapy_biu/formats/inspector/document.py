"""The inspector as one self-contained HTML page. Page text is only ever escaped."""

from collections import Counter
from html import escape
from importlib.resources import files

from scrapy_biu.formats.inspector.fields import fields_html
from scrapy_biu.formats.inspector.markup import counted, details, first_few, selector_chip
from scrapy_biu.formats.inspector.matches import Match
from scrapy_biu.formats.inspector.naming import Element, selector_of, text_of
from scrapy_biu.formats.inspector.report import Report
from scrapy_biu.formats.inspector.rows import rows

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_SWITCHES = [
    ("deleted", "Deleted text", True),
    ("source", "Scripts and styles", False),
    ("other", "Not main content", True),
    ("boxes", "Selectors", True),
    ("places", "Places", True),
]
_NO_SELECTORS = (
    '<p class="note">None. Click a selector in the list, and copy it into BIU_DROP, BIU_UNWRAP, '
    "BIU_KEEP or BIU_ROOT.</p>"
)

CLOSING = "</body></html>\n"


def opening() -> str:
    """What comes before the first page's `article`."""
    sheet = (files(__package__) / "inspector.css").read_text("utf-8")
    switches = "".join(
        f'<label><input type="checkbox" id="show-{name}"{" checked" * on}> {words}</label>'
        for name, words, on in _SWITCHES
    )
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<title>scrapy-biu inspector</title><style>{sheet}</style></head>\n"
        f"<body><nav><b>scrapy-biu</b>{switches}</nav>\n"
    )


def article(report: Report) -> str:
    """One page: its summary, the user's selectors, its fields and its units."""
    units = report.units
    title = units[0]["text"] if units and units[0]["kind"] == "title" else "Untitled page"
    return (
        f'<article><header><h1 dir="auto">{escape(title)}</h1>'
        f'<p class="url">{escape(report.url)}</p>{_summary(report)}</header>\n'
        f"<aside><h2>Your selectors</h2>{''.join(map(_match, report.matches)) or _NO_SELECTORS}"
        f"<h2>Fields</h2>{fields_html(report.fields)}</aside>\n"
        f"<ol>\n{''.join(rows(report))}</ol></article>\n"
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
        f"<dl>{tally(counted(len(report.units), 'unit'), kinds, 'kind')}"
        f"{tally('With a green bar', main, 'label')}"
        f"{tally('Deleted, by rule', rules, 'rule')}"
        f"{tally('Markup stripped', report.markup_deletions, 'markup')}</dl>"
    )


def _match(match: Match) -> str:
    if match.elements:
        result = f'<span class="note">matched {counted(len(match.elements), "element")}</span>'
    else:
        result = '<span class="warning">matched nothing</span>'
    summary = f"<b>{match.rule}</b> <code>{escape(match.selector)}</code> {result}"
    return details("match", summary, first_few(match.elements, _matched))


def _matched(element: Element) -> str:
    chip = selector_chip(selector_of(element))
    return f"<p>{chip} <bdi>{escape(text_of(element))}</bdi></p>"
