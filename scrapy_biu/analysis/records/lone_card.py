"""The last page of a shop's list may have a single card, which no repetition gives away."""

from scrapy_biu.analysis.blocks import is_within
from scrapy_biu.analysis.records.evidence import Evidence
from scrapy_biu.analysis.records.groups import Run

_LARGEST_CARD = 14  # lines
_LINES_TO_THE_PAGER = 4  # such as "13 results" and "Previous"


def lone_card(evidence: Evidence) -> list[Run]:
    """The card with all the prices between the headline and a pager that leads back."""
    top, pager = evidence.headline + 1, _link_to_first_page(evidence)
    prices = evidence.counts["prices"]
    around = [
        block
        for block in evidence.blocks.all
        if top <= block.start < block.end <= min(pager, block.start + _LARGEST_CARD)
        and block not in evidence.margins
        and prices(block.start, block.end) == prices(top, pager) > 0
        and all(evidence.counts[name](block.start, block.end) for name in ("titles", "images"))
    ]
    if not around or pager - around[0].end > _LINES_TO_THE_PAGER:
        return []
    card = next((each for each in around if each.box.tag in ("li", "article")), around[-1])
    return [Run(card, card.start, card.end)]


def _link_to_first_page(evidence: Evidence) -> int:
    """The last line with a link "1", if that is in a pager. Otherwise 0."""
    for number, line in reversed(list(enumerate(evidence.page.lines))):
        if any(line.text[start:end] == "1" for _, start, end in line.links):
            return number if is_within(evidence.owners[number], "pager") else 0
    return 0
