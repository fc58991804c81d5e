"""What the network is told about each line. After any change here, retrain it.

The attributes of `Layout` explain the words used here, such as prose, passage and region.
"""

import numpy as np

from scrapy_biu.analysis.label.arrays import (
    Array,
    following,
    group_total,
    previous,
    ratio,
    running_total,
)
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.wording import TELLTALES, Vocabulary
from scrapy_biu.markup.class_names import BOILERPLATE, LEARNT_HINTS, hint_mask

Features = dict[str, Array]

_CONTENT = hint_mask("<main> <article> body content text main article post document description")
# The hints that tell one type of page from another.
_TYPE_HINTS = ("forum", "product", "post", "user", "price", "comment", "document")
# A hint gains a step of strength for each of these shares of the page that its box is within.
_HINT_STEPS = np.array([0.15, 0.5, 1])
_NEARBY = 6  # lines


def line_features(layout: Layout) -> Features:
    """The features that need no vocabulary, by name. Each has a value for each line."""
    return {
        **_text(layout),
        **_telltales(layout),
        **_neighbours(layout),
        **_surroundings(layout),
        **_landmarks(layout),
        **_likeness(layout),
        **_records(layout),
        **_hints(layout),
        **{name: np.full(len(layout.size), value) for name, value in _page(layout).items()},
    }


def _page(layout: Layout) -> dict[str, float]:
    """Signs of the type of page: comments belong to a forum's content, not to an article's."""
    page, boxes, size = layout.page, layout.boxes, layout.size
    declared_type = " ".join(page.declarations.first_metas("og:type")).lower()
    page_hints = boxes.page_hints | int(layout.hints[layout.headline])
    prose = layout.box_prose[0]
    return {
        "page says forum": page_hints & hint_mask("forum") > 0,
        "page says product": page_hints & hint_mask("product") > 0,
        "page says article": declared_type == "article",
        "page says shop": "product" in declared_type,
        "page is dated": "article:published_time" in page.declarations.metas,
        "page has a headline": bool(layout.headline_lines),
        "page prose": prose,
        "page prose density": prose / layout.box_size[0],
        "page prices": np.count_nonzero(layout.characters.count["currency"]) / len(size),
        "page dates": np.count_nonzero(layout.is_dated) / len(size),
        **{f"boxes of {name}": boxes.have(name).sum() / len(boxes.hints) for name in _TYPE_HINTS},
    }


def vocabulary_features(layout: Layout, vocabulary: Vocabulary) -> Features:
    """What the training pages say of a line's wording, and of the names of the boxes around it."""
    boxes = layout.boxes
    text = 10 * layout.wording.mean(vocabulary.text)
    of_boxes = boxes.total(text * layout.size) / layout.box_size
    totals = np.bincount(boxes.of_element, boxes.names.total(vocabulary.names)[boxes.markup])
    runs = np.bincount(boxes.of_element, boxes.names.runs[boxes.markup])
    names = 10 * totals / (runs + 5) * (1 - layout.box_share)
    return {
        "wording": text,
        "heading wording": text[layout.heading],
        "parent wording": of_boxes[layout.parent],
        "passage wording": of_boxes[layout.passage],
        "owner names": names[boxes.of_line],
        "parent names": names[layout.parent],
        "all names": boxes.along_path(np.add, names)[boxes.of_line],
        "worst names": boxes.along_path(np.minimum, names)[boxes.of_line],
    }


def _text(layout: Layout) -> Features:
    """The line itself: its size, kind and punctuation, and whether the page repeats it."""
    characters, count = layout.characters, layout.characters.count
    shares = ("capital", "digit", "comma", "separator")
    marks = ("stop", "colon", "currency", "quote", "bracket", "copyright")
    endings = ("stop", "question", "colon", "digit", "ellipsis", "wide")
    return {
        "size": layout.size,
        "size beside the largest": layout.size / layout.size.max(),
        "plain size": layout.plain,
        "linked": layout.linked,
        "level": layout.level,
        "is h1": layout.is_h1,
        "is p": np.array([tag == "p" for tag in layout.tags]),
        "is dt": np.array([tag == "dt" for tag in layout.tags]),
        "is dated": layout.is_dated,
        "links to a file": layout.links_to_file,
        "links to a script": layout.links_to_script,
        "is headline": layout.position == layout.headline,
        "in the title": layout.in_title,
        "in the description": layout.in_description,
        "copies": layout.copies,
        "is a copy": layout.text_number != layout.position,
        **layout.kind,
        **{f"{name} share": count[name] / layout.size for name in shares},
        **{f"{name} count": count[name] for name in marks},
        **{f"ends in {name}": characters.ends_in(name) for name in endings},
    }


