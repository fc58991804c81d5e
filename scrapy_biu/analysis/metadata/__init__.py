"""`Page.metadata`: each field from the structured data, or from the lines around the headline."""

from typing_extensions import TypedDict

from scrapy_biu.analysis.metadata.authors import find_authors
from scrapy_biu.analysis.metadata.credits import Credits
from scrapy_biu.analysis.metadata.publication import publication_dates
from scrapy_biu.analysis.shared import Analysis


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


def page_metadata(page: Analysis) -> Metadata:
    """The metadata of a page."""
    declared = page.declarations
    credits = Credits(page)
    published, modified = publication_dates(declared, credits, page.url)
    site_names = [*declared.site_names, *map(page.site.name_in, declared.titles)]
    return Metadata(
        title=page.headline.text,
        authors=find_authors(declared, credits, page.site, is_dated=bool(published or modified)),
        published=published,
        modified=modified,
        language=declared.language,
        canonical_url=declared.canonical_url,
        site_name=next(filter(None, site_names), None),
        description=declared.description,
        image=declared.image,
    )
