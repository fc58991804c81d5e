"""Code blocks: one `pre` with its lines, without line numbers or a toolbar."""

import re

from turbohtml import Element, Text

from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.marks import (
    Classes,
    Marks,
    adjacent_elements,
    ancestors,
    child_elements,
    class_names,
)

_ONLY_NUMBERS = re.compile(r"[\s\d.:|\u200b]*+")
# Styles that keep a number out of the selection, or set it off from the code.
_GUTTER_STYLE = re.compile(r"user-select:\s*none|padding-right|margin-right")
_COPY_CLASS = re.compile(r"copy(?!right|able)|clipboard", re.IGNORECASE)
_COPY_LABEL = re.compile(
    r"(?:copy|copied)(?: code| to clipboard| snippet)?!?|(?:一键|登录后)?[复複][制製](?:代[码碼])?"
    r"|コピー|복사|kopieren|copier|copiar|копировать",
    re.IGNORECASE,
)
_LONGEST_TOOLBAR = 100
_WRAPPERS = 3  # how many levels above a code block its toolbar and gutter may be
_TABLE_PARTS = ("table", "tbody", "tr", "td")


def mark_code(blocks: list[Element], classes: Classes, marks: Marks) -> None:
    """Mark the given `pre` elements, and the code blocks that highlighters make of other tags."""
    gutters = [e for e in classes.find(generators.LINE_NUMBERS) if e.tag not in ("pre", "code")]
    blocks = [block for block in blocks if not (block.parent and block.parent.closest("pre"))]
    for block in classes.find(generators.CODE_BLOCKS):
        _make_block(block, child_elements(block), marks)
        blocks.append(block)
    cells = [*gutters, *(ancestor for block in blocks for ancestor in ancestors(block, _WRAPPERS))]
    tables = (cell.closest("table") for cell in cells if cell.tag == "td")
    for table in filter(None, dict.fromkeys(tables)):
        blocks += _mark_numbered_table(table, marks)

    wrappers = {wrapper for block in blocks for wrapper in (block, *ancestors(block, 1))}
    for gutter in gutters:
        is_by_code = gutter.closest("pre") or gutter.parent in wrappers
        if is_by_code and _ONLY_NUMBERS.fullmatch(gutter.text):
            marks.decoration.add(gutter)
    for block in blocks:
        _mark_lines(block, marks)
        _mark_styled_numbers(block, marks)
        _mark_toolbar(block, marks)


def _make_block(block: Element, lines: list[Element], marks: Marks) -> None:
    """Read the lines alone, as the white space between them is not part of the code."""
    marks.tags[block] = "pre"
    marks.contents[block] = [*lines]
    _make_lines(lines, marks)


def _make_lines(lines: list[Element], marks: Marks) -> None:
    for line in lines:
        marks.tags[line] = "div"
        if not line.text:
            marks.contents[line] = [Text("\n")]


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
    lines = child_elements(block)
    holder = block
    if sum(line.tag == "code" for line in lines) == 1:
        holder = next(line for line in lines if line.tag == "code")
        lines = child_elements(holder)
    lines = [line for line in lines if line.tag != "br" and line not in marks.decoration]
    if len(lines) < 2 or not all(map(_is_line, lines)):
        return
    between = "".join(node.data for node in holder if type(node) is Text)
    if "\n" in between.strip("\n") or between.count("\n") >= len(lines) - 1:
        marks.inline.update(lines)  # the newlines break them, so a style must not do so again
    elif not between.strip() and not holder.find("br"):
        _make_lines(lines, marks)


def _is_line(element: Element) -> bool:
    is_named = not generators.CODE_LINES.isdisjoint(class_names(element))
    return is_named or element.tag == "code" or element.attr("data-line") is not None


def _mark_styled_numbers(block: Element, marks: Marks) -> None:
    """Line numbers that have no known class: they count up, and are styled as a gutter is."""
    numbers = [
        element
        for element in block.select("[style], [aria-hidden=true], [class*=line i]")
        if len(element) == 1 and type(element[0]) is Text and element.text.strip().isdecimal()
        if _looks_like_gutter(element)
    ]
    values = [int(element.text.strip()[:9]) for element in numbers]
    if values and values == list(range(values[0], values[0] + len(values))):
        marks.decoration.update(numbers)


def _looks_like_gutter(element: Element) -> bool:
    name = (element.attr("class") or "").lower()
    return bool(
        _GUTTER_STYLE.search(element.attr("style") or "")
        or element.attr("aria-hidden") == "true"
        or ("line" in name and ("num" in name or "no" in name))
    )


def _mark_toolbar(block: Element, marks: Marks) -> None:
    # Inside the block a word is code, unless its class says otherwise.
    for element in block.select("[class*=copy i], [class*=clipboard i], div[class], .lang"):
        if _has_toolbar_class(element) and _is_short_label(element):
            is_all = element.tag == "code" or element.text.strip() == block.text.strip()
            if not is_all and "\n" not in element.text.strip():
                marks.decoration.add(element)
    for wrapper in (block, *ancestors(block, _WRAPPERS - 1)):
        before, after = adjacent_elements(wrapper, False)[:2], adjacent_elements(wrapper, True)[:1]
        for neighbour in (*before, *after):
            if neighbour.tag in ("div", "span", "a") and _is_short_label(neighbour):
                marks.decoration.update(_toolbar_parts(neighbour))


def _toolbar_parts(neighbour: Element) -> list[Element]:
    """A bar beside the code may also name its file, and that stays."""
    return [
        element
        for element in neighbour.iter_elements(include_self=True)
        if _COPY_LABEL.fullmatch(element.text.strip())
        or not generators.CODE_TOOLBARS.isdisjoint(class_names(element))
    ]


def _has_toolbar_class(element: Element) -> bool:
    is_known = not generators.CODE_TOOLBARS.isdisjoint(class_names(element))
    is_copy = _COPY_CLASS.search(element.attr("class") or "") is not None
    return is_known or (is_copy and _COPY_LABEL.fullmatch(element.text.strip()) is not None)


def _is_short_label(element: Element) -> bool:
    size = 0
    for text in element.stripped_strings:  # it stops early in a large element
        size += len(text)
        if size > _LONGEST_TOOLBAR:
            return False
    return size > 0 and not element.find(["pre", "code"])
