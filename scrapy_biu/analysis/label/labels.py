"""Which lines of a page are its main content."""

from functools import cache

from scrapy_biu.analysis.label.choice import choose
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.network import WEIGHTS, Network
from scrapy_biu.analysis.label.region import document
from scrapy_biu.analysis.shared import Analysis


def main_labels(page: Analysis, whole: bool) -> list[bool]:
    """A label for each of `reading.all_lines`. The title is main only if it is all there is."""
    reading = page.reading
    if not reading.lines:
        return [True] * len(reading.all_lines)
    layout = Layout(page)
    main = choose(layout, _network().log_odds(layout))
    labels: list[bool] = (main | document(layout, main) if whole else main).tolist()
    return [False, *labels] if reading.title else labels


@cache
def _network() -> Network:
    return Network.load(WEIGHTS)
