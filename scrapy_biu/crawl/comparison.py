"""Comparing a page with its version in the history. This runs in a worker, if there are any."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from hashlib import sha256
from importlib.metadata import version
from typing import NamedTuple

from scrapy_biu.changes.diff import ItemChange, PageChanges, page_changes
from scrapy_biu.changes.history import Known, unpacked
from scrapy_biu.crawl.settings import Config
from scrapy_biu.css.links import linked_urls
from scrapy_biu.limits import ParseError
from scrapy_biu.page import Page
from scrapy_biu.reading.rules import Rules
from scrapy_biu.sources import Document, Markup, as_document
from scrapy_biu.units.unit import KEYS, Unit, main_units

_RELEASE = version("scrapy-biu")
_SHRUNK = 1 / 3  # of its main text, below which a page is doubtful


class Past(NamedTuple):
    """What a page is compared with."""

    url: str
    known: Known | None
    is_error: bool  # the server did not answer with the page itself


class Comparison(NamedTuple):
    """What became of a page, and what the history keeps of it besides its body."""

    changes: PageChanges
    lines: str  # the digest for the history
    sheets: Mapping[str, str]

    def item_value(self) -> ItemChange:
        """What goes into an item's `BIU_CHANGE_FIELD`."""
        changes = self.changes
        return {"status": changes.status, "since": changes.since, "lines": changes.lines}


def compare(
    past: Past,
    document: Document,
    units: list[Unit],
    config: Config,
    rules: Rules,
    sheets: Mapping[str, str] | None,
) -> Comparison:
    """What became of a page, given its units with all their keys.

    The old body is read again, by today's code and settings, unless its main lines were these.
    """
    url, known, sheets = past.url, past.known, sheets or {}
    lines = [(unit["text"], unit["cell"]) for unit in main_units(units)]
    digest = sha256(repr((_RELEASE, rules, config.main_content, lines)).encode()).hexdigest()[:32]
    changes = PageChanges(url, "doubtful" if past.is_error else "same", None, [])
    if not (past.is_error or (known and known.lines == digest)):
        # Both versions do without a sheet that one lacks, or what it hides would be a change.
        linked = linked_urls(document.root, document.base_url, document.scripts_ran)
        rules = replace(rules, scripts_ran=document.scripts_ran)
        old = (
            known_units(url, known, config, rules, sheets, {*linked} - {*sheets}) if known else None
        )
        if known and old and _size(units) < _SHRUNK * _size(old) and not known.is_doubtful:
            changes = changes._replace(status="doubtful")
        else:  # with copies, since the units of an item may lose keys
            changes = page_changes(url, old, [unit.copy() for unit in units], config.change_ignore)
    return Comparison(changes._replace(since=known.seen if known else None), digest, sheets)


def known_units(
    url: str,
    known: Known,
    config: Config,
    rules: Rules,
    sheets: Mapping[str, str],
    missing: Collection[str] = (),
) -> list[Unit]:
    """The units of a page in the history. It has none if it is past one of today's limits."""
    if config.linked_sheets:
        own = {link: unpacked(css) for link, css in known.sheets.items() if link not in missing}
        sheets = {**sheets, **own}
    try:
        document = as_document(
            Markup(unpacked(known.body), known.is_xhtml, url, bool(rules.scripts_ran))
        )
        return Page(document, rules, config.main_content, {*KEYS, *config.unit_keys}, sheets).units
    except ParseError:
        return []


def _size(units: list[Unit]) -> int:
    return sum(len(unit["text"]) for unit in main_units(units))
