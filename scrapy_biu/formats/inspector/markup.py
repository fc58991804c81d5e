"""Small pieces of the inspector's HTML. A `text` is escaped here, and `html` is already safe."""

from collections.abc import Callable, Sequence
from html import escape
from typing import TypeVar

_Item = TypeVar("_Item")

MOST_LISTED = 50


def selector_chip(text: str) -> str:
    """A selector that one click selects whole, to copy."""
    return f'<code class="selector">{escape(text)}</code>'


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 unit", "2,000 units"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def first_few(items: Sequence[_Item], write: Callable[[_Item], str]) -> str:
    """The HTML of the first items, and how many more there are."""
    return "".join(map(write, items[:MOST_LISTED])) + left_out(items)


def left_out(items: Sequence[object]) -> str:
    """A note of how many items are past the most that are listed, if any are."""
    more = len(items) - MOST_LISTED
    return f'<p class="note">and {more:,} more</p>' if more > 0 else ""


def details(style: str, summary_html: str, html: str, is_open: bool = False) -> str:
    """A part that opens on a click, or just its summary if it has no content."""
    if not html:
        return f'<p class="summary {style}">{summary_html}</p>\n'
    return (
        f'<details class="{style}"{" open" * is_open}><summary>{summary_html}</summary>'
        f"<div>{html}</div></details>\n"
    )
