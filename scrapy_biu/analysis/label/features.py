"""What the network is told about each line. After any change here, retrain it."""

import numpy as np

from scrapy_biu.analysis.label.arrays import (
    Array,
    following,
    group_total,
    last_where,
    next_where,
    previous,
    ratio,
    running_total,
)
from scrapy_biu.analysis.label.hints import BOILERPLATE, HINTS, hint_mask
from scrapy_biu.analysis.label.layout import Layout
from scrapy_biu.analysis.label.wording import TELLTALES

Features = dict[str, Array]

_CONTENT = hint_mask("<main> <article> body content text main article post document description")
_TYPE_HINTS = (
    *("forum", "product", "article", "post", "user", "price", "meta", "comment"),
    *("<main>", "<article>", "body", "card"),
)
_HINT_BITS = 1 << np.arange(len(HINTS), dtype=np.int64)


def line_features(layout: Layout) -> Features:
    """By name, a value for each line."""
    return {
        **_text(layout),
        **_telltales(layout),
        **_neighbours(layout),
        **_surroundings(layout),
        **_landmarks(layout),
        **_likeness(layout),
        **_records(layout),
        **_hints(layout),
    }


def page_features(layout: Layout) -> dict[str, float]:
    """Signs of the type of page: comments belong to a forum's content, not to an article's."""
    boxes = layout.boxes
    masks = np.array([*map(hint_mask, _TYPE_HINTS)])
    hinted = boxes.hints[:, None] & masks > 0
    inside = boxes.along_path(np.bitwise_or, boxes.hints)[boxes.of_line, None] & masks > 0
    by_hint = {
        "boxes of": hinted.sum(0) / len(hinted),
        "text in": (inside * layout.size[:, None]).sum(0) / layout.box_size[0],
    }
    page_hints = boxes.page_hints | np.bitwise_or.reduce(boxes.hints[layout.box_has_headline])
    shares = {
        "prices": layout.characters.count["currency"],
        "dates": _is_dated(layout),
        "copies": layout.copies > 2,
    }
    return {
        "page says forum": page_hints & hint_mask("forum") > 0,
        "page says product": page_hints & hint_mask("product") > 0,
        "page says article": layout.metadata.type == "article",
        "page says shop": "product" in layout.metadata.type,
        "page is dated": layout.metadata.is_dated,
        "page prose": layout.box_prose[0],
        "page prose density": layout.box_prose[0] / layout.box_size[0],
        "page prose in one box": np.bincount(layout.parent, layout.prose).max()
        / (layout.box_prose[0] + 1),
        **{f"page {name}": np.count_nonzero(has) / len(has) for name, has in shares.items()},
        **{
            f"{measure} {name}": value
            for measure, values in by_hint.items()
            for name, value in zip(_TYPE_HINTS, values.tolist(), strict=True)
        },
    }


