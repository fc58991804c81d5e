"""What an element's class, id and the like say about it, such as "byline" or "logo"."""

from scrapy_biu.model import Box

_MAX_HINT_LENGTH = 300
_HINT_ATTRIBUTES = ("class", "id", "rel", "itemprop", "data-testid")


def hints(box: Box) -> str:
    """The attributes in which a template says what an element is for, in lower case."""
    values = (box.element.attr(name) for name in _HINT_ATTRIBUTES)
    return " ".join(value[:_MAX_HINT_LENGTH] for value in values if value).lower()
