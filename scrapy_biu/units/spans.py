"""The spans of each line: what is emphasised, code, a formula or an image, with its offsets."""

from collections import defaultdict
from functools import cache
from itertools import islice
from operator import itemgetter
from typing import Literal, NotRequired, cast

from typing_extensions import TypedDict

from scrapy_biu import limits
from scrapy_biu.markup.text import line_text
from scrapy_biu.model import Box, Embed, Line, Reading, ancestry
from scrapy_biu.reading.lines import piece_offsets
from scrapy_biu.units.links import Urls
from scrapy_biu.units.span_details import code_language, image_source

SpanType = Literal[
    "strong", "emphasis", "struck", "sup", "sub", "code", "math", "image", "time", "checkbox"
]
_ONE_FOR_EACH_ELEMENT = ("time", "math", "image")  # spans of the other types join where they touch
_CODE_WRAPPERS = 6  # how far above a code block its language may be named
_LONGEST_ATTRIBUTE = 1000


class Span(TypedDict):
    """`text[start:end]` of the unit is of this type. docs/units.rst has the other keys."""

    type: SpanType
    start: int
    end: int
    language: NotRequired[str | None]
    display: NotRequired[bool]
    url: NotRequired[str]
    alt: NotRequired[str]
    datetime: NotRequired[str]
    checked: NotRequired[bool]


def line_spans(reading: Reading, base_url: str) -> list[list[Span]]:
    """The spans of each of `reading.all_lines`, in order of their start."""
    builder = _SpanBuilder(reading.lines, base_url)
    found = [builder.text_spans(line) for line in reading.lines]
    embedded: defaultdict[int, list[Span]] = defaultdict(list)
    for embed in reading.embeds if found else ():
        if embed.box.verdict.tag == "button":
            continue
        number, offset = builder.position(embed)
        if span := builder.embed_span(embed, number, offset):
            embedded[number].append(span)
    for number, spans in embedded.items():
        found[number] = sorted(spans + found[number], key=itemgetter("start"))
    return [[], *found] if reading.title else found


class _SpanBuilder:
    def __init__(self, lines: list[Line], base_url: str) -> None:
        self._lines = lines
        self._budget = limits.Budget(limits.MAX_CONTEXT, "characters in its spans")
        self._urls = Urls(base_url, self._budget)
        self._offsets = cache(piece_offsets)
        self._origins: dict[tuple[Box, str], Box] = {}
        self._first_lines = {line.place.item: line for line in reversed(lines)}  # of list items

    def text_spans(self, line: Line) -> list[Span]:
        """The spans that cover text of a line."""
        if line.place.kind == "code":
            language = code_language(_code_boxes(line))
            return [{"type": "code", "start": 0, "end": len(line.text), "language": language}]
        spans: list[Span] = []
        item = line.place.item
        checked = item.verdict.item.checked if item and item.verdict.item else None
        if checked is not None and self._first_lines[item] is line:
            spans.append({"type": "checkbox", "start": 0, "end": 0, "checked": checked})
        before: dict[tuple[str, Box | None], Span] = {}  # those that cover the last piece
        for number, piece in enumerate(line.pieces):
            covering = {}
            for type_ in piece.box.verdict.styles:
                start, end = self._offsets(line)[number]
                origin = self._origin(piece.box, type_) if type_ in _ONE_FOR_EACH_ELEMENT else None
                span = before.get((type_, origin))
                if (
                    not span
                    and start < end
                    and (span := self._span(type_, origin or piece.box, start))
                ):
                    spans.append(span)
                if span:
                    span["end"], covering[type_, origin] = end, span
            before = covering
        return spans

    def position(self, embed: Embed) -> tuple[int, int]:
        """The number of an embed's line, and its offset there.

        An image between two lines goes with the one that is nearer to it in the tree.
        """
        lines, number = self._lines, embed.line
        if embed.pieces_before:
            offsets = self._offsets(lines[number])
            return number, offsets[min(embed.pieces_before, len(offsets)) - 1][1]
        stands_alone = embed.pieces_before is None and embed.box.tag != "input"
        if number == len(lines) or (
            stands_alone and number and _is_nearer(embed.box, lines[number - 1], lines[number])
        ):
            return number - 1, len(lines[number - 1].text)
        return number, 0

    def embed_span(self, embed: Embed, number: int, offset: int) -> Span | None:
        """The span of an image, or of a checkbox that begins a list item."""
        box, line = embed.box, self._lines[number]
        if box.tag != "input":
            in_code = line.place.kind == "code" and embed.pieces_before is not None
            return None if in_code else self._span("image", box, offset)
        begins_item = (
            box.around.item and not offset and self._first_lines.get(box.around.item) is line
        )
        if begins_item and (box.element.attr("type") or "").lower() == "checkbox":
            checked = box.element.attr("checked") is not None
            return {"type": "checkbox", "start": 0, "end": 0, "checked": checked}
        return None

    def _span(self, type_: str, box: Box, start: int) -> Span | None:
        """A span that is still empty. An image or a time that says nothing has none."""
        span: Span = {"type": cast("SpanType", type_), "start": start, "end": start}
        if type_ == "code":
            span["language"] = code_language(b for b in (box, box.parent) if b and b.tag == "code")
        elif type_ == "math":
            span["display"] = box.verdict.breaks or box.element.attr("display") == "block"
        elif type_ == "time":
            span["datetime"] = _attribute(box, "datetime")
            return span if span["datetime"] else None
        elif type_ == "image":
            source = image_source(box)
            span["url"], span["alt"] = self._urls[source] if source else "", _attribute(box, "alt")
            self._budget.spend(len(span["url"]))
            return span if span["url"] else None
        return span

    def _origin(self, box: Box, type_: str) -> Box:
        """The box from which this one inherits a type of span."""
        heirs = []
        while (
            (box, type_) not in self._origins and box.parent and type_ in box.parent.verdict.styles
        ):
            heirs.append((box, type_))
            box = box.parent
        origin = self._origins.get((box, type_), box)
        self._origins.update(dict.fromkeys(heirs, origin))
        return origin


def _attribute(box: Box, name: str) -> str:
    return line_text((box.element.attr(name) or "")[:_LONGEST_ATTRIBUTE])


def _is_nearer(image: Box, first: Line, second: Line) -> bool:
    """Whether the first line shares as small a box with the image as the second does."""
    around = set(ancestry(image))
    shared = next(box for box in ancestry(second.box) if box in around)
    return shared in ancestry(first.box)


def _code_boxes(line: Line) -> list[Box]:
    """Where a code block's language may be named: on its `code`, on itself, or on a wrapper."""
    first = next((piece.box for piece in line.pieces if not piece.text.isspace()), None)
    around = islice(ancestry(line.box), _CODE_WRAPPERS + 1)
    inner = [box for box in ancestry(first) if box.tag == "code"]
    return inner + [box for box in around if box.tag not in ("body", "html")]
