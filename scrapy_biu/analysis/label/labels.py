"""Which lines of a page are its main content."""

from functools import cache

from scrapy_biu.analysis.declared import read_metadata
from scrapy_biu.analysis.label.choice import choose
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.network import WEIGHTS, Network
from scrapy_biu.model import Reading


def main_labels(reading: Reading) -> list[bool]:
    """A label for each of `reading.all_lines`. The title is main only if it is all there is.

    Of the page, only the lines, their ancestors and the `meta` elements are read.
    """
    if not reading.lines:
        return [True] * len(reading.all_lines)
    layout = Layout(reading.lines, read_metadata(reading))
    labels: list[bool] = choose(layout, _network().log_odds(layout)).tolist()
    return [False, *labels] if reading.title else labels


@cache
def _network() -> Network:
    return Network.load(WEIGHTS)
