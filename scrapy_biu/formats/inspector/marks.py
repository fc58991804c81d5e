"""Where a page's records and its product stand among its units."""

from collections import defaultdict
from collections.abc import Mapping
from html import escape
from typing import Any, NamedTuple

from scrapy_biu.formats.inspector.naming import chip, shared_selector
from scrapy_biu.model import Box, Reading, ancestry
from scrapy_biu.units.paths import box_paths
from scrapy_biu.units.unit import Unit


class Marks(NamedTuple):
    """What to mark, by the positions of units."""

    notes: dict[int, str]  # the HTML to show above a unit
    positions: set[int]  # of all the units that are marked


def find_marks(
    reading: Reading,
    units: list[Unit],
    records: list[Mapping[str, Any]],
    product: Mapping[str, Any] | None,
) -> Marks:
    """A note at the start of each record, and one at the product's price."""
    first_unit: dict[Box, int] = {}
    for position, line in enumerate(reading.lines, bool(reading.title)):
        for piece in line.pieces:
            first_unit.update(dict.fromkeys([*ancestry(piece.box, first_unit)], position))
    by_path = dict(zip(box_paths(first_unit), first_unit, strict=True))
    marks = Marks({}, set())

    cards = [by_path[record["xpath"]] for record in records if record["xpath"] in by_path]
    in_records = {(unit["xpath"], unit["text"]) for record in records for unit in record["units"]}
    marks.positions.update(n for n, u in enumerate(units) if (u["xpath"], u["text"]) in in_records)
    # A thread's opening post often has other markup than its replies.
    series: defaultdict[tuple[str, str], list[Box]] = defaultdict(list)
    for card in cards:
        series[card.tag, card.parent.tag if card.parent else ""].append(card)
    numbers = {card: number for number, card in enumerate(cards, 1)}
    for alike in series.values():
        selector = chip(shared_selector(alike))
        for card in alike:
            marks.notes[first_unit[card]] = f"Record {numbers[card]} of {len(cards)} {selector}"

    if product and (price := by_path.get(product["xpath"])):
        said = " ".join(filter(None, (product["name"], "·", product["price"], product["currency"])))
        marks.notes[first_unit[price]] = f"Product: {escape(said)} {chip(shared_selector([price]))}"
        marks.positions.add(first_unit[price])
    return marks
