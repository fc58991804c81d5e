"""The inspector's list: units, the elements that open before them, and the deletions between."""

from collections import defaultdict
from collections.abc import Iterator
from html import escape

from scrapy_biu.formats.inspector.boxes import Container, UnitBoxes
from scrapy_biu.formats.inspector.deletions import Deletion
from scrapy_biu.formats.inspector.markup import selector_chip
from scrapy_biu.formats.inspector.report import Report
from scrapy_biu.units.unit import Unit

# Script and style source is on every page, and would bury the rest.
_SOURCE_RULES = ("scripts", "styles")


def rows(report: Report) -> Iterator[str]:
    """The HTML of each item of the list."""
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
        f'{selector_chip(deletion.selector)} <del dir="auto">{escape(deletion.text)}</del>'
        f"{cause}</div></li>\n"
    )


def _opening(position: int, containers: list[Container]) -> str:
    chips = " › ".join(
        f'{selector_chip(selector)}&nbsp;<span class="range">{position}–{last}</span>'
        for selector, last in containers
    )
    return f'<li class="opening"><div>{chips}</div></li>\n'


def _unit(position: int, unit: Unit, boxes: UnitBoxes) -> str:
    label = "main" if unit["main"] else "other"
    kind = f"{unit['kind']} {unit['level'] or ''}".strip()
    marker = f'<span class="marker">{escape(unit["marker"])}</span> ' if unit["marker"] else ""
    chips = " › ".join(map(selector_chip, boxes.own))
    if boxes.inline:
        chips += f" holds {' '.join(map(selector_chip, boxes.inline))}"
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
