"""`diff`: the lines that were added, removed or edited between two versions of a page."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from rapidfuzz import fuzz, process
from typing_extensions import TypedDict

from scrapy_biu.changes.lines import MAX_VALUE, Line, Place, place_values, read_lines
from scrapy_biu.units.unit import Unit

Patterns = Iterable[str | re.Pattern[str]]

# These bounds keep the time in step with the page, whatever it holds.
_REACH = 20  # an edited line is looked for among so many new lines to either side
_MAX_COMPARED = 2000  # characters of a line that count for its similarity
_MAX_STARTS = 4  # tries to find where a line was broken anew
_MAX_REBROKEN = 200  # lines that are joined into one, or broken out of one

_MIN_TITLE_WORDS = 6  # a shorter line of a list may be a value, such as "In stock"
_MAX_TITLE = 2 * MAX_VALUE  # characters
_VERY_SIMILAR, _SIMILAR = 85, 50  # percent


class Change(TypedDict):
    """A line that differs. `old` is `None` if it was added, and `new` if it was removed."""

    type: Literal["added", "removed", "edited"]
    old: Unit | None
    new: Unit | None


class ItemChange(TypedDict):
    """What a history says of an item's page. docs/changes.rst describes each status."""

    status: str
    since: str | None
    lines: list[Change]


class PageChanges(NamedTuple):
    """A row of the change feed, and then what the report needs besides."""

    url: str
    status: str
    since: str | None
    lines: list[Change]
    names: Sequence[str | None] = ()  # for each line that is a value, its row, term or card
    title: str | None = None
    reason: str | None = None  # why it failed


def diff(old: Sequence[Unit], new: Sequence[Unit], *, ignore: Patterns = ()) -> list[Change]:
    """The changes that a reader would care about, in the page's order.

    Where units are labelled, only main lines count. Lines that moved, other markup, other line
    breaks, relative times and view counters are no change.

    Args:
        old: The units of the earlier version, fresh or from a stored feed.
        new: Those of the later one.
        ignore: Regular expressions for more text that does not count.

    >>> from scrapy_biu import parse
    >>> changes = diff(parse("<p>Tea<p>A tin is $9.").units, parse("<p>A tin is $7.<p>Tea").units)
    >>> [(change["type"], change["new"]["text"]) for change in changes]
    [('edited', 'A tin is $7.')]
    """
    return page_changes("", old, new, ignore).lines


def page_changes(
    url: str, old_units: Sequence[Unit] | None, new_units: Sequence[Unit] | None, ignore: Patterns
) -> PageChanges:
    """What became of a page. One that is new has no old units, and one that was removed no new."""
    patterns = [re.compile(one) for one in ([ignore] if isinstance(ignore, str) else ignore)]
    old, new = read_lines(old_units or (), patterns), read_lines(new_units or (), patterns)
    if _as_read(old) == _as_read(new):  # however the markup now groups them
        old = new = []
    elif old and new:
        _match(old, new)
    changes: list[Any] = []
    names = []
    for kind, before, after, line in _differences(old, new):
        labels = {unit.get("main") for unit in (before, after) if unit}
        if True in labels or False not in labels:
            changes.append({"type": kind, "old": before, "new": after})
            names.append(line.name.unit["text"] if line.name else None)
    status = "changed" if changes else "same"
    status = "new" if old_units is None else "removed" if new_units is None else status
    titles = (line.unit for line in new or old if line.unit.get("kind") in ("title", "heading"))
    return PageChanges(url, status, None, changes, names, next((u["text"] for u in titles), None))


def _as_read(lines: list[Line]) -> list[tuple[str, int | None]]:
    """The words and the column of each main line."""
    main = (line for line in lines if line.unit.get("main") is not False)
    return [(line.words, (cell := line.unit.get("cell")) and cell["column"]) for line in main]


