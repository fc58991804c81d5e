"""The one pass over the tree, which builds the model. It does not recurse, and changes nothing."""

from collections.abc import Iterator

import turbohtml
from msgspec.structs import replace
from turbohtml import DocumentFragment, Element, Text

from scrapy_biu.markup import tags
from scrapy_biu.model import Box, Comment, Inherited, Piece, Place, Reading
from scrapy_biu.reading.anchors import find_anchors
from scrapy_biu.reading.lines import LineBuilder, Owner
from scrapy_biu.reading.verdicts import Verdicts


def walk(root: Element, verdicts: Verdicts, keep_nodes: bool = False) -> Reading:
    """Read a page into its model. `keep_nodes` also keeps what no line shows, in `Reading.nodes`.

    Most of a page's time is spent in this loop, so it is one function with its state in locals.
    """
    builder = LineBuilder(verdicts.rules.literal, keep_nodes)
    nodes, pieces, line_embeds = builder.nodes, builder.pieces, builder.line_embeds
    special = verdicts.special
    structures: list[Box] = []

    on_page = verdicts.of(root, Inherited(outside_root=True))
    page = Box("html", root, None, on_page, 1, Place(), None)
    box, place = page, page.around  # the innermost open element, and the place inside it
    owner = box, place  # the same for the innermost open block
    unread: Iterator[turbohtml.Node] = iter(() if on_page.action == "drop" else root)  # in the box
    seen: dict[str, int] = {}  # how many children of each name the box has had so far
    # For each open element, the state of its parent to go back to.
    stack: list[tuple[Iterator[turbohtml.Node], dict[str, int], Owner]] = []
    if keep_nodes:
        nodes.append(page)

    while True:
        for node in unread:
            if type(node) is Text:
                text = node.data
                if keep_nodes or not box.verdict.is_prose:
                    builder.add_text(Piece(text, box, place), owner)
                elif pieces or not text.isspace():
                    pieces.append(Piece(text, box, place))

            elif type(node) is Element:
                tag = node.tag
                verdict = box.verdict.children.get(tag)
                if verdict is None or node in special:
                    verdict = verdicts.of(node, box.verdict.inherited)
                if pieces or line_embeds:
                    if verdict.ends_line:
                        builder.end_line(owner)
                    elif verdict.breaks:
                        builder.end_code_row(box, place, always=tag == "br")
                name = verdict.name_test
                position = seen[name] = seen[name] + 1 if name in seen else 1
                has_content = verdict.action != "drop" and (len(node) or verdict.has_other_content)
                if not (has_content or verdict.role or verdict.is_embed or keep_nodes):
                    continue
                child = Box(tag, node, box, verdict, position, place, box.href)
                if keep_nodes:
                    nodes.append(child)
                if tag == "a" and (href := node.attr("href")) is not None:
                    child.href = href
                if verdict.role:
                    structures.append(child)
                elif verdict.is_embed:
                    builder.add_embed(child)
                if has_content:
                    stack.append((unread, seen, owner))
                    if verdict.role:
                        place = _place_inside(child, verdict.role)
                    if verdict.ends_line and verdict.breaks:
                        owner = child, place
                    elif tag == "title" and not box.verdict.inherited.never_text:
                        builder.add_title(child)
                    # The children of a box that is in no path count as those of its parent.
                    box, seen = child, {} if name or verdict.path else seen
                    unread = iter(verdicts.contents[node] if verdict.has_other_content else node)
                    break

            elif type(node) is DocumentFragment:  # A template keeps its children in one.
                unread = iter(node)
                break
            elif keep_nodes and type(node) is turbohtml.Comment:
                nodes.append(Comment(node.data, box))

        else:  # The element has ended, so go back to its parent.
            place = box.around
            if pieces or line_embeds:
                if box.verdict.ends_line:
                    builder.end_line(owner)
                elif box.verdict.breaks:
                    builder.end_code_row(box, place)
            if box.parent is None:
                break
            box = box.parent
            unread, seen, owner = stack.pop()

    anchors = find_anchors(root, builder.lines, structures)
    return Reading(page, builder.lines, builder.title, structures, builder.embeds, anchors, nodes)


def _place_inside(box: Box, role: str) -> Place:
    """The place of the content of a heading, a list, a table or the like."""
    around, code = box.around, box.verdict.inherited.code
    place = replace(around)
    if code or role in tags.KINDS:
        place.kind, place.level = "code" if code else tags.KINDS[role], None
    if role == "li":
        if box.verdict.item:
            place.list_depth = max(around.list_depth, box.verdict.item.level)
        place.item, place.level = box, place.list_depth or 1
    elif role in tags.LISTS:
        place.list = box
        place.list_depth += 1
    elif role in tags.HEADINGS:
        place.heading, place.level = box, int(role[1])
    elif role in tags.CELLS:
        place.cell = box
    elif role == "table":
        place.table = box
    elif role in ("dt", "dd"):
        place.entry = box
    elif role in tags.ASIDES:
        place.asides += (box,)
    return place
