"""All that the inspector shows of one page."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from scrapy_biu.formats.inspector.boxes import UnitBoxes, unit_boxes
from scrapy_biu.formats.inspector.deletions import Deletion, deletions
from scrapy_biu.formats.inspector.matches import Match, selector_matches
from scrapy_biu.formats.xhtml import XhtmlWriter
from scrapy_biu.model import Reading
from scrapy_biu.reading.verdicts import Verdicts
from scrapy_biu.units.unit import Unit

# The methods that give a page's metadata, tables, pairs and records, by name.
Fields = dict[str, Callable[[], Any]]


class Report(NamedTuple):
    url: str
    units: list[Unit]
    boxes: list[UnitBoxes]  # for each unit
    deletions: list[Deletion]
    markup_deletions: Counter[str]  # of tags and attributes, by rule
    matches: list[Match]
    fields: Fields


def build_report(
    url: str, units: list[Unit], reading: Reading, verdicts: Verdicts, fields: Fields
) -> Report:
    """The reading must come from these verdicts."""
    matches = list(selector_matches(verdicts))
    return Report(
        url,
        units,
        list(unit_boxes(reading, verdicts)),
        list(deletions(reading, verdicts, matches)),
        XhtmlWriter(reading, verdicts.rules).stripped,
        matches,
        fields,
    )