def _text(layout: Layout) -> Features:
    characters, count = layout.characters, layout.characters.count
    shares = ("capital", "digit", "comma", "separator", "other", "bracket")
    marks = ("stop", "colon", "currency", "quote", "copyright")
    endings = ("stop", "question", "colon", "digit", "ellipsis", "wide")
    return {
        "size": layout.size,
        "size beside the largest": layout.size / layout.size.max(),
        "share of the page": layout.size / layout.box_size[0],
        "plain size": layout.plain,
        "linked": layout.linked,
        "level": layout.level,
        "is h1": layout.is_h1,
        "is p": np.array([line.box.tag == "p" for line in layout.lines]),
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
    features = {}
    for name in TELLTALES:
        share = layout.wording.telltales(name)
        of_boxes = layout.boxes.total(share * layout.size) / layout.box_size
        features[f"{name} words"] = share
        features[f"{name} words in heading"] = share[np.maximum(layout.section - 1, 0)]
        features[f"{name} words in passage"] = 10 * of_boxes[layout.passage]
    return features


def _neighbours(layout: Layout) -> Features:
    position, headline, is_prose = layout.position, layout.headline, layout.prose > 80
    prose = running_total(layout.prose)
    features = {
        "place by lines": position / len(position),
        "place by prose": ratio(prose[:-1], prose[-1]),
        "prose after": prose[-1] - prose[1:],
        "lines from headline": position - headline,
        "prose from headline": prose[:-1] - prose[headline],
        "lines since heading": position - layout.section,
        "lines since prose": position - previous(last_where(is_prose)),
        "lines until prose": following(next_where(is_prose)) - position,
        "h1s before": np.cumsum(layout.is_h1),
    }
    of_lines = {"size": layout.size, "linked": layout.linked, "heading": layout.kind["heading"]}
    for name, values in of_lines.items():
        features[f"previous {name}"] = previous(values)
        features[f"next {name}"] = following(values)
    for lines in (3, 12):
        features[f"prose {lines} before"] = prose[:-1] - prose.take(position - lines, mode="clip")
        features[f"prose {lines} after"] = prose.take(position + lines + 1, mode="clip") - prose[1:]
    return features


def _surroundings(layout: Layout) -> Features:
    boxes, size, prose = layout.boxes, layout.box_size, layout.box_prose
    of_boxes = {
        "size": size,
        "lines": boxes.lines,
        "prose share": ratio(prose, prose[0]),
        "prose density": prose / size,
        "unlinked": boxes.total(layout.plain) / size,
        "headings": boxes.total(layout.kind["heading"]) / boxes.lines,
    }
    features = {"owner size": size[boxes.of_line], "owner lines": boxes.lines[boxes.of_line]}
    around = {
        "parent": layout.parent,
        "grandparent": boxes.parent[layout.parent],
        "passage": layout.passage,
        "region": layout.region,
    }
    for name, box in around.items():
        for measure, values in of_boxes.items():
            features[f"{name} {measure}"] = values[box]
    for name in ("parent", "region"):
        features[f"lines before in {name}"] = layout.position - boxes.start[around[name]]
        features[f"lines after in {name}"] = boxes.end[around[name]] - layout.position
    return features


def _landmarks(layout: Layout) -> Features:
    """Where a line stands to the headline, to the box that holds the most prose itself, and to
    the line that the page's description quotes."""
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
        "grandparent held prose": held[boxes.parent[layout.parent]],
        "region held prose": held[layout.region],
    }
    depth = boxes.along_path(np.add, np.minimum(np.arange(len(held)), 1))
    quoted = layout.in_description**2 * np.minimum(layout.plain / 80, 1) * (1 - layout.in_title)
    lead = int(quoted.argmax())
    has_lead = quoted[lead] > 0.25
    features["styled as the lead"] = (layout.style == layout.style[lead]) * quoted[lead]
    features["lines from the lead"] = (layout.position - lead) * has_lead
    landmarks = {
        "headline": layout.box_has_headline,
        "densest": boxes.holding(start, end),
        "lead": boxes.holding(lead, lead + 1) if has_lead else depth == 0,
    }
    for name, holds in landmarks.items():
        shared = boxes.nearest(holds)
        features[f"share with {name}"] = layout.box_share[shared]
        features[f"prose share with {name}"] = ratio(layout.box_prose[shared], layout.box_prose[0])
        features[f"levels up to {name}"] = depth[boxes.of_line] - depth[shared]
        features[f"levels down to {name}"] = depth[holds].max() - depth[shared]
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
            f"{name} share": size / layout.box_size[0],
            f"{name} prose": ratio(prose, prose.max()),
            f"{name} unlinked": group_total(groups, layout.plain) / size,
            f"{name} copied": group_total(groups, layout.copies > 1) / lines,
            f"{name} sentences": group_total(groups, layout.characters.ends_in("stop")) / lines,
        }
    heading = np.maximum(layout.section - 1, 0)
    return features | {
        "style spread": _spread(layout.style, layout.size),
        "heading level": layout.level[heading],
        "heading linked": layout.linked[heading],
        "heading size": layout.size[heading],
    }


def _records(layout: Layout) -> Features:
    """Cards and posts repeat one template. A line's record is in the largest such series."""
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
        "spread": _spread(boxes.kin, size),
        "dates": boxes.total(_is_dated(layout)),
        "prices": boxes.total(layout.characters.count["currency"]),
        "copied": boxes.total(layout.copies > 2) / boxes.lines,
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
        "twin linked headings": of_boxes["linked headings"][twin],
        "lines before in twin": layout.position - boxes.start[twin],
        "largest series": np.full(len(record), series.max() / size[0]),
        "in a record": inside,
        "share of record": layout.size / size[record],
        **{f"record {name}": values[record] * inside for name, values in of_boxes.items()},
    }


def _hints(layout: Layout) -> Features:
    """A hint counts for less on a larger box: a "sidebar" around the whole page is none."""
    boxes = layout.boxes
    strength = (1.15 - layout.box_share).astype(np.float32)
    hinted = (boxes.hints[:, None] & _HINT_BITS > 0) * strength[:, None]
    strongest = boxes.along_path(np.maximum, hinted).take(boxes.of_line, axis=0)
    features = {f"in {name}": values for name, values in zip(HINTS, strongest.T, strict=True)}
    for name in ("<main>", "<article>", "body"):
        features[f"in {name}"] = features[f"in {name}"] > 0
    past_headline = layout.size * (layout.position > layout.headline) / layout.box_size[0]
    for name in ("<footer>", "comment", "related"):
        features[f"after {name}"] = np.cumsum(past_headline * (features[f"in {name}"] > 0.65))
    for name, mask in (("boilerplate", BOILERPLATE), ("content", _CONTENT)):
        box = boxes.nearest(boxes.hints & mask > 0)
        features[f"{name} box share"] = layout.box_share[box]
        features[f"{name} box prose"] = ratio(layout.box_prose[box], layout.box_prose[0])
        features[f"{name} box size"] = layout.box_size[box] * (box > 0)
        apart = (boxes.hints & mask > 0) & ~layout.box_has_headline
        features[f"{name} boxes"] = boxes.along_path(np.add, apart.astype(int))[boxes.of_line]
    features["boilerplate to content"] = (
        features["boilerplate box share"] / features["content box share"]
    )
    return features


def _is_dated(layout: Layout) -> Array:
    count = layout.characters.count
    result: Array = (count["digit"] >= 3) & (count["currency"] == 0) & (layout.size < 60)
    return result


def _spread(groups: Array, sizes: Array) -> Array:
    """How much the sizes in each group differ: teasers are cut to one length, posts are not."""
    deviation = abs(sizes - group_total(groups, sizes) / np.bincount(groups)[groups])
    result: Array = group_total(groups, deviation) / group_total(groups, sizes)
    return result
