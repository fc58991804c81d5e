"""Telling the lines of one heading from the next heading."""

import re

from scrapy_biu.units.unit import Unit

_TO_HEADING = re.compile(r".*/h[1-6]\[\d+]")


def same_heading(first: Unit, second: Unit) -> bool:
    return first["kind"] == second["kind"] == "heading" and _path(first) == _path(second)


def _path(unit: Unit) -> str:
    match = _TO_HEADING.match(unit["xpath"])
    return match[0] if match else unit["xpath"]
