"""Tag and attribute names that HTML allows, and XML and XPath do not."""

import re
from string import ascii_lowercase, digits

PLAIN_NAME = re.compile(r"[a-z][a-z0-9_.-]{0,99}")
_PREFIXED_NAME = re.compile(r"[a-z][a-z0-9_.:-]{0,99}")
_ANY_OTHER_NAME = (
    f"*[translate(name(),'{ascii_lowercase}{digits}_.:-','') or string-length(name())>100]"
)


def name_test(tag: str) -> str:
    """How a step of an XPath names the tag.

    Names with quotes and the like cannot be spelt there, so one test matches all of those.
    """
    if PLAIN_NAME.fullmatch(tag):
        return tag
    return f"*[name()='{tag}']" if _PREFIXED_NAME.fullmatch(tag) else _ANY_OTHER_NAME
