"""The links with which a manual turns its pages: next, previous and up."""

import re

from scrapy_biu.model import Line

OTHER_WORDS = -1

_DIRECTION = re.compile(r"\b(?:next|prev(?:ious)?|up)\b|[上下]一[页頁章节節级級]", re.I)
_WORD = re.compile(r"\w")
_LONGEST_LABEL = 60


def count_directions(line: Line) -> int:
    """How many directions a line names, as in "Next:" before a link or in a link's tooltip.

    It is `OTHER_WORDS` if the line has any outside its links.
    """
    labels = tooltips = 0
    for piece in line.pieces:
        if piece.box.href:
            if tooltip := piece.box.element.attr("title"):
                tooltips += bool(_DIRECTION.search(tooltip, 0, _LONGEST_LABEL))
        elif _WORD.search(piece.text):
            rest, count = _DIRECTION.subn("", piece.text)
            if _WORD.search(rest):
                return OTHER_WORDS
            labels += count
    return labels or tooltips
