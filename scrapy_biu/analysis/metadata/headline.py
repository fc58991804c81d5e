"""Finding the headline: the line that the page shows and its declared titles agree on.

`formats/headings.py` finds a headline for Markdown and chunks. It has only the units, as a feed
gets them, and so neither the structured data nor the classes that this module goes by.
"""

import re
from collections.abc import Iterator
from itertools import combinations, groupby, pairwise
from typing import NamedTuple

from scrapy_biu.analysis.metadata.hints import hints
from scrapy_biu.analysis.metadata.site import Site
from scrapy_biu.analysis.metadata.titles import (
    declared_headline,
    main_part,
    title_parts,
    without_site,
)
from scrapy_biu.analysis.metadata.wording import agreement, is_prose, squeezed, width, words
from scrapy_biu.markup.text import line_text
from scrapy_biu.model import Line, Reading, ancestry
from scrapy_biu.reading.lines import piece_texts

_MAX_LINES = 2000  # the headline is looked for among the first lines
_MAX_LENGTH = 300
_MAX_PIECES = 100
_MAX_FIELDS = 8
_WIDEST_MASTHEAD = 50
_MANY_H1S = 4  # a page with so many uses them for its sections

# A candidate scores up to 1 for its agreement with a title, and these on top.
_RANK = {"h1": 0.7, "h2": 0.2, None: -0.2}  # lesser headings get 0.1
_ABOVE_BYLINE = 0.55
_NAMED_TITLE = 0.25
_IN_ASIDE = -0.4
_LINKED = -0.1
_ENOUGH = 0.55  # the least that a headline scores

_UNRELATED = 0.3  # an `h1` that agrees less than this may be a slogan
_QUOTED = 0.8  # any other line must agree this much, or stand above a byline
_BYLINE = re.compile(
    r"^(?:By [A-Z]|Posted|Published)|(?:发布时间|发布日期|发表于|作者|[来來]源|时间|日期) ?[:：]"
    r"|^\d{4}[-/年]\d\d?[-/月]\d\d?日?(?: ?\d\d:\d\d|$)"
)
_LOGO_HINT = re.compile(r"logo\b|site-title|site-name")
_TITLE_HINT = re.compile(r"tit|headline|biaoti")


class Headline(NamedTuple):
    text: str
    lines: list[Line]  # none, if the page declares its title but does not show it


class _Candidate(NamedTuple):
    text: str
    lines: list[Line]
    is_above_byline: bool

    @property
    def rank(self) -> str | None:
        """From "h1" to "h6", or `None` for a line that is no heading."""
        heading = self.lines[0].place.heading
        return heading.verdict.role if heading else None


def find_headline(reading: Reading, declared: list[str], site: Site) -> Headline | None:
    """The best of the lines, else the first of the `declared` titles."""
    titles = [title for title in (without_site(title, site) for title in declared) if title]
    candidates = list(_candidates(reading.lines[:_MAX_LINES], titles))
    mastheads = _mastheads(candidates, [title for title in titles if title in declared])
    wordings = _wordings(titles, ends_in_site=bool(mastheads))
    h1s = {each.lines[0].place.heading for each in candidates if each.rank == "h1"}
    best, best_score, best_agreement = None, _ENOUGH, 0.0
    for candidate in candidates:
        own = set(words(candidate.text))
        agrees = max((agreement(own, each) for each in wordings), default=0)
        # A headline that no title quotes needs a rank or a place that only a headline has.
        stands_out = candidate.is_above_byline or (candidate.rank == "h1" and len(h1s) < _MANY_H1S)
        if not own or (titles and agrees < _QUOTED and not stands_out):
            continue
        score = agrees + _standing(candidate, has_title=bool(titles))
        is_masthead = squeezed(candidate.text) in mastheads
        if score > best_score and not (is_masthead or _is_logo(candidate, site)):
            best, best_score, best_agreement = candidate, score, agrees

    title = declared_headline(titles) if titles else next(iter(declared), "")
    if best is None:
        return Headline(title, []) if title else None
    if titles and not mastheads and best_agreement < _UNRELATED and _may_be_slogan(best, titles):
        return Headline(title, best.lines)
    text = _own_text(best, titles)
    return Headline(without_site(text, site) or text, best.lines)


def _wordings(titles: list[str], ends_in_site: bool) -> list[set[str]]:
    """The words of each title, and of those of its parts that may be the headline."""
    texts = {*titles, *map(main_part, titles)}
    firsts = (title_parts(title)[0] for title in titles)
    texts.update(first for first in firsts if ends_in_site or len(words(first)) > 1)
    return [set(words(text)) for text in texts]


