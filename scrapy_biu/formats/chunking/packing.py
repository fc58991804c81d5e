"""Filling chunks with the parts of one section."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from scrapy_biu.formats.chunking.cuts import Remainder
from scrapy_biu.formats.chunking.parts import Part, unit_part, written

DEFAULT_MAX_CHARS = 2000
_MOST_INTRODUCTIONS = 2  # such as a sentence with a colon, and then the name of a file


@dataclass(frozen=True)
class ChunkOptions:
    """The arguments of `Page.chunks`. Wrong ones raise `ValueError`."""

    max_chars: int = DEFAULT_MAX_CHARS
    max_tokens: int | None = None
    count_tokens: Callable[[str], int] | None = None
    markdown: bool = False
    links: bool = True
    images: bool = True
    min_chars: int = 0
    ids: bool = False

    def __post_init__(self) -> None:
        for name, least in (("max_chars", 1), ("max_tokens", 1), ("min_chars", 0)):
            limit = getattr(self, name)
            is_number = isinstance(limit, int) and not isinstance(limit, bool)
            if not (is_number and limit >= least) and (name, limit) != ("max_tokens", None):
                wanted = "above 0" if least else "from 0 up"
                raise ValueError(f"{name} must be a whole number {wanted}, not {limit!r}")
        if (self.max_tokens is None) != (self.count_tokens is None):
            raise ValueError("max_tokens and count_tokens must be given together")
        if self.count_tokens is not None and not callable(self.count_tokens):
            raise ValueError(f"count_tokens must be a function, not {self.count_tokens!r}")
        for name in ("markdown", "links", "images", "ids"):
            if getattr(self, name) not in (True, False):
                raise ValueError(f"{name} must be True or False, not {getattr(self, name)!r}")

    def allow(self, text: str) -> bool:
        """Whether a text is within the limits."""
        if len(text) > self.max_chars:
            return False
        return (
            not (self.count_tokens and self.max_tokens)
            or self.count_tokens(text) <= self.max_tokens
        )


class Packer:
    """Fills chunks with the parts of one section, in order."""

    def __init__(self, parts: list[Part], options: ChunkOptions) -> None:
        self._options = options
        self._waiting = deque(parts)
        self._chunks: list[tuple[str, Part]] = []

    def pack(self) -> list[tuple[str, Part]]:
        """The text of each chunk, and its first part."""
        waiting = self._waiting
        while waiting:
            texts = self._fitting(waiting)
            chunk = [waiting.popleft() for _ in texts]
            end = self._best_end(chunk, waiting[0]) if waiting else len(chunk)
            if end:
                self._chunks.append(("".join(texts[:end]), chunk[0]))
                again = _opening(chunk[end:], waiting[0]) if waiting else []
            else:
                again = self._split(chunk, waiting.popleft())
            waiting.extendleft(reversed(again))
        return self._chunks

    def _fitting(self, parts: Iterable[Part]) -> list[str]:
        """The text that each part adds to a chunk, for as many parts as fit into it."""
        texts, room = [], self._options.max_chars
        for text in written(parts, self._options.markdown):
            room -= len(text)
            if room < 0:
                break
            texts.append(text)
        # Tokens do not add up from line to line, so each candidate is counted whole.
        counts = range(1, len(texts) + 1)
        return texts[: _largest_fitting(counts, lambda n: self._options.allow("".join(texts[:n])))]

    def _fits(self, *parts: Part) -> bool:
        return self._options.allow("".join(written(parts, self._options.markdown)))

    def _best_end(self, chunk: list[Part], part: Part) -> int:
        """How many parts stay in a chunk that has no room for the next. 0 means to split that."""
        end, before_lead_in = _body_end(chunk, 0), _body_end(chunk, _MOST_INTRODUCTIONS)
        if 0 < before_lead_in < end and self._fits(*chunk[before_lead_in:], part):
            return before_lead_in
        if 0 < end < len(chunk) or (end and self._fits(*_opening([], part), part)):
            return end
        # A row stays whole. A heading before it may then be left with only the header row.
        return len(chunk) if part.is_row and self._fits(*_opening([], part), part) else 0

    def _split(self, chunk: list[Part], part: Part) -> list[Part]:
        """Split a row into its units, or spread a unit over chunks from this one on.

        Returns the parts that are in no finished chunk yet.
        """
        if part.is_row:
            return chunk + [unit_part(u, self._options.markdown, part.header) for u in part.cells]
        rest = Remainder(part.unit)
        plain = False
        while rest:
            has_body = not all(earlier.leads for earlier in chunk)
            if length := self._longest_head(chunk, rest, plain, any_cut=not has_body):
                head = rest.head(length, plain)
                if head["text"]:
                    chunk.append(unit_part(head, self._options.markdown, part.header))
                    chunk[-1].leads = part.leads
                rest.advance(length)
                if not rest:
                    break
            if length or has_body:
                self._add(chunk)
                chunk = [part.header] if part.header and self._fits(part.header) else []
            elif not plain:  # its marker, fence or URL alone is too long
                plain = True
            elif chunk:
                is_repeated_header = self._chunks and chunk == [part.header]
                if not is_repeated_header:
                    self._add(chunk)
                chunk = []
            else:
                raise ValueError(f"{rest.text(1)!r} alone is over the limit for a chunk")
        return chunk

    def _add(self, chunk: list[Part]) -> None:
        if chunk:
            self._chunks.append(("".join(written(chunk, self._options.markdown)), chunk[0]))

    def _longest_head(self, chunk: list[Part], rest: Remainder, plain: bool, any_cut: bool) -> int:
        """How many characters of a unit go into this chunk. Without `any_cut`, whole sentences."""

        def fits(length: int) -> bool:
            return self._fits(*chunk, unit_part(rest.head(length, plain), self._options.markdown))

        reach = min(len(rest), self._options.max_chars)
        if reach == len(rest) and fits(reach):
            return reach
        places = rest.cuts(reach)
        for lengths in places if any_cut else islice(places, 1):
            if length := _largest_fitting(lengths, fits):
                # Code is better cut at a blank line, if one is near.
                blank_line = rest.text(length + 2).rfind("\n\n", length * 2 // 3 + 1)
                return blank_line if blank_line > 0 and fits(blank_line) else length
        length = _largest_fitting(range(1, reach + 1), fits) if any_cut else 0
        return length and (_largest_fitting(rest.syllable_ends(length), fits) or length)


def _body_end(chunk: list[Part], introductions: int) -> int:
    """Where the headings and terms at a chunk's end start, with so many lines that introduce."""
    end = len(chunk)
    for part in reversed(chunk):
        if not part.leads:
            if not (introductions and part.introduces):
                break
            introductions -= 1
        end -= 1
    return end


def _opening(leaders: list[Part], part: Part) -> list[Part]:
    """What a new chunk has before this part."""
    return leaders or ([part.header] if part.header else [])


def _largest_fitting(amounts: Sequence[int], fits: Callable[[int], bool]) -> int:
    """The largest of the rising amounts that fits, or 0. Most often that is the last."""
    if amounts and fits(amounts[-1]):
        return amounts[-1]
    count = bisect_left(amounts[:-1], True, key=lambda amount: not fits(amount))
    return amounts[count - 1] if count else 0
