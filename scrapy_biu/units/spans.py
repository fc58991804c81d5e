"""The spans of each line: what is emphasised, code, a formula or an image, with its offsets."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NotRequired, cast

from typing_extensions import TypedDict

from scrapy_biu import limits
from scrapy_biu.markup.text import drawn_offsets, line_text
from scrapy_biu.model import Box, Embed, Line, Piece, Reading, ancestry
from scrapy_biu.units.images import image_url
from scrapy_biu.units.languages import code_language

SpanType = Literal[
    "strong", "emphasis", "struck", "sup", "sub", "code", "math", "image", "time", "checkbox"
]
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


# What covers a piece: a type, and the box that makes it if each box has a span of its own.
_Cover = tuple[str, Box | None]


def line_spans(reading: Reading, base_url: str) -> list[list[Span]]:
    """The spans of each of `reading.all_lines`, in order of their start."""
    builder, lines = _SpanBuilder(base_url), reading.lines
    inline: defaultdict[int, list[Embed]] = defaultdict(list)
    between = []
    for embed in reading.embeds:
        if embed.pieces_before is None and embed.box.tag != "input":
            between.append(embed)
        else:
            inline[embed.line].append(embed)
    found = [builder.spans(line, inline.get(number, ())) for number, line in enumerate(lines)]
    leading: defaultdict[int, list[Span]] = defaultdict(list)
    for image in between if lines else ():
        number = image.line
        if number == len(lines) or (
            number and _is_nearer(image.box, *lines[number - 1 : number + 1])
        ):
            end = len(lines[number - 1].text)
            found[number - 1] += builder.image(image.box, end, end)
        else:
            leading[number] += builder.image(image.box, 0, 0)
    for number, images in leading.items():
        found[number][:0] = images
    return [[], *found] if reading.title else found


def _is_checkbox(box: Box) -> bool:
    return box.around.item is not None and (box.element.attr("type") or "").lower() == "checkbox"


def _is_nearer(image: Box, first: Line, second: Line) -> bool:
    """Whether the first line shares as small a box with the image as the second does."""
    above_first, above_second = set(ancestry(first.box)), set(ancestry(second.box))
    return next(
        box in above_first for box in ancestry(image) if box in above_first or box in above_second
    )


class _SpanBuilder:
    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self._own_spans: dict[Box | None, tuple[_Cover, ...]] = {None: ()}
        self._begun_items: set[Box | None] = set()
        self._budget = limits.Budget(limits.MAX_CONTEXT, "characters in its spans")

    def spans(self, line: Line, embeds: Sequence[Embed]) -> list[Span]:
        """The spans that lie in one line."""
        begins_item = line.place.item not in self._begun_items
        self._begun_items.add(line.place.item)
        if line.place.kind == "code":
            language = code_language(_code_boxes(line))
            return [{"type": "code", "start": 0, "end": len(line.text), "language": language}]
        nodes: list[Piece | Box] = [*line.pieces]
        for embed in reversed(embeds):
            nodes.insert(min(embed.pieces_before or 0, len(line.pieces)), embed.box)
        covers = [self._covers(node.box) if isinstance(node, Piece) else None for node in nodes]
        if all(cover == () for cover in covers):
            return []

        spans: list[Span] = []
        open_spans: dict[_Cover, Span] = {}
        offsets = drawn_offsets(line.text)
        done = end = 0  # how many drawn characters have passed, and where the last one ends
        for node, cover in zip(nodes, covers, strict=True):
            if isinstance(node, Box):
                if node.tag != "input":
                    spans += self.image(node, end, end)
                elif (
                    not done
                    and begins_item
                    and node.around.item is line.place.item
                    and _is_checkbox(node)
                ):
                    checked = node.element.attr("checked") is not None
                    spans.append({"type": "checkbox", "start": 0, "end": 0, "checked": checked})
                continue
            open_spans = {key: span for key, span in open_spans.items() if key in (cover or ())}
            count = len(drawn_offsets(node.text))
            if not count:
                continue
            start, done = offsets[done], done + count
            # A variation selector or the like belongs to the character before it.
            following = offsets[done] if done < len(offsets) else len(line.text)
            end = offsets[done - 1] + len(line.text[offsets[done - 1] : following].split(" ")[0])
            for key in cover or ():
                if key not in open_spans:
                    for span in self._start(key, node.box, start):
                        spans.append(span)
                        open_spans[key] = span
                if key in open_spans:
                    open_spans[key]["end"] = end
        return spans

    def image(self, box: Box, start: int, end: int) -> list[Span]:
        """The span of an image, or none if it has no URL worth keeping."""
        url = image_url(box, self._base_url)
        if not url:
            return []
        alt = line_text((box.element.attr("alt") or "")[:_LONGEST_ATTRIBUTE])
        self._budget.spend(len(url))
        return [{"type": "image", "start": start, "end": end, "url": url, "alt": alt}]

    def _start(self, cover: _Cover, inner: Box, start: int) -> list[Span]:
        type_, box = cover
        if type_ == "image" and box:
            return self.image(box, start, start)
        span: Span = {"type": cast("SpanType", type_), "start": start, "end": start}
        if type_ == "code":
            span["language"] = code_language(
                b for b in (inner, inner.parent) if b and b.tag == "code"
            )
        elif type_ == "math" and box:
            span["display"] = box.verdict.breaks or box.element.attr("display") == "block"
        elif type_ == "time" and box:
            span["datetime"] = line_text((box.element.attr("datetime") or "")[:_LONGEST_ATTRIBUTE])
        return [span]

    def _covers(self, box: Box) -> tuple[_Cover, ...]:
        unknown = []
        above: Box | None = box
        while above is not None and above not in self._own_spans:
            unknown.append(above)
            above = above.parent
        own = self._own_spans[above]
        for step in reversed(unknown):
            if type_ := _own_type(step):
                own = (*(cover for cover in own if cover[0] != type_), (type_, step))
            self._own_spans[step] = own
        return (*((style, None) for style in box.verdict.styles), *own)


def _own_type(box: Box) -> str | None:
    if box.verdict.is_formula:
        return "math"
    if box.tag == "time" and box.element.attr("datetime"):
        return "time"
    return "image" if box.tag == "img" else None


def _code_boxes(line: Line) -> list[Box]:
    """Where a code block's language may be named: on its `code`, on itself, or on a wrapper."""
    pieces = (piece for piece in line.pieces if not piece.text.isspace())
    inner = ancestry(next((piece.box for piece in pieces), None))
    around = list(ancestry(line.box))[: _CODE_WRAPPERS + 1]
    return [box for box in inner if box.tag == "code"] + [
        b for b in around if b.tag not in ("body", "html")
    ]
