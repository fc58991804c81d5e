"""The inspector as one self-contained HTML page. Text from the page is always escaped."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from html import escape
from importlib.resources import files
from typing import Any

from scrapy_biu.formats.inspector.naming import Element, excerpt, selector_of, text_of
from scrapy_biu.formats.inspector.report import Deletion, Match, Report, UnitBoxes
from scrapy_biu.limits import ParseError
from scrapy_biu.units.unit import Unit

_MOST_LISTED = 50
# Script and style source is on every page, and would bury the rest.
_SOURCE_RULES = ("scripts", "styles")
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
    fields = "".join(_field(name, method) for name, method in report.fields.items())
    return (
        f'<article><header><h1 dir="auto">{escape(title)}</h1>'
        f'<p class="url">{escape(report.url)}</p>{_summary(report)}</header>\n'
        f"<aside><h2>Your selectors</h2>{''.join(map(_match, report.matches)) or _NO_SELECTORS}"
        f"<h2>Fields</h2>{fields}</aside>\n"
        f"<ol>\n{''.join(_list_items(report))}</ol></article>\n"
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
        f"<dl>{tally(_counted(len(report.units), 'unit'), kinds, 'kind')}"
        f"{tally('With a green bar', main, 'label')}"
        f"{tally('Deleted, by rule', rules, 'rule')}"
        f"{tally('Markup stripped', report.stripped, 'markup')}</dl>"
    )


def _match(match: Match) -> str:
    if match.elements:
        result = f'<span class="note">matched {_counted(len(match.elements), "element")}</span>'
    else:
        result = '<span class="warning">matched nothing</span>'
    summary = f"<b>{match.rule}</b> <code>{escape(match.selector)}</code> {result}"
    return _details("match", summary, _first_few(match.elements, _matched))


def _matched(element: Element) -> str:
    chip = _selector_chip(selector_of(element))
    return f"<p>{chip} <bdi>{escape(text_of(element))}</bdi></p>"


# The fields.


def _field(name: str, method: Callable[[], Any]) -> str:
    """A field's part. One that is past a limit says so, and the others still show."""
    try:
        value = method()
    except ParseError as error:
        return _details(name, f'{name} <span class="warning">{escape(str(error))}</span>', "")
    if not isinstance(value, list):
        return _details(name, name, _keys_and_values(value) if value else "", is_open=True)
    write = {"tables": _table, "pairs": _pair, "records": _record}.get(name, _keys_and_values)
    summary = f'{name} <span class="note">{len(value):,}</span>'
    return _details(name, summary, _first_few(value, write))


def _keys_and_values(value: dict[str, Any]) -> str:
    values = {key: "; ".join(v) if isinstance(v, list) else v for key, v in value.items()}
    missing = ", ".join(key for key, v in values.items() if not v)
    entries = "".join(_entry(key, str(v)) for key, v in values.items() if v)
    note = f'<p class="note">Not found: {missing}</p>' if missing else ""
    return f"<dl>{entries}</dl>{note}"


def _entry(label: str, value: str) -> str:
    return f'<dt>{escape(label)}</dt><dd dir="auto">{escape(excerpt(value))}</dd>'


def _table(table: dict[str, Any]) -> str:
    caption = f"<caption>{escape(table['caption'])}</caption>" if table["caption"] else ""
    header = _row(table["header"], "th") if table["header"] else ""
    rows = "".join(_row(row, "td") for row in table["rows"][:_MOST_LISTED])
    return (
        f'<div class="table"><table>{caption}{header}{rows}</table></div>{_left_out(table["rows"])}'
        f'<p class="note">{escape(table["xpath"])}</p>'
    )


def _row(cells: list[str], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(excerpt(cell))}</{tag}>' for cell in cells)}</tr>"


def _pair(pair: dict[str, Any]) -> str:
    return f"<dl>{_entry(pair['label'], pair['value'])}</dl>"


def _record(record: dict[str, Any]) -> str:
    text = excerpt(" · ".join(unit["text"] for unit in record["units"]))
    size = _counted(len(record["units"]), "unit")
    return (
        f'<p dir="auto">{escape(text)}</p><p class="note">{size} at {escape(record["xpath"])}</p>'
    )


# The list: units, the elements that open before them, and the deletions between.


def _list_items(report: Report) -> Iterator[str]:
    before = defaultdict(list)
    for deletion in report.deletions:
        before[deletion.position].append(deletion)
    for position, (unit, boxes) in enumerate(zip(report.units, report.boxes, strict=True)):
        yield from map(_deletion, before[position])
        if boxes.opening:
            yield _opening(position, boxes.opening)
        yield _unit(position, unit, boxes)
    yield from map(_deletion, before[len(report.units)])


def _deletion(deletion: Deletion) -> str:
    style = "source" if deletion.rule in _SOURCE_RULES else "deleted"
    cause = f'<p class="note cause">by {escape(deletion.cause)}</p>' if deletion.cause else ""
    return (
        f'<li class="{style}"><span></span><span class="rule">{deletion.rule}</span><div>'
        f'{_selector_chip(deletion.selector)} <del dir="auto">{escape(deletion.text)}</del>'
        f"{cause}</div></li>\n"
    )


def _opening(position: int, containers: list[tuple[str, int]]) -> str:
    chips = " › ".join(
        f'{_selector_chip(selector)}&nbsp;<span class="range">{position}–{last}</span>'
        for selector, last in containers
    )
    return f'<li class="opening"><div>{chips}</div></li>\n'


def _unit(position: int, unit: Unit, boxes: UnitBoxes) -> str:
    label = "main" if unit["main"] else "other"
    kind = f"{unit['kind']} {unit['level'] or ''}".strip()
    marker = f'<span class="marker">{escape(unit["marker"])}</span> ' if unit["marker"] else ""
    chips = " › ".join(map(_selector_chip, boxes.own))
    if boxes.inline:
        chips += f" holds {' '.join(map(_selector_chip, boxes.inline))}"
    return (
        f'<li class="unit {unit["kind"]} {label}"><span class="position">{position}</span>'
        f'<span class="kind">{kind}</span><div><p dir="auto">{marker}{_text(unit)}</p>'
        f'<span class="boxes">{chips}</span>'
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


# Small pieces. A `text` is escaped here, and `html` is already safe.


def _selector_chip(text: str) -> str:
    """A selector that one click selects whole, to copy."""
    return f'<code class="selector">{escape(text)}</code>'


def _counted(number: int, noun: str) -> str:
    """A number with its noun: "1 unit", "2,000 units"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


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
