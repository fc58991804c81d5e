"""What kind of page it is, as far as its declarations and its class names say."""

import re
from typing import Literal

from scrapy_biu.analysis.blocks import Blocks, is_within
from scrapy_biu.analysis.declarations import Declarations, cleaned
from scrapy_biu.analysis.headline import Headline
from scrapy_biu.analysis.phrases import agreement, words

PageKind = Literal["product", "article", "thread"]

# Many sites call every page an "Article", so that type does not count.
_WRITTEN_ARTICLE = re.compile(r"NewsArticle$|^BlogPosting$|^Recipe$", re.I)


def page_kind(declared: Declarations, headline: Headline, blocks: Blocks) -> PageKind | None:
    """Whether the page is about one product, is one story, post or recipe, or is a forum's."""
    # A shop may also declare a product on a page that lists many, but under another name.
    products = declared.products if len(declared.products) == 1 else []
    shown = set(words(headline.text or ""))
    for name in cleaned(declared.graph.texts(products, "name")):
        if agreement(shown, set(words(name))) > 0.7:
            return "product"
    if any(each in declared.articles for each in declared.graph.of_type(_WRITTEN_ARTICLE)[:3]):
        return "article"
    return (
        "thread" if blocks.owners and is_within(blocks.owners[headline.start], "thread") else None
    )