def _telltales(layout: Layout) -> Features:
    """Words such as "privacy" and "subscribe", in the line and in the heading above it."""
    features = {}
    for name, share in zip(TELLTALES, layout.wording.telltales(), strict=True):
        features[f"{name} words"] = share
        features[f"{name} words in heading"] = share[layout.heading]
    return features


def _neighbours(layout: Layout) -> Features:
    """Where the line stands in reading order, and what comes before and after it."""
    position, headline = layout.position, layout.headline
    prose = running_total(layout.prose)
    features = {
        "place by lines": position / len(position),
        "place by prose": ratio(prose[:-1], prose[-1]),
        "lines from headline": position - headline,
        "prose from headline": prose[:-1] - prose[headline],
        "lines since heading": position - layout.section,
        "prose before": prose[:-1] - prose.take(position - _NEARBY, mode="clip"),
        "prose after": prose.take(position + _NEARBY + 1, mode="clip") - prose[1:],
        "after a colon": previous(layout.characters.ends_in("colon")),
    }
    of_lines = {"size": layout.size, "linked": layout.linked, "heading": layout.kind["heading"]}
    for name, values in of_lines.items():
        features[f"previous {name}"] = previous(values)
        features[f"next {name}"] = following(values)
    return features


def _surroundings(layout: Layout) -> Features:
    """How much text, prose and links the boxes around the line hold."""
    boxes, size, prose = layout.boxes, layout.box_size, layout.box_prose
    of_boxes = {
        "size": size,
        "lines": boxes.lines,
        "prose share": ratio(prose, prose[0]),
        "prose density": prose / size,
        "unlinked": boxes.total(layout.plain) / size,
    }
    features = {"owner size": size[boxes.of_line], "owner lines": boxes.lines[boxes.of_line]}
    around = {"parent": layout.parent, "passage": layout.passage, "region": layout.region}
    for name, box in around.items():
        for measure, values in of_boxes.items():
            features[f"{name} {measure}"] = values[box]
    for name in ("parent", "region"):
        features[f"lines before in {name}"] = layout.position - boxes.start[around[name]]
        features[f"lines after in {name}"] = boxes.end[around[name]] - layout.position
    return features


def _landmarks(layout: Layout) -> Features:
    """How near the line is to three landmarks, in lines and in the tree.

    These are the headline, the box that itself holds the most prose (the densest), and the line
    that the page's description quotes (the lead).
    """
    boxes = layout.boxes
    # Prose counts for the box that it stands in, and half for the next one.
    held: Array = np.bincount(layout.parent, layout.prose, len(boxes.parent))
    held = held + np.bincount(boxes.parent, held, len(held)) / 2
    densest = held.argmax()
    held = ratio(held, held[densest])
    start, end = boxes.start[densest], boxes.end[densest]
    features = {
        "lines before densest": np.maximum(start - layout.position, 0),
        "lines after densest": np.maximum(layout.position + 1 - end, 0),
        "most held prose": boxes.along_path(np.maximum, held)[boxes.of_line],
        "parent held prose": held[layout.parent],
    }
    depth = boxes.along_path(np.add, np.minimum(np.arange(len(held)), 1))
    quoted = layout.in_description**2 * np.minimum(layout.plain / 80, 1) * (1 - layout.in_title)
    lead = int(quoted.argmax())
    has_lead = quoted[lead] > 0.25
    features["styled as the lead"] = (layout.style == layout.style[lead]) * quoted[lead]
    landmarks = {
        "headline": layout.box_has_headline,
        "densest": boxes.holding(start, end),
        "lead": boxes.holding(lead, lead + 1) if has_lead else depth == 0,
    }
    # For each landmark, the smallest box that holds both it and the line.
    shared_boxes = boxes.nearest(np.array([*landmarks.values()]))
    for (name, holds), shared in zip(landmarks.items(), shared_boxes, strict=True):
        features[f"prose share with {name}"] = ratio(layout.box_prose[shared], layout.box_prose[0])
        features[f"levels up to {name}"] = depth[boxes.of_line] - depth[shared]
        features[f"levels down to {name}"] = (np.count_nonzero(holds) - 1) - depth[shared]
    return features


