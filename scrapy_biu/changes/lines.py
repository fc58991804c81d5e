"""A unit as it is compared: its words and, if it is a short value, what it is the value of."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from scrapy_biu.analysis.dates import COPYRIGHT_YEAR, relative_times
from scrapy_biu.markup.text import UNSPACED
from scrapy_biu.units.unit import Unit

# A number, a word, a Chinese or Japanese character, or a sign.
TOKEN = re.compile(rf"\d+(?:[.,]\d+)+|[^\W{UNSPACED}]+|\S")
MAX_VALUE = 40  # characters in a short value

_NUMBER = r"\d[\d,.]{0,15}+\s?[km万萬亿]?\+?"
_VIEWS = r"\b(?:views?|reads|hits|aufrufe|vues|vistas|visualizaciones|просмотр\w{0,2})\b"
_VIEWS += "|浏览|瀏覽|阅读|閱讀|点击|點擊|播放|观看|閲覧|조회수?"
_COUNTER = re.compile(
    rf"{_NUMBER}\s?[次人回]?(?:{_VIEWS})(?!\s?(?:/|per\b|a\b))"
    rf"|{COPYRIGHT_YEAR}"  # which ticks too
    rf"|(?:{_VIEWS})(?:量|数|數|次数|次數)?\s?[:：(（]?\s?{_NUMBER}",
    re.IGNORECASE,
)
_SENTENCE_ENDS = tuple(".!?;。！？；")
_LETTER = re.compile(r"[^\W\d_]")
_NO_CARDS = ("/ul", "/ol", "/dl", "/table", "/tbody", "/tr", "/td", "/p")
_MAX_RECORD = 30  # lines in a row or a card
_MAX_CARD_DEPTH = 12  # elements from a card down to one of its lines


class Place(NamedTuple):
    """Where a value stands, in terms that hold for both versions."""

    owner: tuple[str, ...]
    column: str | int | None


@dataclass(eq=False, slots=True)
class Line:
    """One line of one version of a page."""

    unit: Unit
    position: int
    words: str  # its tokens, each followed by a space
    name: "Line | None" = None  # of a value: the line that names its row, term or card
    place: Place | None = None  # of a value
    is_name: bool = False
    partner: "Line | None" = None  # what it is in the other version
    is_edited: bool = False
    is_rebroken: bool = False  # then its partner is the first of a run of lines


def read_lines(units: Sequence[Unit], ignore: Sequence[re.Pattern[str]]) -> list[Line]:
    """The units as lines, less those that have nothing but ignored text."""
    lines: list[Line] = []
    for unit in units:
        text = unit["text"]
        for pattern in ignore:
            text = pattern.sub("", text)
        if tokens := TOKEN.findall(_without_ticks(text)):
            lines.append(Line(unit, len(lines), " ".join(tokens) + " "))
    return lines


def _without_ticks(text: str) -> str:
    """The text with a fixed sign for each relative time, view counter and copyright year.

    One that a sentence goes on after stays: "Orders placed over 30 days ago are final." is a rule.
    """
    parts, done = [], 0
    for start, end in sorted([*relative_times(text), *map(re.Match.span, _COUNTER.finditer(text))]):
        if not (text.endswith(_SENTENCE_ENDS) and _LETTER.search(text, end, end + 2)):
            parts.append(text[done:start])
            done = max(done, end)
    return "\0".join([*parts, text[done:]])


def place_values(old: list[Line], new: list[Line]) -> None:
    """Give the short values of both versions their `name` and `place`."""
    counts = Counter(line.words for line in old) | Counter(line.words for line in new)
    headers = _headers(old) & _headers(new)
    for lines in (old, new):
        taken: set[Line] = set()
        for record in _records(lines, counts):
            name = min(record, key=lambda line: _rank_as_name(line, counts))
            name.is_name, name.name, name.place = True, None, None
            for number, line in enumerate(record):
                if line in taken or line is name or not _is_value(line.unit, headers):
                    continue
                owner = [name.words]
                if counts[name.words] > 1:  # "Price" may be a term of every card
                    owner += name.unit.get("headings", ())[-1:]
                    owner += [other.words for other in record[:number]]
                line.name, line.place = name, Place(tuple(owner), _column(line.unit, headers))
            taken.update(record)


def _is_value(unit: Unit, headers: set[str | None]) -> bool:
    text = unit["text"]
    if len(text) > MAX_VALUE or text in headers or unit.get("kind") == "heading":
        return False
    return bool(unit.get("cell")) or unit.get("tag") == "dd" or not text.endswith(_SENTENCE_ENDS)


def _rank_as_name(line: Line, counts: Counter[str]) -> tuple[bool, ...]:
    """Least for the line that best names its record. A badge or a rank may stand before that."""
    unit = line.unit
    is_badge = counts[line.words] > 1 and not unit.get("cell")
    return unit.get("kind") != "heading", unit.get("tag") != "dt", not _has_word(line), is_badge


def _has_word(line: Line) -> bool:
    return _LETTER.search(line.words) is not None


def _headers(lines: list[Line]) -> set[str | None]:
    """The headers of columns, also of those that are empty."""
    cells = [(line.unit, cell) for line in lines if (cell := line.unit.get("cell"))]
    found = {cell["header"] or (u["text"] if u.get("tag") == "th" else None) for u, cell in cells}
    return found - {None}


def _column(unit: Unit, headers: set[str | None]) -> str | int | None:
    """A column is known by its header if both versions have that, and else by its number."""
    cell = unit.get("cell")
    return cell and (cell["header"] if cell["header"] in headers else cell["column"])


def _records(lines: list[Line], counts: Counter[str]) -> Iterator[list[Line]]:
    """The rows, the terms with their definitions, and then the cards, the smallest first."""
    groups: dict[Hashable, list[Line]] = defaultdict(list)
    elements: dict[str, list[Line]] = defaultdict(list)
    term = None
    for line in lines:
        unit, path = line.unit, line.unit.get("xpath", "")
        term = line if unit.get("tag") == "dt" else term if "/dd[" in path else None
        if cell := unit.get("cell"):
            groups[cell["table"], cell["row"]].append(line)
        elif term:
            groups[term].append(line)
        for _ in range(_MAX_CARD_DEPTH):
            elements[path].append(line)
            path = path.rpartition("/")[0]
            if not path:
                break
    yield from (group for group in groups.values() if len(group) <= _MAX_RECORD)

    # A card is an element with siblings of its tag, and with a line that can name it.
    kinds = Counter(path.rpartition("[")[0] for path in elements)
    for path in sorted(elements, key=len, reverse=True):
        card, kind = elements[path], path.rpartition("[")[0]
        is_card = 1 < len(card) <= _MAX_RECORD and kinds[kind] > 1 and not kind.endswith(_NO_CARDS)
        if is_card and any(_can_name_card(line, counts) for line in card):
            yield card

    # Without such an element, a figure that follows a heading belongs to it.
    for first, second in pairwise(lines):
        if first.unit.get("kind") == "heading" and not _has_word(second):
            yield [first, second]


def _can_name_card(line: Line, counts: Counter[str]) -> bool:
    return line.unit.get("kind") == "heading" or (counts[line.words] == 1 and _has_word(line))
