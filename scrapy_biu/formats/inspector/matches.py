"""What each of the user's selectors matched."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scrapy_biu.css.syntax import split_list
from scrapy_biu.formats.inspector.naming import Element
from scrapy_biu.reading.verdicts import Verdicts


class Match(NamedTuple):
    """One selector, and its elements in document order."""

    rule: str  # "drop", "unwrap", "keep" or "root"
    selector: str
    elements: Sequence[Element]


def selector_matches(verdicts: Verdicts) -> Iterator[Match]:
    """Each part of a list such as `nav, .ad` is matched by itself, so that an idle one shows."""
    rules = verdicts.rules
    given = {
        "root": [rules.root] if rules.root else [],
        "drop": rules.drop,
        "unwrap": rules.unwrap,
        "keep": rules.keep,
    }
    for rule, selectors in given.items():
        for selector in selectors:
            # The commas of an XPath are all inside brackets, so it stays whole.
            for part in split_list(selector):
                yield Match(rule, part, verdicts.matched_by(part))