def _likeness(layout: Layout) -> Features:
    """What the lines with the same markup, and those under the same heading, are like."""
    features: Features = {}
    for name, groups in (("style", layout.style), ("section", layout.section)):
        lines, size = np.bincount(groups)[groups], group_total(groups, layout.size)
        prose = group_total(groups, layout.prose)
        features |= {
            f"{name} lines": lines,
            f"{name} mean size": size / lines,
            f"{name} prose": ratio(prose, prose.max()),
            f"{name} unlinked": group_total(groups, layout.plain) / size,
            f"{name} sentences": group_total(groups, layout.characters.ends_in("stop")) / lines,
        }
    heading = layout.heading
    return features | {
        "heading level": layout.level[heading],
        "heading linked": layout.linked[heading],
        "heading size": layout.size[heading],
    }


def _records(layout: Layout) -> Features:
    """Whether the line is in one of a series of cards or posts, and what those are like.

    Its twin is the nearest box around it that has a look-alike sibling. Its record is the box
    around it that belongs to the largest series of three or more.
    """
    boxes, size = layout.boxes, layout.box_size
    count, series = np.bincount(boxes.kin)[boxes.kin], group_total(boxes.kin, size)
    twin = boxes.nearest((count > 1) & (boxes.lines > 1))
    twins_share = series[twin] / size[0]
    series *= (count > 2) & (boxes.lines > 2) & (size < 0.6 * series)
    record = boxes.nearest((series > 0) & (series >= boxes.along_path(np.maximum, series)))
    prose = running_total(layout.prose)
    first = boxes.start[boxes.kin]
    of_boxes = {
        "count": count,
        "size": size,
        "series share": series / size[0],
        "dates": boxes.total(layout.is_dated),
        "prices": boxes.total(layout.characters.count["currency"]),
        "linked lines": boxes.total(layout.linked) / boxes.lines,
        "linked headings": boxes.total(layout.linked * layout.kind["heading"]),
        "prose from headline": prose[first] - prose[layout.headline],
    }
    inside = record > 0
    return {
        "twins": count[twin],
        "twins share": twins_share,
        "twin size": size[twin] * (twin > 0),
        "twin linked lines": of_boxes["linked lines"][twin],
        "lines before in twin": layout.position - boxes.start[twin],
        "largest series": np.full(len(record), series.max() / size[0]),
        "in a record": inside,
        "share of record": layout.size / size[record],
        **{f"record {name}": values[record] * inside for name, values in of_boxes.items()},
    }


def _hints(layout: Layout) -> Features:
    """What the markup around the line says.

    A hint counts for less on a larger box: a "sidebar" that holds the whole page is no sidebar.
    """
    boxes = layout.boxes
    by_step = boxes.hints * (layout.box_share <= _HINT_STEPS[:, None])
    around = boxes.along_path(np.bitwise_or, by_step).take(boxes.of_line, axis=1)
    steps = _bits(around.ravel()).reshape(*around.shape, -1).sum(0, np.uint8)
    features: Features = dict(zip(LEARNT_HINTS, steps.T, strict=False))
    for name in ("<main>", "<article>", "body"):  # These are meant to hold most of the page.
        features[name] = features[name] > 0
    past_headline = layout.size * (layout.position > layout.headline) / layout.box_size[0]
    for name in ("<footer>", "comment", "related"):
        features[f"after {name}"] = np.cumsum(past_headline * (features[name] > 1))
    marked = np.array([[BOILERPLATE], [_CONTENT]]) & boxes.hints > 0
    boilerplate, content = boxes.nearest(marked)
    apart = marked[0] & ~layout.box_has_headline
    prose_share = ratio(layout.box_prose, layout.box_prose[0])
    features |= {
        "boilerplate box size": layout.box_size[boilerplate] * (boilerplate > 0),
        "boilerplate box prose": prose_share[boilerplate],
        "boilerplate boxes": boxes.along_path(np.add, apart.astype(int))[boxes.of_line],
        "content box size": layout.box_size[content] * (content > 0),
        "content box prose": prose_share[content],
        "boilerplate to content": layout.box_size[boilerplate] / layout.box_size[content],
    }
    return {f"markup {name}": values for name, values in features.items()}


def _bits(hints: Array) -> Array:
    """A row of 64 zeros and ones for each set of hints, in the order of `LEARNT_HINTS`."""
    return np.unpackbits(hints.astype("<i8").view(np.uint8), bitorder="little").reshape(-1, 64)
