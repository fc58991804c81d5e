"""Finding the headline: the line that the page shows and its declared titles agree on."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, dropwhile, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from scrapy_biu.analysis.dates import find_dates
from scrapy_biu.analysis.phrases import agreement, is_prose, squeezed, width, words
from scrapy_biu.analysis.site import Site, main_part, title_parts
from scrapy_biu.markup.class_names import has_hint
from scrapy_biu.markup.text import line_text
from scrapy_biu.model import Line, LinkSpan, ancestry
from scrapy_biu.reading.lines import piece_texts

_MAX_LINES = 2000  # the headline is looked for among the first lines
_MAX_LENGTH = 300
_MAX_PIECES = 100
_MAX_PARTS = 8
_WIDEST_MASTHEAD = 50
_MANY_H1S = 4  # a page with so many uses them for its sections

# A candidate scores up to 1 for its agreement with a title, and these on top.
_RANK = {1: 0.7, 2: 0.2, None: -0.2}  # by the level of its heading
_LESSER_RANK = 0.1  # of a lower heading, or a line whose class says "title"
_UNTITLED = 0.5  # the page declares no title but the site's name
_ABOVE_BYLINE = 0.55
_IN_ASIDE = -0.4
_LINKED = -0.1
_ENOUGH = 0.55  # the least that a headline scores

_UNRELATED = 0.3  # an `h1` that agrees less than this may be a slogan
_QUOTED = 0.8  # any other line must agree this much, or stand above a byline
_TRAIL = re.compile(
    r"(?:[您你]的?)?(?:当前|目前|现在的?|所在的?)?位置 ?[:：]|you are here\b"
    r"|(?:(?:网站)?[首主][页頁]|ホーム|홈) ?[-–>»›/→]"
    r"|(?:home|startseite|accueil|in[ií]cio|главная) ?[>»›→]",
    re.I,
)
_BYLINE_START = re.compile(r"By [A-Z]|Posted|Published")
_BYLINE_FIELD = re.compile(r"(?:发表于|作者|[来來]源|时间|日期) ?[:：]")


class Headline(NamedTuple):
    """The title of a page's own content, without the site's name."""

    text: str | None
    # The lines that head the content: none, if the page does not show its title. They may hold
    # more than the text, such as a button, or another text, such as a slogan.
    lines: range = range(0)

    @property
    def start(self) -> int:
        """The number of the line at which the page's own content starts, as far as is known."""
        return self.lines.start


class PlainLine(Struct, gc=False):
    """What the search needs to know of a line. A stored unit can tell all but its `source`."""

    text: str
    links: Sequence[LinkSpan]
    heading: Hashable  # equal for the lines of one heading, and `None` for other lines
    level: int | None  # of that heading
    is_aside: bool
    source: Line | None = None

    def has_hint(self, hints: str) -> bool:
        """Whether its element's names give one of these hints. A stored unit has no names."""
        return self.source is not None and has_hint(self.source.box, hints)


class _Candidate(NamedTuple):
    text: str
    words: set[str]
    lines: range
    first: PlainLine
    is_above_byline: bool


def plain_lines(lines: list[Line]) -> list[PlainLine]:
    """The lines of a page, for `find_headline`."""
    return [
        PlainLine(
            line.text,
            line.links,
            heading := line.place.heading,
            int(heading.verdict.tag[1]) if heading else None,
            bool(line.place.asides),
            line,
        )
        for line in lines[:_MAX_LINES]
    ]


