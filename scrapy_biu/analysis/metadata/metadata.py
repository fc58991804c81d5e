"""`Page.metadata`: each field from the structured data, or from the lines around the headline."""

from typing import TypedDict

from scrapy_biu.analysis.metadata.authors import find_authors
from scrapy_biu.analysis.metadata.credits import Credits
from scrapy_biu.analysis.metadata.dating import find_dating
from scrapy_biu.analysis.metadata.headline import find_headline
from scrapy_biu.analysis.metadata.structured import StructuredData
from scrapy_biu.analysis.metadata.titles import find_site, site_part
from scrapy_biu.markup.urls import resolve
from scrapy_biu.model import Reading


class Metadata(TypedDict):
    """What a page says about itself. A field is `None` or `[]` where the page does not say."""

    title: str | None  # the headline, without the site's name
    authors: list[str]
    published: str | None  # ISO 8601, with a time and an offset if the page gives them
    modified: str | None
    language: str | None  # a BCP 47 tag, such as "zh-CN"
    canonical_url: str | None
    site_name: str | None
    description: str | None
    image: str | None


def page_metadata(reading: Reading, url: str | None, base_url: str) -> Metadata:
    """The metadata of a page, from a reading that has its `nodes`."""
    data = StructuredData(reading)
    canonical_url = _first_web_url(data.canonical_urls, base_url)
    site = find_site(data, url or canonical_url, reading.lines)
    headline = find_headline(reading, data.titles, site)
    credits = Credits(reading, headline.lines if headline else [])
    published, modified = find_dating(data, credits, url or canonical_url)
    site_names = [*data.site_names, *(site_part(title, site) for title in data.titles)]
    return Metadata(
        title=headline.text if headline else None,
        authors=find_authors(data, credits, site, is_dated=bool(published or modified)),
        published=published,
        modified=modified,
        language=data.language,
        canonical_url=canonical_url,
        site_name=next(filter(None, site_names), None),
        description=next(iter(data.descriptions), None),
        image=_first_web_url(data.images, base_url or canonical_url or ""),
    )


def _first_web_url(hrefs: list[str], base_url: str) -> str | None:
    """The first that is, or can be made, an absolute `http` or `https` URL."""
    urls = (resolve(base_url, href) for href in hrefs if href.strip())
    return next(
        (url for url in urls if url and url.lower().startswith(("http://", "https://"))), None
    )
