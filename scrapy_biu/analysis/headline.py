"""Finding the headline: the line that the page shows and its declared titles agree on."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, groupby, pairwise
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
_RANK = {1: 0.7, 2: 0.2, None: -0.2}  # lesser headings get 0.1
_ABOVE_BYLINE = 0.55
_NAMED_TITLE = 0.25
_IN_ASIDE = -0.4
_LINKED = -0.1
_ENOUGH = 0.55  # the least that a headline scores

_UNRELATED = 0.3  # an `h1` that agrees less than this may be a slogan
_QUOTED = 0.8  # any other line must agree this much, or stand above a byline
_REWORDED = 0.7
_NUMBERED = re.compile(r"1\. ")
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
        return self.source is not None and has_hint(self.source.box, hints)


class _Candidate(NamedTuple):
    text: str
    words: list[str]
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
    titles = [*filter(None, map(site.cut_from, declared))]
    candidates = list(_candidates(lines[:_MAX_LINES], titles))
    mastheads = _mastheads(candidates, [title for title in titles if title in declared])
    wordings = _wordings(titles, ends_in_site=bool(mastheads))
    h1s = {each.first.heading for each in candidates if each.first.level == 1}
    best, best_score, best_agreement = None, _ENOUGH, 0.0
    for candidate in candidates:
        own = set(candidate.words)
        agrees = max([agreement(own, each) for each in wordings], default=0)
        # A headline that no title quotes needs a rank or a place that only a headline has.
        is_lone_h1 = candidate.first.level == 1 and len(h1s) < _MANY_H1S
        stands_out = is_lone_h1 or candidate.is_above_byline
        if not own or (titles and agrees < _QUOTED and not stands_out):
            continue
        score = agrees + _standing(candidate, has_title=bool(titles))
        is_masthead = "".join(candidate.words) in mastheads
        if score > best_score and not (is_masthead or _is_of_the_site(candidate, site)):
            best, best_score, best_agreement = candidate, score, agrees

    title = _unshown_headline(titles) if titles else next(iter(declared), None)
    if best is None:
        return Headline(title)
    if titles and not mastheads and best_agreement < _UNRELATED:
        has_peers = any(line.level == 1 for line in lines[best.lines.stop : _MAX_LINES])
        if _yields_to_title(best, titles[0], has_peers):
            return Headline(title, best.lines)
    text = _own_text(best.text, lines[best.lines.start : best.lines.stop], titles)
    return Headline(site.cut_from(text) or text, best.lines)


def _unshown_headline(titles: list[str]) -> str:
    """The main part of the first title. One that another merely extends is that part already."""
    if any(other.startswith(titles[0]) for other in titles if other != titles[0]):
        return titles[0]
    return main_part(titles[0])


def _wordings(titles: list[str], ends_in_site: bool) -> list[set[str]]:
    """The words of each title, and of those of its parts that may be the headline."""
    texts = {*titles, *map(main_part, titles)}
    firsts = (title_parts(title)[0] for title in titles)
    texts.update(first for first in firsts if ends_in_site or len(words(first)) > 1)
    texts.update(" ".join(title_parts(title)[:-1]) for title in titles if ends_in_site)
    return [set(words(text)) for text in texts]


def _mastheads(candidates: list[_Candidate], titles: list[str]) -> set[str]:
    """The site's names that nothing declares, but that the page shows above its headline.

    Such a name ends a title whose start is a heading further down. Or it is the whole title, and
    a plain line that stands above an unrelated `h1`, other than a numbered section's. The names
    are `squeezed`.
    """
    texts = ["".join(candidate.words) for candidate in candidates]
    mastheads = set()
    for title in titles:
        parts = title_parts(title)
        name = squeezed(parts[-1])
        if name not in texts or width(parts[-1]) > _WIDEST_MASTHEAD:
            continue
        shown, *below = candidates[texts.index(name) :]
        if len(parts) > 1:
            start = squeezed(parts[0])
            headings = [each for each in below if each.first.level]
            # The next heading may word it in another way: "Appendix A: Tea" for "A - Tea".
            rest = set(words(" ".join(parts[:-1])))
            is_next = any(agreement(set(each.words), rest) > _REWORDED for each in headings[:1])
            if is_next or any("".join(each.words) == start for each in headings):
                mastheads.add(name)
        elif shown.first.level is None and not shown.is_above_byline:
            h1 = next((each for each in below if each.first.level == 1), None)
            if h1 and set(h1.words).isdisjoint(words(title)) and not _NUMBERED.match(h1.text):
                mastheads.add(name)
    return mastheads


def _yields_to_title(heading: _Candidate, title: str, has_peers: bool) -> bool:
    """Whether a heading that the title does not quote is a slogan, or one section among peers."""
    source = heading.first.source
    is_in_article = source and any(box.tag == "article" for box in ancestry(source.box))
    # Manuals put their own name in brackets, after a subject that the heading may extend.
    subject, bracket, _ = title.partition(" (")
    has_subject = bool(bracket) and set(words(subject)) <= set(heading.words)
    is_in_title = has_subject or set(heading.words) <= set(words(title))
    is_telling = has_peers or len(main_part(title).split()) > 3
    return is_telling and not (is_in_article or is_in_title or heading.is_above_byline)


def _candidates(lines: list[PlainLine], titles: list[str]) -> Iterator[_Candidate]:
    """Headings with all their lines, lines that a title quotes, and titles above a byline."""
    starts = {part[:6].casefold() for title in titles for part in (title[:6], *title_parts(title))}
    bylines = {number for number, line in enumerate(lines) if _is_byline(line.text)}
    above_byline = _above_bylines(lines, bylines)
    end = 0
    for heading, group in groupby(lines, lambda line: line.heading):
        members = list(group)
        start, end = end, end + len(members)
        if heading and sum([len(line.text) for line in members]) <= _MAX_LENGTH:
            text = line_text("\n".join([line.text for line in members]))
            is_above = end - 1 in above_byline
            yield _Candidate(text, words(text), range(start, end), members[0], is_above)
            if len(members) == 1:
                continue
        for number, line in enumerate(members, start):
            is_above = number in above_byline
            if len(line.text) > _MAX_LENGTH or number in bylines:
                continue
            if line.text[:6].casefold() in starts or (is_above and _may_be_title(line, titles)):
                own = range(number, number + 1)
                yield _Candidate(line.text, words(line.text), own, line, is_above)


def _is_byline(text: str) -> bool:
    """Whether a line starts as a byline does, has a Chinese byline's field, or is a bare date."""
    if text[:4].isdigit() and (dates := find_dates(text[:60], None)) and dates[0].start == 0:
        is_marked: object = dates[0].end == len(text) or "T" in dates[0].iso
    else:
        is_marked = _BYLINE_START.match(text) or (
            not text.isascii() and _BYLINE_FIELD.search(text, 0, 60)
        )
    return bool(is_marked) and not is_prose(text)


