"""Code blocks: one `pre` with its lines, without line numbers or a toolbar."""

import re

from turbohtml import Element, Node, Text

from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.elements import Classes, ancestors, child_elements, class_names
from scrapy_biu.reading.meaning.gutters import numbers_beside, numbers_inside
from scrapy_biu.reading.meaning.marks import Marks
from scrapy_biu.reading.meaning.toolbars import toolbar_parts

_ONLY_NUMBERS = re.compile(r"[\s\d.:|\u200b]*+")
_WRAPPERS = 3  # how many levels above a code block its gutter may be
_MOST_IN_ROW = 3  # nodes, in a row that has a number and no code
_TABLE_PARTS = ("table", "tbody", "tr", "td")


def mark_code(blocks: list[Element], classes: Classes, marks: Marks) -> None:
    """Mark the given `pre` elements, and the code blocks that highlighters make of other tags."""
    gutters = [e for e in classes.find(generators.LINE_NUMBERS) if e.tag not in ("pre", "code")]
    blocks = [block for block in blocks if not (block.parent and block.parent.closest("pre"))]
    extras = classes.find(generators.CODE_EXTRAS)
    marks.decoration.update(extra for extra in extras if extra.closest("pre, .fragment"))
    named = _named_blocks(classes, marks)
    blocks += named
    marks.decoration.update(classes.find(generators.CODE_COPIES) if named else ())
    cells = [*gutters, *(ancestor for block in blocks for ancestor in ancestors(block, _WRAPPERS))]
    tables = (cell.closest("table") for cell in cells if cell.tag == "td")
    for table in filter(None, dict.fromkeys(tables)):
        blocks += _mark_numbered_table(table, marks)

    wrappers = {wrapper for block in blocks for wrapper in (block, *ancestors(block, 1))}
    for gutter in gutters:
        is_by_code = gutter.closest("pre") or not wrappers.isdisjoint(ancestors(gutter, 2))
        if is_by_code and _ONLY_NUMBERS.fullmatch(gutter.text):
            marks.decoration.add(gutter)
    for block in dict.fromkeys(blocks):
        if block.parent not in named:  # else it is a fold of that block
            _drop_numbers(numbers_inside(block), marks)
            marks.decoration.update(numbers_beside(block), toolbar_parts(block))
        if block in named:
            _make_block(block, named[block], marks)
        _mark_lines(block, marks)


def _named_blocks(classes: Classes, marks: Marks) -> dict[Element, list[Element]]:
    """The code blocks that are no `pre`, each with its lines."""
    found = {}
    for element in classes.find(generators.CODE_BLOCKS):
        name = next(name for name in class_names(element) if name in generators.CODE_BLOCKS)
        lines = element.select(f":scope > {generators.CODE_BLOCKS[name]}")
        block = lines[0].parent if lines else None
        if type(block) is Element and _holds_only(block, lines, marks):
            found[block] = lines
    return found


def _holds_only(block: Element, lines: list[Element], marks: Marks) -> bool:
    known = set(lines)
    return all(node in known or node in marks.decoration or _is_blank(node) for node in block)


def _is_blank(node: Node) -> bool:
    return type(node) not in (Element, Text) or not node.text.strip()


def _make_block(block: Element, lines: list[Element], marks: Marks) -> None:
    """Read the lines alone, as the white space between them is not part of the code."""
    marks.tags[block] = "pre"
    marks.contents[block] = [*lines]
    _make_lines(lines, marks)


def _make_lines(lines: list[Element], marks: Marks) -> None:
    for line in lines:
        marks.tags[line] = "div"
        nodes = list(line)
        if all(node in marks.decoration or _is_blank(node) for node in nodes):
            marks.contents[line] = [*(n for n in nodes if n in marks.decoration), Text("\n")]
        elif len(nodes) > 1 and _is_blank(nodes[-1]) and getattr(nodes[-2], "tag", "") == "br":
            marks.contents[line] = nodes[:-1]  # the newline after a `br` would break it twice


def _mark_numbered_table(table: Element, marks: Marks) -> list[Element]:
    """Read a table of line numbers and code as the code alone. Returns the block it makes."""
    bodies = [part for part in child_elements(table) if part.tag == "tbody"]
    rows = [child_elements(row) for body in bodies for row in child_elements(body)]
    rows = [cells for cells in rows if len(cells) != 1]  # a single cell names the file
    if not rows or not all(len(cells) == 2 and _is_gutter(*cells) for cells in rows):
        return []
    marks.decoration.update(gutter for gutter, _ in rows)
    if len(rows) > 1:  # a row for each line
        _make_block(table, [code for _, code in rows], marks)
        return [table]
    marks.decoration.update(toolbar_parts(table))
    code = rows[0][1]
    for part in (code, *ancestors(code, len(_TABLE_PARTS) - 1)):
        marks.tags[part] = "div"
    if code.find("pre") or code.find(class_=list(generators.CODE_BLOCKS)):
        return []
    lines = child_elements(code)
    while len(lines) == 1 and lines[0].find("div"):
        lines = child_elements(lines[0])
    if not lines or any(line.tag != "div" for line in lines):
        marks.tags[code] = "pre"
    else:
        _make_block(code, lines, marks)
    return [code]


def _is_gutter(cell: Element, beside: Element) -> bool:
    """Whether a cell numbers the lines of the cell beside it."""
    if not _ONLY_NUMBERS.fullmatch(cell.text):
        return False
    names = set(class_names(cell))
    if names & generators.LINE_NUMBERS:
        # Layout tables have a "gutter" too, but no numbers in it.
        return names != {"gutter"} or bool(cell.text.strip())
    numbers = [int(word[:9]) for text in cell.strings for word in text.split() if word.isdecimal()]
    is_counting = bool(numbers) and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return is_counting and bool(beside.find("pre")) and bool(len(numbers) > 1 or cell.find("pre"))


def _mark_lines(block: Element, marks: Marks) -> None:
    """Some highlighters write an element for each line, and leave the breaks to a style sheet."""
    if block in marks.contents:
        return
    holder, children = block, _code_children(block, marks)
    if sum(child.tag == "code" for child in children) == 1:
        children = [child for child in children if child.tag == "code"]
    # The lines may be inside a `code`, a list or another wrapper.
    while len(children) == 1 and (children[0].tag == "code" or not _is_line(children[0])):
        holder, children = children[0], _code_children(children[0], marks)
    lines = [child for child in children if child.tag != "br"]
    if len(lines) < 2 or not all(map(_is_line, lines)):
        return
    between = "".join(node.data for node in holder if type(node) is Text)
    if "\n" in between.strip("\n") or between.count("\n") >= len(lines) - 1:
        marks.inline.update(lines)  # the newlines break them, so a style must not do so again
    elif not between.strip() and len(lines) == len(children):
        marks.contents[holder] = [*child_elements(holder)]
        _make_lines(lines, marks)


def _code_children(element: Element, marks: Marks) -> list[Element]:
    return [child for child in child_elements(element) if child not in marks.decoration]


def _is_line(element: Element) -> bool:
    is_named = not generators.CODE_LINES.isdisjoint(class_names(element))
    return is_named or element.tag in ("code", "li") or element.attr("data-line") is not None


def _drop_numbers(numbers: list[Element], marks: Marks) -> None:
    marks.decoration.update(numbers)
    for number in numbers:
        row = number.parent
        is_row = type(row) is Element and row.tag in ("div", "tr") and len(row) <= _MOST_IN_ROW
        if type(row) is Element and is_row and row.text == number.text:
            marks.contents[row] = [*row, Text("\n")]  # the line is blank, but still a line
