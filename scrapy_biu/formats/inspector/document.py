"""The inspector as one self-contained HTML page. Text from the page is always escaped."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import Any

from scrapy_biu.css.syntax import split_list
from scrapy_biu.formats.html_page import page_start
from scrapy_biu.formats.inspector.naming import chip, excerpt, selector_of, text_of
from scrapy_biu.formats.inspector.rows import Rows
from scrapy_biu.formats.xhtml import XhtmlWriter
from scrapy_biu.limits import ParseError
from scrapy_biu.markup.text import counted
from scrapy_biu.model import Reading, SourceElement
from scrapy_biu.reading.verdicts import Verdicts
from scrapy_biu.units.unit import Unit

_MOST_LISTED = 50
_SWITCHES = [
    ("deleted", "Deleted text", True),
    ("source", "Scripts and styles", False),
    ("other", "Unfold all", False),
    ("boxes", "Selectors", False),
    ("places", "Paths", False),
]
_NO_SELECTORS = (
    '<p class="note">None. Click a line to see its selectors, and copy one into BIU_DROP, '
    "BIU_UNWRAP, BIU_KEEP or BIU_ROOT.</p>"
)


def opening() -> str:
    """What comes before the first page's `article`."""
    switches = "".join(
        f'<label><input type="checkbox" id="show-{name}"{" checked" * on}> {words}</label>'
        for name, words, on in _SWITCHES
    )
    start = page_start("scrapy-biu inspector", "formats/inspector/inspector.css")
    return f"{start}<nav><b>scrapy-biu</b>{switches}</nav>\n"


def article(
    url: str, units: list[Unit], reading: Reading, verdicts: Verdicts, methods: dict[str, Any]
) -> str:
    """One page: its summary, the user's selectors, the fields that `methods` give, its units."""
    matches = [(rule, part, verdicts.matched_by(part)) for rule, part in _selectors(verdicts)]
    drops = {part: set(found) for rule, part, found in matches if rule == "drop"}
    values = {name: _value(method) for name, method in methods.items()}
    found = {name: value for name, value in values.items() if not isinstance(value, ParseError)}
    rows = Rows(reading, units, verdicts, drops)
    rows.mark(found.get("records", []), found.get("product"))
    items = "".join(rows.html())
    summary = (
        _tally(counted(len(units), "unit"), "kind", Counter(unit["kind"] for unit in units))
        + _tally("With a green bar", "label", Counter("main content" for u in units if u["main"]))
        + _tally("Deleted, by rule", "rule", rows.deleted)
        + _tally("Markup stripped", "markup", XhtmlWriter(reading, verdicts.rules).stripped)
    )
    title = units[0]["text"] if reading.title else "Untitled page"
    selectors = "".join(_match(*match) for match in matches) or _NO_SELECTORS
    fields = "".join(_field(name, value) for name, value in values.items())
    return (
        f'<article><header><h1 dir="auto">{escape(title)}</h1>'
        f'<p class="url">{escape(url)}</p><dl>{summary}</dl></header>\n'
        f"<aside><h2>Your selectors</h2>{selectors}<h2>Fields</h2>{fields}</aside>\n"
        f"<ol>\n{items}</ol></article>\n"
    )


def _tally(label: str, style: str, counts: Counter[str]) -> str:
    spans = (f'<span class="{style}">{key} <b>{n:,}</b></span>' for key, n in counts.most_common())
    return f"<dt>{label}</dt><dd>{' '.join(spans) or 'nothing'}</dd>"


def _selectors(verdicts: Verdicts) -> Iterator[tuple[str, str]]:
    """Each rule and selector. A list such as `nav, .ad` is split, to show a part that is unused."""
    for rule in ("root", "drop", "unwrap", "keep"):
        given = getattr(verdicts.rules, rule) or ()
        for selector in [given] if isinstance(given, str) else given:
            # The commas of an XPath are all inside brackets, so it stays whole.
            yield from ((rule, part) for part in split_list(selector))


def _match(rule: str, selector: str, elements: Sequence[SourceElement]) -> str:
    if elements:
        result = f'<span class="note">matched {counted(len(elements), "element")}</span>'
    else:
        result = '<span class="warning">matched nothing</span>'
    summary = f"<b>{rule}</b> <code>{escape(selector)}</code> {result}"
    return _details("match", summary, _first_few(elements, _matched))


def _matched(element: SourceElement) -> str:
    return f"<p>{chip(selector_of(element))} <bdi>{escape(text_of(element))}</bdi></p>"


def _value(method: Callable[[], Any]) -> Any:
    """A field's value, or its error if it is past a limit, so that the others still show."""
    try:
        return method()
    except ParseError as error:
        return error


def _field(name: str, value: Any) -> str:
    if isinstance(value, ParseError):
        return _details(name, f'{name} <span class="warning">{escape(str(value))}</span>', "")
    if value is None:
        return _details(name, f'{name} <span class="note">none</span>', "")
    if not isinstance(value, list):
        return _details(name, name, _keys_and_values(value), is_open=True)
    write = {"tables": _table, "pairs": _pair, "records": _record}.get(name, _keys_and_values)
    summary = f'{name} <span class="note">{len(value):,}</span>'
    return _details(name, summary, _first_few(value, write))


def _keys_and_values(value: dict[str, Any]) -> str:
    texts = {key: "; ".join(v) if isinstance(v, list) else v for key, v in value.items()}
    missing = ", ".join(key for key, text in texts.items() if not text)
    entries = "".join(
        f'<dt>{escape(key)}</dt><dd dir="auto">{escape(excerpt(str(text)))}</dd>'
        for key, text in texts.items()
        if text
    )
    note = f'<p class="note">Not found: {escape(missing)}</p>' if missing else ""
    return f"<dl>{entries}</dl>{note}"


def _table(table: dict[str, Any]) -> str:
    def row(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(excerpt(cell))}</{tag}>' for cell in cells)}</tr>"

    caption = f"<caption>{escape(table['caption'])}</caption>" if table["caption"] else ""
    header = row(table["header"], "th") if table["header"] else ""
    rows = "".join(row(cells, "td") for cells in table["rows"][:_MOST_LISTED])
    return (
        f'<div class="table"><table>{caption}{header}{rows}</table></div>{_left_out(table["rows"])}'
        f'<p class="note">{escape(table["xpath"])}</p>'
    )


def _pair(pair: dict[str, Any]) -> str:
    return _keys_and_values({pair["label"]: pair["value"]})


def _record(record: dict[str, Any]) -> str:
    text = excerpt(" · ".join(unit["text"] for unit in record["units"]))
    size = counted(len(record["units"]), "unit")
    return (
        f'<p dir="auto">{escape(text)}</p><p class="note">{size} at {escape(record["xpath"])}</p>'
    )


def _first_few(items: Sequence[Any], write: Callable[[Any], str]) -> str:
    """The HTML of the first items, and how many more there are."""
    return "".join(map(write, items[:_MOST_LISTED])) + _left_out(items)


def _left_out(items: Sequence[object]) -> str:
    """A note of how many items are past the most that are listed, if any are."""
    more = len(items) - _MOST_LISTED
    return f'<p class="note">and {more:,} more</p>' if more > 0 else ""


def _details(style: str, summary_html: str, html: str, is_open: bool = False) -> str:
    """A part that opens on a click, or just its summary if it has no content."""
    if not html:
        return f'<p class="summary {style}">{summary_html}</p>\n'
    return (
        f'<details class="{style}"{" open" * is_open}><summary>{summary_html}</summary>'
        f"<div>{html}</div></details>\n"
    )
