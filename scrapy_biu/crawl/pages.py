"""`get_page`: the `Page` of a response, for a spider's callback."""

from weakref import WeakKeyDictionary

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_biu.crawl.settings import read_config
from scrapy_biu.crawl.values import sheet_urls
from scrapy_biu.page import Page, twin
from scrapy_biu.sources import load
from scrapy_biu.units.unit import KEYS


class Pages:
    """What a crawl's callbacks and its pipeline share. Get it from `pages_of`.

    Attributes:
        fetcher: Of linked style sheets, if the settings ask for them.
        parsed: The pages that callbacks have had, for the pipeline to take.
    """

    def __init__(self, crawler: Crawler) -> None:
        self.config = config = read_config(crawler.settings)
        self.parsed: WeakKeyDictionary[Response, Page] = WeakKeyDictionary()
        self.fetcher = None
        if config.linked_sheets:
            from scrapy_biu.crawl.stylesheets.fetcher import SheetFetcher

            self.fetcher = SheetFetcher(crawler, config.stylesheet_domains)


def pages_of(crawler: Crawler) -> Pages:
    """The crawl's one `Pages`. It is kept on the crawler, since there may be no pipeline."""
    if "_biu_pages" not in vars(crawler):
        vars(crawler)["_biu_pages"] = Pages(crawler)
    pages: Pages = vars(crawler)["_biu_pages"]
    return pages


async def get_page(response: Response, spider: Spider) -> Page:
    """The page as the crawl's settings, the request's `meta["biu"]` and its linked sheets make it.

    It is parsed in this process, and its units have all keys. Without workers, the pipeline does
    not parse the response again.

    Raises:
        ParseError: The response is binary, cut short, or past a limit.
    """
    pages = pages_of(spider.crawler)
    config, option = pages.config, response.request and response.request.meta.get("biu")
    rules = config.rules_for(None if option is False else option)
    document = load(response, None, config.max_size, rules.scripts_ran)
    sheets = None
    if pages.fetcher and rules.stylesheets:
        sheets = await pages.fetcher.sheets_for(response, sheet_urls(document))
    page = Page(document, rules, config.main_content, {*KEYS, *config.unit_keys}, sheets)
    if not config.workers and (config.item_fields or config.deduplicate):
        pages.parsed[response] = twin(page)  # so that neither sees what the other does to the units
    return page
