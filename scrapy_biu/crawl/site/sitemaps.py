"""Finding a site's sitemaps, and reading them within the limits of their protocol."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy.http import Response
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.sitemap import Sitemap

MAX_SIZE = 50 * 1024 * 1024
MAX_URLS = 50_000
_IN_ROBOTS = re.compile(r"^\s?[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)


class Listing(NamedTuple):
    urls: list[str]
    is_of_sitemaps: bool


def usual_places(folder: str) -> Iterator[str]:
    """The URLs to try. Generators of manuals put a sitemap in the manual's own folder."""
    root = urlsplit(folder)._replace(path="/").geturl()
    yield from (f"{root}robots.txt", f"{root}sitemap.xml", f"{folder}sitemap.xml")


def read_listing(response: Response) -> Listing:
    """The URLs in a sitemap, in an index of sitemaps or in robots.txt. Anything else has none."""
    if response.url.endswith("/robots.txt"):
        return Listing(_IN_ROBOTS.findall(response.body.decode("utf-8-sig", "replace")), True)
    try:
        body = response.body
        sitemap = Sitemap(gunzip(body, max_size=MAX_SIZE) if gzip_magic_number(response) else body)
        urls = [entry["loc"] for entry in islice(sitemap, MAX_URLS) if entry["loc"]]
    except Exception:  # gzip's errors, lxml's, and a private one of Scrapy's for the size
        return Listing([], False)
    return Listing(urls, sitemap.type == "sitemapindex")