def find_headline(lines: list[PlainLine], declared: list[str], site: Site) -> Headline:
    """The best of the lines, else the first of the `declared` titles."""
    lines = lines[:_MAX_LINES]
    titles = [*filter(None, map(site.cut_from, declared))]
    candidates = list(_candidates(lines, titles))
    titles = [each for each in titles if not (each in declared and _is_masthead(each, candidates))]
    titles = [_without_masthead(each, candidates) if each in declared else each for each in titles]
    wordings = _wordings(titles)
    h1s = {each.first.heading for each in candidates if each.first.level == 1}
    best, best_score, best_agreement = None, _ENOUGH, 0.0
    for candidate in candidates:
        agrees = max([agreement(candidate.words, each) for each in wordings], default=0)
        # A headline that no title quotes needs a rank or a place that only a headline has.
        is_lone_h1 = candidate.first.level == 1 and len(h1s) < _MANY_H1S
        stands_out = is_lone_h1 or candidate.is_above_byline
        if candidate.words and (agrees >= _QUOTED or stands_out or not titles):
            score = (agrees if titles else _UNTITLED) + _standing(candidate)
            if score > best_score and not _is_of_the_site(candidate, site):
                best, best_score, best_agreement = candidate, score, agrees

    title = _unshown_headline(titles) if titles else next(iter(declared), None)
    if best is None:
        return Headline(title)
    if titles and best_agreement < _UNRELATED and _yields_to_title(best, titles[0], lines):
        return Headline(title, best.lines)
    text = _own_text(best.text, lines[best.lines.start : best.lines.stop], titles)
    return Headline(site.cut_from(text) or text, best.lines)


def _unshown_headline(titles: list[str]) -> str:
    """The main part of the first title. One that another merely extends is that part already."""
    if any(other.startswith(titles[0]) for other in titles if other != titles[0]):
        return titles[0]
    return main_part(titles[0])


def _candidates(lines: list[PlainLine], titles: list[str]) -> Iterator[_Candidate]:
    """Headings with all their lines, lines that a title quotes, and titles above a byline."""
    starts = {part[:6].casefold() for title in titles for part in (title[:6], *title_parts(title))}
    above_byline = _above_bylines(lines)
    end = 0
    for heading, group in groupby(lines, attrgetter("heading")):
        members = list(group)
        start, end = end, end + len(members)
        if heading and sum([len(line.text) for line in members]) <= _MAX_LENGTH:
            text = line_text("\n".join([line.text for line in members]))
            is_above = end - 1 in above_byline
            yield _Candidate(text, set(words(text)), range(start, end), members[0], is_above)
            if len(members) == 1:
                continue
        for number, line in enumerate(members, start):
            text, is_above = line.text, number in above_byline
            is_title = text[:6].casefold() in starts or (is_above and _may_be_title(line, titles))
            if is_title and len(text) <= _MAX_LENGTH:
                yield _Candidate(text, set(words(text)), range(number, number + 1), line, is_above)


def _above_bylines(lines: list[PlainLine]) -> set[int]:
    """The numbers of the lines that a byline follows, at once or after one line that is no `h1`.

    The search ends at the text below the first `h1`. Further down, a byline belongs to a teaser.
    """
    from_h1 = dropwhile(lambda number: lines[number].level != 1, range(len(lines)))
    text_start = next((number for number in from_h1 if is_prose(lines[number].text)), len(lines))
    bylines = [n for n, line in enumerate(lines[: text_start + 3]) if _is_byline(line.text)]
    above = {n - 1 for n in bylines} | {n - 2 for n in bylines if lines[n - 1].level != 1}
    return {number for number in above if number <= text_start}


def _is_byline(text: str) -> bool:
    """Whether a line starts with a date or as a byline does, or has a Chinese byline's field."""
    if text[:4].isdigit() and find_dates(text[:20], None):
        return len(text) <= 20
    has_field = not text.isascii() and _BYLINE_FIELD.search(text, 0, 60)
    return bool(has_field or _BYLINE_START.match(text))


def _may_be_title(line: PlainLine, titles: list[str]) -> bool:
    """Whether a line that is no heading has a title's class, or could be a missing title."""
    return line.has_hint("title") or not (titles or line.links or len(words(line.text)) <= 3)


