"""Filling chunks with the parts of one section."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from scrapy_biu.formats.chunking.cuts import Remainder
from scrapy_biu.formats.chunking.parts import Part, markdown_text, plain_text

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
    """Fills chunks with the parts of one section, in order.

    Tokens do not add up from line to line, so each candidate chunk is written out and measured.
    """

    def __init__(self, parts: list[Part], options: ChunkOptions) -> None:
        self._options = options
        self._write = markdown_text if options.markdown else plain_text
        self._last_fit: tuple[list[Part], str] = [], ""  # which is most often the next chunk
        self._waiting = deque(parts)
        self._chunk: list[Part] = []
        self._texts: list[tuple[str, Part]] = []

    def pack(self) -> list[tuple[str, Part]]:
        """The text of each chunk, and its first part."""
        while self._waiting:
            self._take_what_fits()
            if self._waiting:
                self._place(self._waiting.popleft())
        self._end_chunk()
        return self._texts

    def _fits(self, parts: list[Part]) -> bool:
        text = self._write(parts)
        if fits := self._options.allow(text):
            self._last_fit = parts, text
        return fits

    def _take_what_fits(self) -> None:
        as_markdown = self._options.markdown
        room = self._options.max_chars - sum(part.size(as_markdown) + 1 for part in self._chunk)
        near = []
        for part in self._waiting:
            room -= part.size(as_markdown) + 1
            if room < -1:
                break
            near.append(part)
        count = _largest_fitting(
            range(1, len(near) + 1), lambda n: self._fits(self._chunk + near[:n])
        )
        self._chunk += (self._waiting.popleft() for _ in range(count))

    def _place(self, part: Part) -> None:
        """Deal with the first part that does not fit into the chunk."""
        leaders = self._trailing_leaders()
        others = self._chunk[: len(self._chunk) - len(leaders)]
        lead_in = self._trailing_leaders(_MOST_INTRODUCTIONS)
        if len(leaders) < len(lead_in) < len(self._chunk) and self._fits([*lead_in, part]):
            self._move_on(lead_in, part)
        elif others and self._fits([*self._opening(leaders, part), part]):
            self._move_on(leaders, part)
        elif part.row and self._chunk and self._fits([*self._opening([], part), part]):
            # A row stays whole. A heading before it may then be left with only the header row.
            self._move_on(leaders if others else [], part)
        elif part.row:
            cells = (Part(unit, header=part.header) for unit in reversed(part.cells))
            self._waiting.extendleft(cells)
        elif others and leaders:
            self._move_on(leaders, part)
        else:
            self._cut(part)

    def _trailing_leaders(self, introductions: int = 0) -> list[Part]:
        """The headings and terms at the end of the chunk, with so many lines that introduce."""
        start = len(self._chunk)
        for part in reversed(self._chunk):
            if not part.leads:
                if not (introductions and part.introduces):
                    break
                introductions -= 1
            start -= 1
        return self._chunk[start:]

    def _opening(self, leaders: list[Part], part: Part) -> list[Part]:
        """What a new chunk has before this part."""
        return leaders or ([part.header] if part.header else [])

    def _move_on(self, leaders: list[Part], part: Part) -> None:
        del self._chunk[len(self._chunk) - len(leaders) :]
        self._end_chunk()
        opening = self._opening(leaders, part)
        if self._fits([*opening, part]):
            self._chunk = [*opening, part]
        else:
            self._waiting.extendleft(reversed([*leaders, part]))

    def _cut(self, part: Part) -> None:
        """Spread a unit over several chunks, from the one that is being filled on."""
        rest = Remainder(part.unit)
        plain = False
        while rest:
            has_body = not all(earlier.leads for earlier in self._chunk)
            length = self._longest_head(rest, plain, any_cut=not has_body)
            if length:
                head = rest.head(length, plain)
                if head["text"]:
                    self._chunk.append(Part(head, header=part.header, leads=part.leads))
                rest.advance(length)
                if not rest:
                    return
            if length or has_body:
                self._end_chunk()
                if part.header and self._fits([part.header]):
                    self._chunk = [part.header]
            elif not plain:  # its marker, fence or URL alone is too long
                plain = True
            elif self._chunk:
                self._end_chunk(unless_repeated=part.header)
            else:
                raise ValueError(f"{rest.text(1)!r} alone is over the limit for a chunk")

    def _longest_head(self, rest: Remainder, plain: bool, any_cut: bool) -> int:
        """How many characters of a unit go into this chunk. Without `any_cut`, whole sentences."""

        def fits(length: int) -> bool:
            return self._fits([*self._chunk, Part(rest.head(length, plain))])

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

    def _end_chunk(self, unless_repeated: Part | None = None) -> None:
        is_repeat = self._texts and self._chunk == [unless_repeated]
        if self._chunk and not is_repeat:
            parts, text = self._last_fit
            text = text if parts == self._chunk else self._write(self._chunk)
            self._texts.append((text, self._chunk[0]))
        self._chunk = []


def _largest_fitting(amounts: Sequence[int], fits: Callable[[int], bool]) -> int:
    """The largest of the rising amounts that fits, or 0. Most often that is the last."""
    best, low, high = 0, 0, len(amounts) - 1
    middle = high
    while low <= high:
        if fits(amounts[middle]):
            best, low = amounts[middle], middle + 1
        else:
            high = middle - 1
        middle = (low + high) // 2
    return best
