"""Warning, once a crawl, where a repaired page may change what a spider finds."""

import inspect
import re
from contextlib import suppress
from functools import cached_property

import parsel
from scrapy.crawler import Crawler
from scrapy.http import TextResponse
from turbohtml import Element

from scrapy_biu.crawl.failures import has_warned, warn_once
from scrapy_biu.markup import tags
from scrapy_biu.markup.lxml_trees import LxmlElement

_SWITCH_OFF = (
    'set BIU_NORMALIZE = False, or send the request with meta={"biu": {"normalize": False}}.'
)
_FORM = (
    "A form on %s has other fields once the page is repaired, so FormRequest.from_response may "
    f"leave some out. To submit it, {_SWITCH_OFF}"
)
_ROWS = (
    "A selector finds no rows on %s, because they are in a tbody, which repair adds to every "
    f"table. Write table//tr for table/tr, or {_SWITCH_OFF}"
)
_TEXT = (
    "The spider seems to search response.text or response.body, which was rewritten for %s: "
    'quotes, entities and tags may differ. Set BIU_NORMALIZE = "tree" to keep them as they came.'
)

_READS_BODY = re.compile(r"\b(?:response|resp|res|r)\.(?:text|body)\b")
_SEARCHES = re.compile(
    r"\.(?:search|findall|finditer|match|split|find|index|partition)\(| in response\.(?:text|body)"
)
_SUBMITS_FORMS = re.compile("from_response|form2request")


class HarmWatch:
    """Knows the three ways in which repair most often breaks a spider that worked without it."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    def missed_rows(self, url: str) -> None:
        """Warn that a selector found nothing, only because it skips the `tbody`."""
        warn_once(self._crawler, _ROWS, url)

    def check_forms(self, original: TextResponse, root: Element, lxml_root: LxmlElement) -> None:
        """Warn if repair took fields out of a form, or merged two forms."""
        if has_warned(self._crawler, _FORM):
            return
        parents = {getattr(form.parent, "tag", "") for form in root.iter_elements("form")}
        harmed = bool(parents & ({"table", *tags.TABLE_PARTS} - tags.CELLS - {"caption"}))
        # Other harm takes a second parse to find, so only spiders that submit forms pay for it.
        if parents and not harmed and self._submits_forms:
            harmed = _fields(parsel.Selector(original.text, type="html").root) != _fields(lxml_root)
        if harmed:
            warn_once(self._crawler, _FORM, original.url)

    def check_body(self, original: TextResponse, repaired: TextResponse) -> None:
        """Warn if the body changed under a spider that searches it."""
        if self._searches_body and repaired.body != original.body:
            warn_once(self._crawler, _TEXT, original.url)

    @cached_property
    def _submits_forms(self) -> bool:
        return bool(_SUBMITS_FORMS.search(self._spider_source))

    @cached_property
    def _searches_body(self) -> bool:
        # A response cannot tell who reads its text, so this is a guess from the spider's code.
        source = self._spider_source
        return bool(_READS_BODY.search(source) and _SEARCHES.search(source))

    @cached_property
    def _spider_source(self) -> str:
        sources = []
        for spider_class in type(self._crawler.spider).__mro__:
            if spider_class.__module__.partition(".")[0] != "scrapy":
                for member in vars(spider_class).values():
                    with suppress(OSError, SyntaxError):  # its file is gone, or has changed
                        sources.append(
                            inspect.getsource(member) if inspect.isfunction(member) else ""
                        )
        return "\n".join(sources)


def _fields(root: LxmlElement) -> list[object]:
    names = "(.//input | .//select | .//textarea)/@name"
    return [form.xpath(names) for form in root.iter("form")]