def _differences(old: list[Line], new: list[Line]) -> Iterator[tuple[str, Any, Any, Line]]:
    """The type, the old and new unit and the line of each change, in the page's order."""
    found = [(slot, "removed", line) for line, slot in _with_slots(old) if not line.partner]
    found += [(line.position, "added", line) for line in new if not line.partner]
    found += [(line.position, "edited", line) for line in new if line.is_edited]
    for _, kind, line in sorted(found, key=itemgetter(0)):
        if kind == "removed":
            yield kind, line.unit, None, line
        else:
            yield kind, line.partner and line.partner.unit, line.unit, line


def _match(old: list[Line], new: list[Line]) -> None:
    """Give each line that stayed or was edited its partner, by the surest evidence first."""
    place_values(old, new)
    values = [[line for line in lines if line.place] for lines in (old, new)]
    _pair_equal(old, new, lambda line: (line.place, line.words))
    _pair_rebroken(old, new)
    _pair_values(*values)
    _pair_equal(old, new, lambda line: line.words)
    for similarity in (_VERY_SIMILAR, _SIMILAR):
        _pair_similar(old, new, similarity)
    _pair_replaced(old, new)
    # Only now is it known which rows and cards were renamed, and which came or went.
    for line in values[0]:
        if line.partner and not line.is_rebroken and _left_its_place(line, line.partner):
            line.partner.partner, line.partner.is_edited = None, False
            line.partner = None
        if line.place and line.name and (name := line.name.partner):
            line.place = Place((name.words,), line.place.column)
    _pair_values(*values)


def _free(lines: Iterable[Line]) -> list[Line]:
    return [line for line in lines if line.partner is None]


def _pair(before: Line, after: Line) -> None:
    before.partner, after.partner = after, before
    after.is_edited = before.words != after.words


def _pair_by(old: list[Line], new: list[Line], key: Callable[[Line], Hashable]) -> None:
    """Pair the free lines that have the same key, in their order."""
    waiting = defaultdict(list)
    for line in reversed(_free(new)):
        waiting[key(line)].append(line)
    for line in _free(old):
        if candidates := waiting.get(key(line)):
            _pair(line, candidates.pop())


def _pair_equal(old: list[Line], new: list[Line], key: Callable[[Line], Hashable]) -> None:
    """The same, but of several equal lines, those with the same label and neighbours go first."""
    around: dict[Line, tuple[str, str]] = {}
    for lines in (old, new):
        words = ["", *[line.words for line in lines], ""]
        around |= {line: (words[line.position], words[line.position + 2]) for line in _free(lines)}

    def in_context(line: Line, sides: slice) -> Hashable:
        return key(line), line.unit.get("main"), around[line][sides]

    for sides in (slice(0, 2), slice(0, 1), slice(1, 2), slice(0, 0)):  # both, either, neither
        _pair_by(old, new, partial(in_context, sides=sides))
    _pair_by(old, new, key)


def _pair_values(old: list[Line], new: list[Line]) -> None:
    """Pair the values of each place: the equal ones, then figures with figures, then the rest."""
    _pair_by(old, new, lambda line: (line.place, line.words))
    old, new = ([line for line in _free(side) if not _title_words(line)] for side in (old, new))
    _pair_by(old, new, lambda line: (line.place, any(map(str.isdigit, line.words))))
    _pair_by(old, new, lambda line: line.place)


def _pair_rebroken(old: list[Line], new: list[Line]) -> None:
    """Pair runs of free lines that have the same words, broken in other places."""
    for ours, theirs in ((old, new), (new, old)):
        # Sorted, the lines that start with another's words follow right after it.
        longer = sorted(_free(theirs), key=lambda line: line.words)
        texts, used = [line.words for line in longer], Counter[str]()
        for line in ours:
            if line.partner:
                continue
            start = bisect_right(texts, line.words) + used[line.words]
            for other in longer[start : start + _MAX_STARTS]:
                if runs := _equal_runs(ours, line.position, theirs, other.position):
                    used[line.words] += 1
                    for run, partner in zip(runs, (other, line), strict=True):
                        for member in run:
                            member.partner, member.is_rebroken = partner, True
                    break


