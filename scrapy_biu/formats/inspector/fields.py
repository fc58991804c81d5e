"""The inspector's view of a page's metadata, tables, pairs and records."""

from collections.abc import Callable
from html import escape
from typing import Any

from scrapy_biu.formats.inspector.markup import MOST_LISTED, counted, details, first_few, left_out
from scrapy_biu.formats.inspector.naming import excerpt
from scrapy_biu.formats.inspector.report import Fields
from scrapy_biu.limits import ParseError


def fields_html(fields: Fields) -> str:
    """A part for each field. One that is past a limit says so, and the others still show."""
    parts = []
    for name, method in fields.items():
        try:
            value = method()
        except ParseError as error:
            parts.append(
                details(name, f'{name} <span class="warning">{escape(str(error))}</span>', "")
            )
            continue
        if name == "metadata":
            parts.append(details(name, name, _metadata(value), is_open=True))
        else:
            summary = f'{name} <span class="note">{len(value):,}</span>'
            parts.append(details(name, summary, first_few(value, _WRITERS[name])))
    return "".join(parts)


def _metadata(metadata: dict[str, Any]) -> str:
    values = {key: "; ".join(v) if isinstance(v, list) else v for key, v in metadata.items()}
    missing = ", ".join(key for key, value in values.items() if not value)
    entries = "".join(_entry(key, value) for key, value in values.items() if value)
    note = f'<p class="note">Not found: {missing}</p>' if missing else ""
    return f"<dl>{entries}</dl>{note}"


def _entry(label: str, value: str) -> str:
    return f'<dt>{escape(label)}</dt><dd dir="auto">{escape(excerpt(value))}</dd>'


def _table(table: dict[str, Any]) -> str:
    caption = f"<caption>{escape(table['caption'])}</caption>" if table["caption"] else ""
    header = _row(table["header"], "th") if table["header"] else ""
    rows = "".join(_row(row, "td") for row in table["rows"][:MOST_LISTED])
    return (
        f'<div class="table"><table>{caption}{header}{rows}</table></div>{left_out(table["rows"])}'
        f'<p class="note">{escape(table["xpath"])}</p>'
    )


def _row(cells: list[str], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(excerpt(cell))}</{tag}>' for cell in cells)}</tr>"


def _pair(pair: dict[str, Any]) -> str:
    return f"<dl>{_entry(pair['label'], pair['value'])}</dl>"


def _record(record: dict[str, Any]) -> str:
    text = excerpt(" · ".join(unit["text"] for unit in record["units"]))
    size = counted(len(record["units"]), "unit")
    return (
        f'<p dir="auto">{escape(text)}</p><p class="note">{size} at {escape(record["xpath"])}</p>'
    )


_WRITERS: dict[str, Callable[[Any], str]] = {"tables": _table, "pairs": _pair, "records": _record}
