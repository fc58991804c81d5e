"""The XPath of a box, from the top of its page."""

from collections.abc import Iterable

from scrapy_biu import limits
from scrapy_biu.model import Box


def box_paths(boxes: Iterable[Box]) -> list[str]:
    """The path of each box, such as `/html[1]/body[1]/p[2]`.

    Each is built from its parent's, since asking a tree for them takes quadratic time.
    """
    known: dict[Box | None, str] = {None: ""}
    paths = []
    unknown: list[Box] = []
    size = 0
    for box in boxes:
        above: Box | None = box
        while above is not None and above not in known:
            unknown.append(above)
            above = above.parent
        path = known[above]
        while unknown:
            step = unknown.pop()
            name = step.verdict.name_test
            path = known[step] = (
                f"{path}/{name}[{step.position}]" if name else step.verdict.path or path
            )
            size += len(path)
        if size > limits.MAX_CONTEXT:
            limits.check(size, limits.MAX_CONTEXT, "characters in the paths of its elements")
        paths.append(path)
    return paths
