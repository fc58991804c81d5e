"""Reading the numbers in attributes such as `start` and `colspan`."""

import re

from scrapy_biu.model import Box

_INTEGER = re.compile(r"\s*+([+-]?[0-9]{1,9})(?![0-9])")


def integer_attribute(box: Box, name: str, default: int) -> int:
    """An attribute as HTML reads numbers: "3px" is 3."""
    value = box.element.attr(name)
    match = _INTEGER.match(value) if value else None
    return int(match[1]) if match else default
