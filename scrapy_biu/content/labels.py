"""Which lines of a page are its main content."""

from functools import cache

from scrapy_biu.content.choice import choose
from scrapy_biu.content.layout import Layout
from scrapy_biu.content.metadata import read_metadata
from scrapy_biu.content.network import WEIGHTS, Network
from scrapy_biu.core.lines import Reading
from scrapy_biu.core.repair import Element


def main_labels(page: Element, reading: Reading) -> list[bool]:
    """A label for each of `reading.all_lines`. The title is main only if it is all there is.

    Of the page, only the lines, their ancestors and the `meta` elements are read.
    """
    if not reading.lines:
        return [True] * len(reading.all_lines)
    layout = Layout(reading.lines, read_metadata(page, reading))
    labels: list[bool] = choose(layout, _network().log_odds(layout)).tolist()
    return [False, *labels] if reading.title else labels


@cache
def _network() -> Network:
    return Network.load(WEIGHTS)
