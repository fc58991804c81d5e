"""`BIU_DEDUPLICATE`: telling a page whose text the crawl has had before."""

from functools import cached_property
from hashlib import blake2b
from typing import TypeVar

from scrapy.crawler import Crawler

from scrapy_biu.crawl.logs import count
from scrapy_biu.page import Page, main_text

T = TypeVar("T")


class Duplicates:
    """The digests of a crawl's pages."""

    def __init__(self, crawler: Crawler) -> None:
        self.count = 0
        self._crawler = crawler

    def is_duplicate(self, page_digest: bytes | None, is_taken: bool = False) -> bool:
        """Whether an earlier page had this digest. Ask once for each page, which this counts.

        `is_taken` says that a page of an earlier crawl has it.
        """
        if is_taken or page_digest in self._seen:
            self.count += 1
            count(self._crawler, "duplicates")
            return True
        if page_digest:
            self._seen.add(page_digest)
        return False

    @cached_property
    def _seen(self) -> set[bytes]:
        return job_state(self._crawler, "biu_digests", set())


def text_digest(page: Page) -> bytes | None:
    """The digest of a page's headline and main text.

    A page with no main text has none: its content may be in scripts or images, which differ.
    """
    headline, lines = main_text(page)
    return digest(headline, *lines) if lines else None


def digest(*texts: str) -> bytes:
    """Sixteen bytes that stand for these texts."""
    return blake2b("\0".join(texts).encode("utf-8", "surrogatepass"), digest_size=16).digest()


def job_state(crawler: Crawler, name: str, fresh: T) -> T:
    """What a stopped job left in `JOBDIR` under this name, or else `fresh`, which it then keeps.

    Scrapy loads the state when the spider has opened, so call this no earlier.
    """
    state = getattr(crawler.spider, "state", None) if crawler.settings["JOBDIR"] else None
    return state.setdefault(name, fresh) if isinstance(state, dict) else fresh
