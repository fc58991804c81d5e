from collections.abc import Iterator

from scrapy.http import Response

from scrapy_biu import SiteSpider


class ExampleSpider(SiteSpider):
    """An item for each page in a URL's folder: `scrapy crawl site -a url=https://example.com/`."""

    name = "site"

    def parse(self, response: Response) -> Iterator[dict[str, str]]:
        yield {"url": response.url}  # the add-on's pipeline adds "bius"