def _equal_runs(
    ours: list[Line], start: int, theirs: list[Line], their_start: int
) -> tuple[list[Line], list[Line]] | None:
    """The shortest runs of free lines from these positions that have the same words, if any."""
    runs: tuple[list[Line], list[Line]] = ([], [])
    side, ahead = 0, ""  # the side that is behind, and the words by which it is
    for _ in range(_MAX_REBROKEN):
        lines, position = ((ours, start), (theirs, their_start))[side]
        position += len(runs[side])
        if position == len(lines) or lines[position].partner:
            break
        runs[side].append(lines[position])
        words = lines[position].words
        if words == ahead:
            return runs
        if ahead.startswith(words):
            ahead = ahead[len(words) :]
        elif words.startswith(ahead):
            side, ahead = 1 - side, words[len(ahead) :]
        else:
            break
    return None


def _with_slots(old: list[Line]) -> Iterator[tuple[Line, int]]:
    """Each old line, with its place in the new version: after the last line that is paired."""
    slot = 0
    for line in old:
        yield line, slot
        if line.partner:
            slot = line.partner.position + 1


def _pair_similar(old: list[Line], new: list[Line], similarity: int) -> None:
    """Pair each free old line with the most similar free line near its place, as an edit."""
    free = _free(new)
    positions = [line.position for line in free]
    tokens: list[list[str] | None] = [line.words[:_MAX_COMPARED].split() for line in free]
    for line, slot in _with_slots(old):
        if line.partner is None:
            middle = bisect_left(positions, slot)
            # Of equally similar lines the first wins, so those ahead come first.
            near = [*range(middle, len(free))[:_REACH], *range(middle)[: -_REACH - 1 : -1]]
            best = process.extractOne(
                line.words[:_MAX_COMPARED].split(),
                [tokens[number] for number in near],
                scorer=fuzz.ratio,
                score_cutoff=similarity,
            )
            if best and not _are_other_titles(line, free[near[best[2]]]):
                tokens[near[best[2]]] = None
                _pair(line, free[near[best[2]]])


def _pair_replaced(old: list[Line], new: list[Line]) -> None:
    """Pair short lines that stand in each other's place, however unlike: "Open" and "Closed"."""
    for line, slot in _with_slots(old):
        if line.partner is None and slot < len(new) and new[slot].partner is None:
            pair = (line.unit, new[slot].unit)
            following = [*old[line.position + 1 : line.position + 2], *new[slot + 1 : slot + 2]]
            is_short = all(len(unit["text"]) <= MAX_VALUE for unit in pair)
            is_alike = is_short and pair[0].get("kind") == pair[1].get("kind")
            if is_alike and not _free(following) and not _are_other_titles(line, new[slot]):
                _pair(line, new[slot])


def _title_words(line: Line) -> list[str]:
    """The words of a title in a list, less its figures and signs, or none for another line."""
    unit = line.unit
    if len(unit["text"]) > _MAX_TITLE or not (unit.get("kind") == "list_item" or unit.get("links")):
        return []
    words = [word for word in line.words.split() if word.isalpha()]
    return words if len(words) >= _MIN_TITLE_WORDS else []


def _are_other_titles(before: Line, after: Line) -> bool:
    """Whether two titles share too little for an edit. Notices share dates and set phrases."""
    ours, theirs = _title_words(before), _title_words(after)
    if not (ours and theirs):
        return False
    old, new = ({link["url"] for link in line.unit.get("links", ())} for line in (before, after))
    lead_apart = old and new and old.isdisjoint(new)
    return fuzz.ratio(ours, theirs) < (_VERY_SIMILAR if lead_apart else _SIMILAR)


def _left_its_place(before: Line, after: Line) -> bool:
    """Whether two values that were paired are in other rows, columns or cards."""
    if not (before.name and after.name and before.place and after.place):
        return False
    if before.name.partner is after.name or before.name.words == after.name.words:
        columns = {before.place.column, after.place.column}
        return len(columns) > 1 and all(isinstance(column, str) for column in columns)
    # A name that is no longer one shows that the markup changed, and not the values.
    return all(not name.partner or name.partner.is_name for name in (before.name, after.name))
