"""Keeping a history in step with a crawl: what was seen, what is gone, and when to save."""

from typing import Any, TypeVar
from urllib.parse import urldefrag

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.extensions.httpcache import DummyPolicy
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from scrapy_biu.changes.diff import page_changes
from scrapy_biu.changes.history import History, Version
from scrapy_biu.crawl.logs import count
from scrapy_biu.crawl.settings import Config
from scrapy_biu.crawl.tasks import Past, Result, Task, Work, known_units
from scrapy_biu.scrapy_internals import current_origin
from scrapy_biu.sources import Document, Markup, read_response

T = TypeVar("T")

UNCHANGED = ("same", "doubtful")  # what BIU_ONLY_CHANGED drops
_MOVED = (301, 308)
NOT_FOUND = (404, 410)
_GONE = (*NOT_FOUND, *_MOVED)


class Tracker:
    """Notes what a crawl finds in its history. Raises `ValueError` if that cannot be used."""

    def __init__(self, crawler: Crawler, config: Config) -> None:
        assert config.history
        self.history = History(config.history)
        self.removes_duplicates = False  # as the site spider does
        self._crawler = crawler
        self._config = config
        self._reason = "shutdown"
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._note_redirects, signals.request_scheduled)
        crawler.signals.connect(self._note_answer, signals.response_received)
        crawler.signals.connect(self._note_reason, signals.spider_closed)

    def past(self, response: Response) -> Past:
        url = known_url(response.url)
        return Past(url, self.history.known(url), is_error=response.status >= 300)

    def record(self, response: Response, result: Result[Any]) -> None:
        """Note a page, unless it is an error page or a repeat, or `scrapy parse` is only trying."""
        assert result.comparison
        changes, lines, sheets = result.comparison
        is_noted = self.history.status(changes.url) not in (None, "removed")
        if is_noted or response.status >= 300 or current_origin().in_parse_command:
            return
        version = None
        if changes.status != "doubtful":
            source = read_response(response, self._config.max_size)
            if isinstance(source, Document):  # it has no markup if the spider changed its tree
                source = source.markup or Markup(f"<!DOCTYPE html>{source.root.html}", False, None)
            version = Version(source.text, source.is_xhtml, sheets, lines, result.digest)
        self.history.visit(changes, version)

    def remove(self, url: str) -> None:
        """Note that a page is gone, if it was known. It may still turn up in this crawl."""
        url = known_url(url)
        if not self.history.status(url) and (known := self.history.known(url)):
            units = known_units(url, known, self._config)
            changes = page_changes(url, units, None, self._config.change_ignore)
            self.history.visit(changes._replace(since=known.seen), None)

    def is_removal(self, response: Response) -> bool:
        """Whether this error page says that a known page is gone: a result, and no failure."""
        earlier = response.request.meta.get("redirect_urls", ()) if response.request else ()
        statuses = (self.history.status(known_url(url)) for url in (*earlier, response.url))
        return response.status in NOT_FOUND and "removed" in statuses

    def note_failure(self, url: str, reason: str) -> None:
        self.history.note_failure(known_url(url), reason)

    def is_copy_of_known(self, url: str, content: bytes | None) -> bool:
        """Whether this text belongs to another known page, of which the crawl has no news."""
        holders = self.history.holders(content)
        statuses = map(self.history.status, holders)
        return url not in holders and not {None, "doubtful"}.isdisjoint(statuses)

    def remove_noindex(self, response: Response) -> None:
        """Note that a page is marked noindex. So are many challenges, which are doubtful."""
        config, past = self._config, self.past(response)
        if past.known:
            source = read_response(response, config.max_size, config.rules.scripts_ran)
            task = Task(source, config, config.rules, past)
            result = Work(task, task.page()).result(None)
            if result.status == "doubtful":
                self.record(response, result)
            self.remove(past.url)

    def save(self, can_go_on: bool) -> None:
        """Save what was seen, once the outputs hold it. An interrupted crawl saves only a job."""
        is_paused = can_go_on and self._reason not in ("finished", "limit")
        if is_paused or self._reason != "shutdown":
            self.history.commit(is_paused)

    def _start(self) -> None:
        is_resumed: list[bool] = job_state(self._crawler, "biu_history", [])
        if not is_resumed:
            self.history.forget_visits()
            is_resumed.append(True)

    def _note_redirects(self, request: Request) -> None:
        urls, reasons = (request.meta.get(f"redirect_{key}", ()) for key in ("urls", "reasons"))
        for url, reason in zip(urls, reasons, strict=False):
            if reason in _MOVED and url != request.url and request.method == "GET":
                self.remove(url)

    def _note_answer(self, response: Response, request: Request) -> None:
        self._note_redirects(request)
        if response.status in _GONE and request.method == "GET":
            self.remove(response.url)
        elif response.status >= 400 and self.history.knows(known_url(response.url)):
            self.note_failure(response.url, f"the server answered {response.status}")

    def _note_reason(self, reason: str) -> None:
        self._reason = reason
        for status, number in self.history.counts().items():
            count(self._crawler, f"changes/{status}", number)


def job_state(crawler: Crawler, name: str, fresh: T) -> T:
    """What a stopped job left in `JOBDIR` under this name, or else `fresh`, which it then keeps.

    Scrapy loads the state when the spider has opened, so call this no earlier.
    """
    state = getattr(crawler.spider, "state", None) if crawler.settings["JOBDIR"] else None
    return state.setdefault(name, fresh) if isinstance(state, dict) else fresh


def known_url(url: str) -> str:
    """The URL by which a page is known."""
    return urldefrag(url).url


def cache_warning(settings: BaseSettings) -> str | None:
    """What to tell a user whose HTTP cache never asks the site again."""
    if not settings.getbool("HTTPCACHE_ENABLED") or settings.getint("HTTPCACHE_EXPIRATION_SECS"):
        return None
    if issubclass(load_object(settings["HTTPCACHE_POLICY"]), DummyPolicy):
        return (
            "The HTTP cache never asks the site again, so the history will see no change. Set "
            "HTTPCACHE_POLICY=scrapy.extensions.httpcache.RFC2616Policy, or an expiry time."
        )
    return None
