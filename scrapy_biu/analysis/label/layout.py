"""The measurements of a page that its features are made from."""

import numpy as np

from scrapy_biu.analysis.declared import Metadata
from scrapy_biu.analysis.label.arrays import Array, last_where, numbered, paired
from scrapy_biu.analysis.label.boxes import Boxes
from scrapy_biu.analysis.label.characters import Characters
from scrapy_biu.analysis.label.wording import Wording
from scrapy_biu.model import Line

KINDS = ("heading", "list_item", "cell", "code", "quote", "caption", "paragraph")
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}


class Layout:
    """Arrays with a value for each line, unless they are named for boxes. Needs a line."""

    def __init__(self, lines: list[Line], metadata: Metadata) -> None:
        self.lines, self.metadata = lines, metadata
        texts = [line.text for line in lines]
        self.position = np.arange(len(lines))
        self.characters = Characters(texts)
        self.size = self.characters.size
        self.text_number = numbered(texts)
        self.copies = np.bincount(self.text_number)[self.text_number]
        kinds = np.array([_KIND_NUMBERS.get(line.place.kind, -1) for line in lines])
        self.kind = {kind: kinds == number for kind, number in _KIND_NUMBERS.items()}
        self.level = np.array([line.place.level or 0 for line in lines])
        self.is_h1 = self.kind["heading"] & (self.level == 1)
        self.linked = np.array([_linked_share(line) if line.links else 0.0 for line in lines])
        self.plain = self.size * (1 - self.linked)
        # Text counts as prose as far as it is unlinked and in long lines.
        self.prose = self.plain * np.clip((self.plain - 30) / 90, 0, 1)
        self.wording = Wording(texts)
        self.in_title = self.wording.shared_with(metadata.title)
        self.in_description = self.wording.shared_with(metadata.description)
        self.headline = self._headline()

        self.boxes = boxes = Boxes(lines)
        self.box_size = boxes.total(self.size)
        self.box_prose = boxes.total(self.prose)
        self.box_share = self.box_size / self.box_size[0]
        self.box_has_headline = boxes.holding(self.headline, self.headline + 1)

        # Ways to group the lines: by boxes of growing size, by markup, and by heading.
        self.parent = boxes.nearest(boxes.lines > 1)
        self.passage = boxes.nearest((self.box_size > 600) & (boxes.lines > 2))
        self.region = boxes.nearest((self.box_share > 0.2) & (boxes.lines > 3))
        self.style = paired(boxes.line_look, boxes.look[self.parent])
        self.section = last_where(self.kind["heading"]) + 1

    def _headline(self) -> int:
        """The line most like the page's own heading."""
        rank = 0.5 * self.is_h1 + 0.2 * self.kind["heading"]
        like_title: Array = self.in_title**2 * np.minimum(self.size / 40, 1)
        return int(np.argmax(rank + like_title - 0.3 * self.linked))


def _linked_share(line: Line) -> float:
    return sum([end - start for _, start, end in line.links]) / len(line.text)
