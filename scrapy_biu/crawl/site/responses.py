"""What a response tells a crawler: whether it is a page to keep, and where to go next."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from urllib.parse import urlsplit

from scrapy.http import Headers, Response, TextResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.response import get_base_url
from scrapy.utils.sitemap import Sitemap

from scrapy_biu.crawl.site.scope import clean_url
from scrapy_biu.sources import media_type

# The limits of the sitemap protocol.
MAX_SITEMAP_SIZE = 50 * 1024 * 1024
_MAX_SITEMAP_URLS = 50_000

_IN_ROBOTS = re.compile(r"^\s?[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)
_LINKS = LinkExtractor(
    tags=("a", "area", "frame", "iframe"),
    attrs=("href", "src"),
    deny_extensions=(),
    process_value=lambda url: url.partition("#")[0],
)
_NOINDEX = re.compile(r"(?:^|[\s,;])(?:noindex|none)(?:$|[\s,;])", re.IGNORECASE)
# `max-image-preview: none` is a rule with a value, and what follows `googlebot:` is not for us.
_NOT_FOR_US = re.compile(r"(?:max-|unavailable_)[\w-]+\s*:[^,]*|[\w-]+\s*:.*", re.IGNORECASE)


def may_be_page(headers: Headers) -> bool:
    """Whether the content type leaves that open."""
    served_as = media_type(headers)
    return not served_as or served_as.endswith(("html", "xml"))


def links(response: TextResponse) -> Iterator[str]:
    """The URLs that the page links or frames, cleaned."""
    return _cleaned(link.url for link in _LINKS.extract_links(response))


def canonical_url(response: TextResponse) -> str | None:
    for link in response.xpath("//link[@rel and @href]"):
        if "canonical" in link.attrib["rel"].lower().split():
            return clean_url(link.attrib["href"], get_base_url(response))
    return None


def is_noindex(response: TextResponse) -> bool:
    """Whether a `meta` element or a header tells all robots not to keep the page."""
    rules = [value.decode("latin-1") for value in response.headers.getlist("X-Robots-Tag")]
    for meta in response.xpath("//meta[@name and @content]"):
        if meta.attrib["name"].strip().lower() == "robots":
            rules.append(meta.attrib["content"])
    return any(_NOINDEX.search(_NOT_FOR_US.sub("", rule)) for rule in rules)


def usual_sitemaps(folder: str) -> list[str]:
    """The URLs to try. Generators of manuals put a sitemap in the manual's own folder."""
    root = urlsplit(folder)._replace(path="/").geturl()
    return [f"{root}robots.txt", f"{root}sitemap.xml", f"{folder}sitemap.xml"]


def listed_urls(response: Response) -> tuple[Iterable[str], bool]:
    """The URLs in a sitemap, an index of sitemaps or robots.txt, and whether they are sitemaps."""
    url, body = response.url, response.body
    if url.endswith("/robots.txt"):
        return _cleaned(_IN_ROBOTS.findall(body.decode("utf-8-sig", "replace")), url), True
    try:
        is_gzip = gzip_magic_number(response)
        sitemap = Sitemap(gunzip(body, max_size=MAX_SITEMAP_SIZE) if is_gzip else body)
        urls = [entry["loc"] for entry in islice(sitemap, _MAX_SITEMAP_URLS) if entry["loc"]]
    except Exception:  # gzip's errors, lxml's, and a private one of Scrapy's for the size
        return [], False
    return _cleaned(urls, url), sitemap.type == "sitemapindex"


def _cleaned(urls: Iterable[str], base: str = "") -> Iterator[str]:
    return filter(None, (clean_url(url, base) for url in urls))
