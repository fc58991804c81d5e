"""Which lines of a page are its main content."""

from functools import cache

from scrapy_biu.analysis.label.choice import choose
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.network import WEIGHTS, Model
from scrapy_biu.analysis.shared import Analysis


def main_labels(page: Analysis, whole: bool) -> list[bool]:
    """A label for each of `reading.all_lines`. The title is main only if it is all there is."""
    reading = page.reading
    if not reading.lines:
        return [True] * len(reading.all_lines)
    layout = Layout(page)
    labels: list[bool] = choose(layout, _model().chances(layout), whole).tolist()
    return [False, *labels] if reading.title else labels


@cache
def _model() -> Model:
    return Model.load(WEIGHTS)
