"""What a response tells a crawler: whether it is a page to keep, and where to go next."""

import re

from scrapy.http import Headers, TextResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.utils.response import get_base_url

from scrapy_biu.crawl.site.scope import clean_url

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
    media_type = (headers.get("Content-Type") or b"").partition(b";")[0].strip().lower()
    return not media_type or media_type.endswith((b"html", b"xml"))


def links(response: TextResponse) -> list[str]:
    """The URLs that the page links or frames, cleaned."""
    return list(filter(None, (clean_url(link.url) for link in _LINKS.extract_links(response))))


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
