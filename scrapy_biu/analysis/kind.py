"""What kind of page it is, by what it declares, what it offers and its class names."""

import re
from typing import Literal

from scrapy_biu.analysis.blocks import Blocks, is_within
from scrapy_biu.analysis.product.offer import Offer
from scrapy_biu.analysis.product.scoring import page_features, score

PageKind = Literal["product", "article", "thread"]

# Many sites call every page an "Article", so that type does not count.
_WRITTEN_ARTICLE = re.compile(r"NewsArticle$|^BlogPosting$|^Recipe$", re.I)


def page_kind(offer: Offer, blocks: Blocks) -> PageKind | None:
    """Whether the page is about one product, is one story, post or recipe, or is a forum's."""
    declared, headline = offer.declarations, offer.headline
    if score("page", page_features(offer)) > 0:
        return "product"
    if any(each in declared.articles for each in declared.graph.of_type(_WRITTEN_ARTICLE)[:3]):
        return "article"
    return (
        "thread" if blocks.owners and is_within(blocks.owners[headline.start], "thread") else None
    )
