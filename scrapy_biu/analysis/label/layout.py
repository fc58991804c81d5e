"""The measurements of a page that its features are made from."""

import numpy as np

from scrapy_biu.analysis.label.arrays import Array, last_where, numbered, paired
from scrapy_biu.analysis.label.boxes import Boxes
from scrapy_biu.analysis.label.characters import Characters
from scrapy_biu.analysis.label.directions import OTHER_WORDS, count_directions
from scrapy_biu.analysis.label.wording import Wording
from scrapy_biu.analysis.shared import Analysis
from scrapy_biu.model import Line

KINDS = ("heading", "list_item", "cell", "code", "quote", "caption", "paragraph")
_MAX_DECLARED = 300  # characters of the title and the description
_MAX_BESIDE_LINKS = 40  # characters, such as those of "Next:" and "Previous:"
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
_FILE_ENDINGS = (".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".wps", ".zip", ".rar")
_MAX_ENTRY_LINES = 3  # With more lines in an item or a cell, a list or table lays out the page.


class Layout:
    """What is measured once and used by many features. The page must have a line.

    Each array has a value for each line, or for each box if its name starts with `box_`.

    Attributes:
        size: The length of the line, in which a Chinese character counts for three.
        linked: The share of the line that is in links. `plain` is the size of the rest.
        prose: The plain size, counted in full for long lines and not at all for short ones.
        directions: What `count_directions` says of a line that is little but links.
        copies: How many lines of the page have the same text.
        is_dated: The line is short, and has enough digits for a date.
        in_title, in_description: The share of the line that the page's metadata repeats.
        headline: The number of the headline's first line, or 0 if the page shows none.
        hints: The hints of all the boxes around the line.
        parent, passage, region: The nearest box around the line that has a second line, a few
            paragraphs, and a fifth of the page.
        style: Equal for lines whose own markup and whose parent's markup look alike.
        group: Equal for the lines of one plain list or table. Any other line has its own.
        section: Equal for lines under the same heading.
        heading: The number of that heading, or of the first line if there is none.
    """

    def __init__(self, page: Analysis) -> None:
        self.page = page
        self.lines = lines = page.lines
        declared, title = page.declarations, page.reading.title
        self.texts = texts = [line.text for line in lines]
        self.position = np.arange(len(lines))
        self.characters = Characters(texts)
        self.size = self.characters.size
        self.text_number = numbered(texts)
        self.copies = np.bincount(self.text_number)[self.text_number]
        kinds = np.array([_KIND_NUMBERS.get(line.place.kind, -1) for line in lines])
        self.kind = {kind: kinds == number for kind, number in _KIND_NUMBERS.items()}
        self.tags = [line.box.tag for line in lines]
        self.level = np.array([line.place.level or 0 for line in lines])
        self.is_h1 = self.kind["heading"] & (self.level == 1)
        self.linked = np.array([_linked_share(line) if line.links else 0.0 for line in lines])
        # Thousands of lines may share one huge URL, so only its ends are copied.
        hrefs = [line.links[0][0] if line.links else "" for line in lines]
        self.links_to_file = np.array([href[-5:].lower().endswith(_FILE_ENDINGS) for href in hrefs])
        self.links_to_script = np.array([href[:11].lower() == "javascript:" for href in hrefs])
        self.plain = self.size * (1 - self.linked)
        self.prose = self.plain * np.clip((self.plain - 30) / 90, 0, 1)
        self.directions = np.full(len(lines), OTHER_WORDS)
        bare = np.flatnonzero((self.linked > 0) & (self.plain < _MAX_BESIDE_LINKS)).tolist()
        self.directions[bare] = [count_directions(lines[number]) for number in bare]
        digits, prices = self.characters.count["digit"], self.characters.count["currency"]
        self.is_dated = (digits >= 3) & (prices == 0) & (self.size < 60)
        self.wording = Wording(texts)
        self.in_title = self.wording.shared_with(title.text[:_MAX_DECLARED] if title else "")
        self.in_description = self.wording.shared_with((declared.description or "")[:_MAX_DECLARED])
        self.headline = page.headline.start
        self.headline_lines = page.headline.lines

        self.boxes = boxes = Boxes(page.blocks)
        self.hints = boxes.along_path(np.bitwise_or, boxes.hints)[boxes.of_line]
        self.box_size = boxes.total(self.size)
        self.box_prose = boxes.total(self.prose)
        self.box_share = self.box_size / self.box_size[0]
        self.box_has_headline = boxes.holding(self.headline, self.headline + 1)

        is_passage = (self.box_size > 600) & (boxes.lines > 2)
        is_region = (self.box_share > 0.2) & (boxes.lines > 3)
        self.parent, self.passage, self.region = boxes.nearest(
            np.array([boxes.lines > 1, is_passage, is_region])
        )
        self.style = paired(boxes.line_look, boxes.look[self.parent])
        self.section = last_where(self.kind["heading"]) + 1
        self.heading = np.maximum(self.section - 1, 0)
        self.group = _groups(page, boxes)


def _groups(page: Analysis, boxes: Boxes) -> Array:
    """For each line, the first line of the outermost plain list or data table that it is in."""
    places = [line.place for line in page.lines]
    # Lines outside any item or cell, such as a caption, are entries of their own.
    entry = numbered([None, *(p.cell if p.item is None else p.item for p in places)])[1:]
    crowded = (entry > 0) & (np.bincount(entry)[entry] > _MAX_ENTRY_LINES)
    for_layout = {grid.box for grid in page.tables if not grid.holds_data}
    laid_out = boxes.total(np.array([place.table in for_layout for place in places])) > 0
    plain = boxes.have("<list> <definitions>") | (boxes.have("<table>") & ~laid_out)
    plain &= boxes.total(crowded) == 0
    outermost = boxes.along_path(np.minimum, np.where(plain, boxes.start, len(entry)))
    result: Array = np.minimum(outermost[boxes.of_line], np.arange(len(entry)))
    return result


def _linked_share(line: Line) -> float:
    return sum([end - start for _, start, end in line.links]) / len(line.text)
