"""Which hosts may be asked for a sheet."""

from collections import Counter
from collections.abc import Iterable
from urllib.parse import urlsplit

from scrapy.crawler import Crawler

_MOST_COUNTED = 1000  # hosts


class Hosts:
    """The page's own host, the spider's `allowed_domains`, and the extra domains."""

    def __init__(self, crawler: Crawler, domains: Iterable[str]) -> None:
        self._crawler = crawler
        self._domains = list(domains)
        self.passed_over: Counter[str] = Counter()

    def allow(self, url: str, page_url: str) -> bool:
        """Whether this page may have the URL fetched. If its host is not allowed, count that."""
        parts = urlsplit(url)
        host = parts.hostname
        if parts.scheme not in ("http", "https") or not host:
            return False
        if host == urlsplit(page_url).hostname or "*" in self._domains:
            return True
        if _is_within(host, self._domains) or _is_within(host, self._spider_domains()):
            return True
        self.passed_over[host] += 1
        if len(self.passed_over) > _MOST_COUNTED:
            self.passed_over = Counter(dict(self.passed_over.most_common(_MOST_COUNTED // 2)))
        return False

    def is_offsite(self, url: str) -> bool:
        """Whether Scrapy's offsite filter would stop a plain request for the URL."""
        domains = self._spider_domains()
        return bool(domains) and not _is_within(urlsplit(url).hostname or "", domains)

    def _spider_domains(self) -> Iterable[str | None]:
        return getattr(self._crawler.spider, "allowed_domains", None) or ()


def same_origin(url: str, other: str) -> bool:
    """Whether two URLs have the same scheme, host and port."""
    return origin(url) == origin(other)


def origin(url: str) -> str:
    """The URL's scheme, host and port, without any user name and password."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def _is_within(host: str, domains: Iterable[str | None]) -> bool:
    dotted = f".{host}"
    return any(dotted.endswith(f".{domain.lower().lstrip('.')}") for domain in domains if domain)
