"""What the network is told of a series. After a change here, retrain it. Sizes are in bytes."""

import re
from functools import reduce
from itertools import pairwise
from math import log1p
from operator import or_
from statistics import fmean, median

from scrapy_biu.analysis.blocks import Block, ancestors, is_within
from scrapy_biu.analysis.paging import next_url
from scrapy_biu.analysis.product.scoring import offers_product
from scrapy_biu.analysis.records.candidates import likeness
from scrapy_biu.analysis.records.evidence import Evidence, Run
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.markup.class_names import hint_mask

_SAMPLE = 30  # so many records stand for a longer series
_MANY = 60  # The network has seen few longer ones, so it is told of no more.
_HINTS_AROUND = "<main> <article> <header> <table> body comments review related slides thread"
_OWN_HINTS = "<article> post product card item"
# Many sites call every page an "Article", so that type does not count.
_WRITTEN_ARTICLE = re.compile(r"NewsArticle$|^BlogPosting$|^Recipe$", re.I)


def weight(runs: list[Run], evidence: Evidence) -> float:
    """The size of a series, in which links count half, and each further byte of a record less.

    So the cards of a grid together outweigh the rows that hold them.
    """
    sizes = (evidence.size.of(run) + evidence.plain.of(run) for run in runs)
    total = sum(float(size**0.7) for size in sizes)
    return total / 4 if runs[0].block in evidence.in_margin else total


def page_features(page: Analysis) -> dict[str, float]:
    """What kind of page it seems to be."""
    declared, is_product = page.declarations, offers_product(page)
    written = declared.graph.of_type(_WRITTEN_ARTICLE)[:3]
    is_article = not is_product and any(each in declared.articles for each in written)
    is_in_thread = is_within(page.blocks.owners[page.headline.start], "thread")
    return {
        "product page": is_product,
        "article page": is_article,
        "thread page": is_in_thread and not (is_product or is_article),
        "declares an article": bool(declared.articles),
        "declares a product": len(declared.products) == 1,
        "og article": "article" in declared.first_metas("og:type"),
        "og product": "product" in declared.first_metas("og:type"),
        "headline": log1p(len((page.headline.text or "").encode()) / 10),
        "has a next page": next_url(page) is not None,
    }


def series_features(runs: list[Run], evidence: Evidence, share: float) -> dict[str, float]:
    """The features by name. `share` is the series' weight beside that of the page's heaviest."""
    sample = runs[:: 1 + len(runs) // _SAMPLE]
    return {
        "weight": share,
        "records": log1p(min(len(runs), _MANY)),
        "only two": len(runs) == 2,
        **_contents(sample, evidence),
        **_place(runs, evidence),
        **_names(runs[len(runs) // 2].block),
    }


def _contents(runs: list[Run], evidence: Evidence) -> dict[str, float]:
    """What the records hold, and how much alike they are."""
    sizes = [evidence.size.of(run) for run in runs]
    shapes = [run.block.shape for run in runs]
    features = {
        "size": log1p(median(sizes)),
        "lines": log1p(median(end - start for _, start, end in runs)),
        "one line": fmean(end - start == 1 for _, start, end in runs),
        "largest": max(sizes) / sum(sizes),
        "plain": fmean(evidence.plain.of(run) / evidence.size.of(run) for run in runs),
        "prose": fmean(evidence.prose.of(run) / evidence.size.of(run) for run in runs),
        "likeness": fmean(likeness(*pair) for pair in pairwise(shapes)),
        "parts": log1p(median(shape.bit_count() for shape in shapes)),
        "siblings": fmean(end - start > block.end - block.start for block, start, end in runs),
        "opens with a heading": fmean(evidence.counts["headings"](a, a + 1) for _, a, _ in runs),
    }
    for name, tally in evidence.counts.items():
        counts = [tally.of(run) for run in runs]
        features[f"with {name}"] = 1 - counts.count(0) / len(runs)
        features[name] = log1p(fmean(counts))
    return features


def _place(runs: list[Run], evidence: Evidence) -> dict[str, float]:
    """Where the series stands, and how much of the page is left beside it."""
    start, end, headline = runs[0].start, runs[-1].end, evidence.headline
    size = sum(map(evidence.size.of, runs))
    before = evidence.prose(min(headline, start), start)
    between = evidence.prose(start, end) - sum(map(evidence.prose.of, runs))
    return {
        "of the page": size / evidence.size(),
        "density": size / evidence.size(start, end),
        "prose before": log1p(before / 200),
        "prose between": log1p(between / 200),
        "prose after": log1p(evidence.prose(end) / 200),
        "against prose before": size / (size + before + between),
        "against prose after": size / (size + evidence.prose(end)),
        "against text before": size / (size + evidence.plain(min(headline, start), start)),
        "prices before": log1p(evidence.counts["prices"](min(headline, start), start)),
        "above the headline": end <= headline,
        "around the headline": start <= headline < end,
        "in a margin": fmean(run.block in evidence.in_margin for run in runs),
    }


def _names(block: Block) -> dict[str, float]:
    """What the page calls the records, and the elements around them."""
    # The classes of `body` describe the whole site.
    above = (each for each in ancestors([block]) if each.box.tag not in ("html", "body"))
    around = reduce(or_, (each.markup.hints for each in above), block.markup.hints)
    return {
        **{f"in {name}": bool(around & hint_mask(name)) for name in _HINTS_AROUND.split()},
        **{f"is {name}": bool(block.markup.hints & hint_mask(name)) for name in _OWN_HINTS.split()},
    }
