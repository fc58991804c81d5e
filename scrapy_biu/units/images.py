"""Where an image really is, given the tricks by which pages load images late."""

import re

from scrapy_biu.markup.urls import resolve
from scrapy_biu.model import Box

# A script copies one of these to `src`, which until then holds a placeholder or nothing.
_LAZY = (
    *("data-src", "data-original", "data-lazy-src", "data-actualsrc", "data-original-src"),
    *("data-lazy", "data-lazyload", "data-echo", "data-url", "zoomfile", "file"),
)
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"(?<![^\s,])([^\s,]\S*+)(?:\s++([0-9]{1,9})[0-9.]*+[wx])?")
_TINY_STYLE = re.compile(r"(?<![\w-])(?:width|height):\s*+[01]px")


def image_url(image: Box, base_url: str) -> str | None:
    """The absolute URL of an image, or `None` for a tracking pixel or one that is inline data."""
    attr = image.element.attr
    lazy = [attr(name) for name in _LAZY if attr(name) not in ("true", "false")]
    is_tiny = any(attr(name) in ("0", "1", "1px") for name in ("width", "height"))
    if (is_tiny and not any(lazy)) or _TINY_STYLE.search(attr("style") or ""):
        return None
    sets = [_largest(attr(name) or "") for name in _SETS]
    for url in (*lazy, *sets[:-1], attr("src"), sets[-1]):
        if url and url.strip() and not url.lstrip()[:5].lower().startswith(("data:", "blob:")):
            return resolve(base_url, url)
    return None


def _largest(srcset: str) -> str | None:
    candidates = _CANDIDATE.findall(srcset)
    return (
        max(candidates, key=lambda found: int(found[1] or 1))[0].rstrip(",") if candidates else None
    )