def _above_bylines(lines: list[PlainLine], bylines: set[int]) -> set[int]:
    """The numbers of the lines that a byline follows, at once or after one line.

    Below an `h1` and its text, a byline belongs to a teaser. Right below an `h1`, it is the `h1`'s.
    """
    h1s = {number for number, line in enumerate(lines) if line.level == 1}
    after_h1 = range(min(h1s, default=len(lines)), len(lines))
    text_start = next((number for number in after_h1 if is_prose(lines[number].text)), len(lines))
    return {
        number
        for byline in bylines
        for number in (byline - 2, byline - 1)
        if (number <= text_start or number in h1s) and number + 1 not in h1s
    }


def _may_be_title(line: PlainLine, titles: list[str]) -> bool:
    """Whether a line that is no heading has a title's class, or could be a missing title."""
    if line.has_hint("title"):
        return True
    return not titles and not line.links and len(words(line.text)) > 3 and not is_prose(line.text)


def _standing(candidate: _Candidate, has_title: bool) -> float:
    """What a candidate's rank and place add to its score."""
    line = candidate.first
    score = _RANK.get(line.level, 0.1)
    if not has_title:
        score += 0.5
    if candidate.is_above_byline and not line.links:
        # Without a heading's tag, a class such as "title" has to make up for it.
        is_named = line.level is None and line.has_hint("title")
        score += _ABOVE_BYLINE + (_NAMED_TITLE if is_named else 0)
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


def _own_text(text: str, lines: list[PlainLine], titles: list[str]) -> str:
    """A headline's text without the other things in its element, such as a label or a button."""
    declared = {squeezed(each): each for title in titles for each in (title, main_part(title))}
    pieces = [piece for line in lines if line.source for piece in line.source.pieces[-_MAX_PIECES:]]
    buttons = piece_texts([piece for piece in pieces if piece.box.tag == "button"])
    parts = [part for part in piece_texts(pieces) if part not in buttons][:_MAX_PARTS]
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
