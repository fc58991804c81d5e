"""What the second network is told of the first one's guess. After any change here, retrain."""

import numpy as np

from scrapy_biu.analysis.label.arrays import (
    Array,
    chance,
    following,
    group_total,
    last_where,
    next_where,
    previous,
    ratio,
    running_total,
)
from scrapy_biu.analysis.label.features import Features
from scrapy_biu.analysis.label.layout import Layout

PAGE_TYPES = ("article", "thread", "reference", "shop")  # A reference is a manual or a contract.
_NEARBY = 4  # lines
_FAR = 200  # stands for the distance to a line that does not exist


def page_types(layout: Layout, guess: Array) -> dict[str, float]:
    """The chance of each type of page, as its likely main text votes."""
    votes = chance(guess[:, 0]) * layout.size
    return dict(zip(PAGE_TYPES, (votes @ chance(guess[:, 2:]) / votes.sum()).tolist(), strict=True))


def context_features(layout: Layout, guess: Array) -> Features:
    """How much likely main text there is around each line: in order, in the tree, and in style."""
    main, document = chance(guess[:, :2]).T
    text = main * layout.size
    of_page = page_types(layout, guess) | {
        "main size": text.sum(),
        "certainty": text @ main / text.sum(),
        "headline in document": document[layout.headline],
    }
    features = {
        "main": guess[:, 0],
        "document": guess[:, 1],
        "below the best": guess[:, 0] - guess[:, 0].max(),
        "copy of main": main[layout.text_number] * (layout.text_number != layout.position),
        "previous in document": previous(document),
        "next in document": following(document),
        "style share": group_total(layout.style, text) / text.sum(),
        **{name: np.full(len(main), value) for name, value in of_page.items()},
        **_in_order(layout, main),
        **_in_tree(layout, text, document),
    }
    groupings = (layout.style, layout.section, layout.group, layout.boxes.kin[layout.parent])
    for name, groups in zip(("style", "section", "group", "kin"), groupings, strict=True):
        features[f"{name} density"] = group_total(groups, text) / group_total(groups, layout.size)
    return features


def _in_order(layout: Layout, main: Array) -> Features:
    position, count = layout.position, len(main)
    text, size = running_total(main * layout.size), running_total(layout.size)
    start, end = np.maximum(position - _NEARBY, 0), np.minimum(position + 1 + _NEARBY, count)
    is_sure = main > min(0.7, 0.9 * main.max())
    last = np.append(-1, last_where(is_sure)[:-1])
    coming = np.append(next_where(is_sure)[1:], count)
    return {
        "previous main": previous(main),
        "next main": following(main),
        "main before": text[:-1],
        "main after": text[-1] - text[1:],
        "share before": text[:-1] / text[-1],
        "share after": 1 - text[1:] / text[-1],
        "density before": ratio(text[:-1] - text[start], size[:-1] - size[start]),
        "density after": ratio(text[end] - text[1:], size[end] - size[1:]),
        "lines since main": np.where(last < 0, _FAR, position - last),
        "lines until main": np.where(coming == count, _FAR, coming - position),
    }


def _in_tree(layout: Layout, text: Array, document: Array) -> Features:
    boxes = layout.boxes
    held = boxes.total(text)
    share, density = held / held[0], held / layout.box_size
    document_density = boxes.total(document * layout.size) / layout.box_size
    some, half, most = boxes.nearest(share > np.array([[0.1], [0.5], [0.9]]))
    features = {
        "with half": half == half.max(),
        "with most": most == most.max(),
        "levels from main": boxes.along_path(np.add, 1.0 * (share <= 0.1))[boxes.of_line],
        "parent document density": document_density[layout.parent],
        "some document density": document_density[some],
    }
    around = (layout.parent, boxes.parent[layout.parent], layout.passage, some, half)
    for name, box in zip(("parent", "grandparent", "passage", "some", "half"), around, strict=True):
        features |= {f"{name} density": density[box], f"{name} share": share[box]}
    return features
