"""Tag and attribute names that HTML allows, and XML and XPath do not."""

import re
from collections import Counter
from collections.abc import Iterable
from string import ascii_lowercase, digits

from turbohtml import Element

PLAIN_NAME = re.compile(r"[a-z][a-z0-9_.-]{0,99}")
_PREFIXED_NAME = re.compile(r"[a-z][a-z0-9_.:-]{0,99}")
# An XPath test for the elements whose names `_PREFIXED_NAME` does not match.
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


def element_paths(elements: Iterable[Element]) -> list[str]:
    """The XPath of each element. The children of a parent are counted once for them all."""
    steps: dict[object, str] = {}
    paths = []
    for element in elements:
        path = [node for node in (element, *element.ancestors) if type(node) is Element]
        for node in path:
            if node not in steps:
                seen: Counter[str] = Counter()
                for sibling in node.parent or (node,):
                    if type(sibling) is Element:
                        name = name_test(sibling.tag)
                        seen[name] += 1
                        steps[sibling] = f"/{name}[{seen[name]}]"
        paths.append("".join([steps[node] for node in reversed(path)]))
    return paths