def _mastheads(candidates: list[_Candidate], titles: list[str]) -> set[str]:
    """The site's names that nothing declares, but that the page shows above its headline.

    Such a name ends a title whose start is a heading further down. Or it is the whole title, and
    a plain line that stands above an unrelated `h1`. The names are `squeezed`.
    """
    first_seen: dict[str, int] = {}
    for number, candidate in enumerate(candidates):
        first_seen.setdefault(squeezed(candidate.text), number)
    mastheads = set()
    for title in titles:
        parts = title_parts(title)
        position = first_seen.get(squeezed(parts[-1]))
        if position is None or width(parts[-1]) > _WIDEST_MASTHEAD:
            continue
        shown, below = candidates[position], candidates[position + 1 :]
        if len(parts) > 1:
            start = squeezed(parts[0])
            if any(each.rank and squeezed(each.text) == start for each in below):
                mastheads.add(squeezed(shown.text))
        elif shown.rank is None and not shown.is_above_byline:
            h1 = next((each for each in below if each.rank == "h1"), None)
            if h1 and set(words(h1.text)).isdisjoint(words(title)):
                mastheads.add(squeezed(shown.text))
    return mastheads


def _may_be_slogan(heading: _Candidate, titles: list[str]) -> bool:
    """Whether a title of several words says more than a heading that heads no article."""
    is_in_article = any(box.tag == "article" for box in ancestry(heading.lines[0].box))
    is_in_title = set(words(heading.text)) <= set(words(titles[0]))
    is_telling = len(main_part(titles[0]).split()) > 3
    return is_telling and not (is_in_article or is_in_title or heading.is_above_byline)


def _candidates(lines: list[Line], titles: list[str]) -> Iterator[_Candidate]:
    """Headings with all their lines, lines that a title quotes, and titles above a byline."""
    starts = {part[:6].casefold() for title in titles for part in (title[:6], *title_parts(title))}
    is_byline = [
        bool(_BYLINE.search(line.text, 0, 60)) and not is_prose(line.text) for line in lines
    ]

    is_h1 = [bool(line.place.heading) and line.place.level == 1 for line in lines]
    first_h1 = is_h1.index(True) if any(is_h1) else len(lines)
    after_h1 = range(first_h1, len(lines))
    text_start = next((number for number in after_h1 if is_prose(lines[number].text)), len(lines))

    def is_above_byline(number: int) -> bool:
        """Below an `h1` and its text, a byline is a teaser's. Right above one, the `h1`'s."""
        if (number > text_start and not is_h1[number]) or any(is_h1[number + 1 : number + 2]):
            return False
        return any(is_byline[number + 1 : number + 3])

    end = 0
    for heading, group in groupby(lines, lambda line: line.place.heading):
        members = list(group)
        start, end = end, end + len(members)
        if heading and sum(len(line.text) for line in members) <= _MAX_LENGTH:
            text = line_text("\n".join(line.text for line in members))
            yield _Candidate(text, members, is_above_byline(end - 1))
            if len(members) == 1:
                continue
        for number, line in enumerate(members, start):
            if len(line.text) <= _MAX_LENGTH and not is_byline[number]:
                is_quoted = line.text[:6].casefold() in starts
                if is_quoted or (is_above_byline(number) and _may_be_title(line, titles)):
                    yield _Candidate(line.text, [line], is_above_byline(number))


def _may_be_title(line: Line, titles: list[str]) -> bool:
    """A line that is no heading needs a class that says so, unless there is no title to go by."""
    if _TITLE_HINT.search(hints(line.box)):
        return True
    return not titles and not line.links and len(words(line.text)) > 3 and not is_prose(line.text)


def _standing(candidate: _Candidate, has_title: bool) -> float:
    """What a candidate's rank and place add to its score."""
    line = candidate.lines[0]
    score = _RANK.get(candidate.rank, 0.1)
    if not has_title:
        score += 0.5
    if candidate.is_above_byline and not line.links:
        # Without a heading's tag, a class such as "title" has to make up for it.
        is_named = candidate.rank is None and _TITLE_HINT.search(hints(line.box))
        score += _ABOVE_BYLINE + (_NAMED_TITLE if is_named else 0)
    if line.place.asides:
        score += _IN_ASIDE
    if line.links:
        score += _LINKED
    return score


def _is_logo(candidate: _Candidate, site: Site) -> bool:
    line = candidate.lines[0]
    if site.is_named(candidate.text) or site.is_home_link(line):
        return True
    return bool(_LOGO_HINT.search(hints(line.box)))


def _own_text(headline: _Candidate, titles: list[str]) -> str:
    """A headline's text without the other things in its element, such as a label or a button."""
    declared = {squeezed(text): text for title in titles for text in (title, main_part(title))}
    text = headline.text
    pieces = [piece for line in headline.lines for piece in line.pieces[-_MAX_PIECES:]]
    buttons = piece_texts([piece for piece in pieces if piece.box.tag == "button"])
    parts = [part for part in piece_texts(pieces) if part not in buttons][:_MAX_FIELDS]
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