def _without_masthead(title: str, candidates: list[_Candidate]) -> str:
    """A title without its last part, if the page shows that above a heading with the rest.

    Such a part is the name of a site or a manual, though nothing declares it.
    """
    *rest, last = title_parts(title)
    if not rest or width(last) > _WIDEST_MASTHEAD:
        return title
    name, own = set(words(last)), set(words(" ".join(rest)))
    below = dropwhile(lambda each: each.words != name, candidates)
    is_masthead = any(each.first.level and agreement(each.words, own) >= _QUOTED for each in below)
    return " - ".join(rest) if is_masthead else title


def _is_masthead(title: str, candidates: list[_Candidate]) -> bool:
    """Whether a title is a plain line above an unrelated `h1`, other than a numbered section's."""
    own = set(words(title))
    shown = [*dropwhile(lambda each: each.words != own, candidates)]
    h1 = next((each for each in shown if each.first.level == 1), None)
    if not h1 or shown[0].first.level or shown[0].is_above_byline:
        return False
    is_unrelated = own.isdisjoint(h1.words) and not h1.text.startswith("1. ")
    return is_unrelated and width(title) <= _WIDEST_MASTHEAD


def _wordings(titles: list[str]) -> list[set[str]]:
    """The words of each title, and of those of its parts that may be the headline."""
    firsts = (set(words(title_parts(title)[0])) for title in titles)
    wholes = (set(words(text)) for text in {*titles, *map(main_part, titles)})
    return [*wholes, *(first for first in firsts if len(first) > 1)]


def _standing(candidate: _Candidate) -> float:
    """What a candidate's rank and place add to its score."""
    line = candidate.first
    score = _RANK.get(line.level, _LESSER_RANK)
    if candidate.is_above_byline and not line.links:
        score = _ABOVE_BYLINE + (max(score, _LESSER_RANK) if line.has_hint("title") else score)
    if line.is_aside:
        score += _IN_ASIDE
    if line.links:
        score += _LINKED
    return score


def _is_of_the_site(candidate: _Candidate, site: Site) -> bool:
    """Whether a line is the site's name, its logo or a breadcrumb trail."""
    text, line = candidate.text, candidate.first
    is_logo = site.is_named(text) or site.is_home_link(line) or line.has_hint("logo")
    return is_logo or _TRAIL.match(text) is not None


def _yields_to_title(heading: _Candidate, title: str, lines: list[PlainLine]) -> bool:
    """Whether a heading that the title does not quote is a slogan, or one section among peers."""
    source = heading.first.source
    is_in_article = source and any(box.tag == "article" for box in ancestry(source.box))
    # Manuals put their own name in brackets, after a subject that the heading may extend.
    subject, bracket, _ = title.partition(" (")
    has_subject = bool(bracket) and set(words(subject)) <= heading.words
    is_in_title = has_subject or heading.words <= set(words(title))
    has_peers = any(line.level == 1 for line in lines[heading.lines.stop :])
    is_telling = has_peers or len(main_part(title).split()) > 3
    return is_telling and not (is_in_article or is_in_title or heading.is_above_byline)


def _own_text(text: str, lines: list[PlainLine], titles: list[str]) -> str:
    """A headline's text without the other things in its element, such as a label or a button."""
    declared = {squeezed(each): each for title in titles for each in (title, main_part(title))}
    pieces = [piece for line in lines if line.source for piece in line.source.pieces[-_MAX_PIECES:]]
    buttons = piece_texts([piece for piece in pieces if piece.box.tag == "button"])
    parts = piece_texts(pieces)[:_MAX_PARTS]
    if squeezed(text) not in declared:
        # A title that quotes some of its elements tells which of them are the headline.
        runs = (squeezed("".join(parts[i:j])) for i, j in combinations(range(len(parts) + 1), 2))
        longest = max((run for run in runs if run in declared), key=len, default="")
        if 2 * len(longest) > len(squeezed(text)):
            return declared[longest]
    for button in buttons[-1:]:
        text = text.removesuffix(button).rstrip() or text
    # Phrases in two elements that touch are set on two lines by a style sheet.
    for one, other in pairwise(parts):
        if " " in one and " " in other and one[-1].islower() and other[0].isupper():
            text = text.replace(one + other, f"{one} {other}")
    return text
