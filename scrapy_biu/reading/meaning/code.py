"""Code blocks: one `pre` with its lines, without line numbers or a toolbar."""

import re
from itertools import islice, pairwise

from turbohtml import Element, Node, Text

from scrapy_biu.markup.nodes import (
    ancestors,
    child_elements,
    class_names,
    neighbours,
    own_text,
    short_text,
)
from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.marks import Finder, Marks

_WRAPPERS = 2  # how many levels above a code block its gutter or toolbar may be
_LEVELS_TO_TABLE = 3  # from a cell, and at most so many from a code block to its cell
_MOST_IN_ROW = 3  # nodes, in a row that has a number and no code

_NUMBER = re.compile(r"\s*+([0-9]{1,9})[.:|]?\s*+")
_ONLY_NUMBERS = re.compile(r"[\s\d.:|\u200b]*+")
# Styles that keep a number out of the selection, or set it off from the code.
_GUTTER_STYLE = re.compile(r"user-select:\s*none|padding-right|margin-right")
_GUTTER_CLASS = re.compile(r"line[-_]?n[uor]|gutter|select-none|\bnums\b", re.IGNORECASE)
_MAY_BE_GUTTER = "[style*=select], [style*=right], [aria-hidden=true], [class*=line i]"
_WORD_OR_INDENT = re.compile(r"[a-zA-Z]+|\s{2}")

_COPY_CLASS = re.compile(r"copy(?!right|able)|clipboard", re.IGNORECASE)
_COPY_LABEL = re.compile(
    r"(?:copy|copied)(?: code| to clipboard| snippet)?!?|(?:一键|登录后)?[复複][制製](?:代[码碼])?"
    r"|コピー|복사|kopieren|copier|copiar|копировать|code:\s*select all|代[码碼][:：]\s*全[选選]",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(r"[\w+#]+")
_LONGEST_TOOLBAR = 100


def mark_code(page: Finder, marks: Marks) -> None:
    """Mark each `pre`, and the code blocks that highlighters make of other tags."""
    extras = page.by_class(generators.CODE_EXTRAS)
    marks.decoration.update(extra for extra in extras if extra.closest("pre, .fragment"))
    named = _named_blocks(page, marks)
    marks.decoration.update(page.by_class(generators.CODE_COPIES) if named else ())
    blocks = [*page.by_tag("pre:not(pre pre)"), *named]

    gutters = [e for e in page.by_class(generators.LINE_NUMBERS) if e.tag not in ("pre", "code")]
    cells = [*gutters, *(above for block in blocks for above in ancestors(block, _LEVELS_TO_TABLE))]
    tables = (cell.closest("table") for cell in cells if cell.tag == "td")
    for table in filter(None, dict.fromkeys(tables)):
        blocks += _mark_numbered_table(table, marks)
    wrappers = {wrapper for block in blocks for wrapper in (block, *ancestors(block, 1))}
    for gutter in gutters:
        is_by_code = gutter.closest("pre") or not wrappers.isdisjoint(ancestors(gutter, _WRAPPERS))
        if is_by_code and _ONLY_NUMBERS.fullmatch(gutter.text):
            marks.decoration.add(gutter)

    for block in dict.fromkeys(blocks):
        if block.parent not in named:  # else it is a fold of that block
            _drop_numbers(_styled_numbers(block) or _leading_numbers(block), marks)
            marks.decoration.update(_numbers_beside(block), _toolbar_parts(block))
        if block in named:
            _make_block(block, named[block], marks)
        elif block not in marks.contents:
            _mark_lines(block, marks)


def _named_blocks(page: Finder, marks: Marks) -> dict[Element, list[Element]]:
    """The code blocks that are no `pre`, each with its lines."""
    found = {}
    for element in page.by_class(generators.CODE_BLOCKS):
        name = min(class_names(element) & generators.CODE_BLOCKS.keys())
        lines = element.select(f":scope > {generators.CODE_BLOCKS[name]}")
        block = lines[0].parent if lines else None
        if type(block) is Element and all(_is_blank(n, marks) for n in set(block) - set(lines)):
            found[block] = lines
    return found


def _is_blank(node: Node, marks: Marks) -> bool:
    return node in marks.decoration or type(node) not in (Element, Text) or not node.text.strip()


def _make_block(block: Element, lines: list[Element], marks: Marks) -> None:
    """Read the lines alone, as the white space between them is not part of the code."""
    marks.tags[block] = "pre"
    marks.contents[block] = [*lines]
    _make_lines(lines, marks)


def _make_lines(lines: list[Element], marks: Marks) -> None:
    for line in lines:
        marks.tags[line] = "div"
        nodes = list(line)
        has_final_break = len(nodes) > 1 and getattr(nodes[-2], "tag", "") == "br"
        if all(_is_blank(node, marks) for node in nodes):
            marks.contents[line] = [*(n for n in nodes if n in marks.decoration), Text("\n")]
        elif has_final_break and not nodes[-1].text.strip():
            marks.contents[line] = nodes[:-1]  # the newline after a `br` would break it twice


def _mark_lines(block: Element, marks: Marks) -> None:
    """Some highlighters write an element for each line, and leave the breaks to a style sheet."""
    holder, children = block, _code_children(block, marks)
    if len(codes := [child for child in children if child.tag == "code"]) == 1:
        children = codes
    # The lines may be inside a `code`, a list or another wrapper.
    while len(children) == 1 and (children[0].tag == "code" or not _is_line(children[0])):
        holder, children = children[0], _code_children(children[0], marks)
    lines = [child for child in children if child.tag != "br"]
    if len(lines) < 2 or not all(map(_is_line, lines)):
        return
    between = own_text(holder)
    if "\n" in between.strip("\n") or between.count("\n") >= len(lines) - 1:
        marks.inline.update(lines)  # the newlines break them, so a style must not do so again
    elif not between.strip() and len(lines) == len(children):
        marks.contents[holder] = [*child_elements(holder)]
        _make_lines(lines, marks)


def _code_children(element: Element, marks: Marks) -> list[Element]:
    return [child for child in child_elements(element) if child not in marks.decoration]


def _is_line(element: Element) -> bool:
    is_named = bool(class_names(element) & generators.CODE_LINES)
    return is_named or element.matches("code, li, [data-line]")


def _mark_numbered_table(table: Element, marks: Marks) -> list[Element]:
    """Read a table of line numbers and code as the code alone. Returns the block it makes."""
    rows = map(child_elements, table.select(":scope > tbody > *"))
    numbered = [cells for cells in rows if len(cells) != 1]  # a single cell names the file
    if not numbered or not all(len(cells) == 2 and _is_gutter(*cells) for cells in numbered):
        return []
    marks.decoration.update(gutter for gutter, _ in numbered)
    if len(numbered) > 1:  # a row for each line
        _make_block(table, [code for _, code in numbered], marks)
        return [table]
    marks.decoration.update(_toolbar_parts(table))
    code = numbered[0][1]
    marks.tags.update(dict.fromkeys([code, *ancestors(code, _LEVELS_TO_TABLE)], "div"))
    if code.find("pre") or code.find(class_=list(generators.CODE_BLOCKS)):
        return []
    marks.tags[code] = "pre"
    lines = child_elements(code)
    while len(lines) == 1 and lines[0].find("div"):
        lines = child_elements(lines[0])
    if {line.tag for line in lines} == {"div"}:
        _make_block(code, lines, marks)
    return [code]


def _is_gutter(cell: Element, beside: Element) -> bool:
    """Whether a cell numbers the lines of the cell beside it."""
    if not _ONLY_NUMBERS.fullmatch(cell.text):
        return False
    names = class_names(cell)
    if names & generators.LINE_NUMBERS:
        # Layout tables have a "gutter" too, but no numbers in it.
        return names != {"gutter"} or bool(cell.text.strip())
    numbers = [int(word[:9]) for text in cell.strings for word in text.split() if word.isdecimal()]
    is_counting = bool(numbers) and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return is_counting and bool(beside.find("pre")) and bool(len(numbers) > 1 or cell.find("pre"))


def _drop_numbers(numbers: list[Element], marks: Marks) -> None:
    marks.decoration.update(numbers)
    for number in numbers:
        for row in ancestors(number, 1):
            if row.tag in ("div", "tr") and len(row) <= _MOST_IN_ROW and row.text == number.text:
                marks.contents[row] = [*row, Text("\n")]  # the line is blank, but still a line


def _styled_numbers(block: Element) -> list[Element]:
    """The line numbers in a block that have no known class, but a style that sets them off."""
    styled = [e for e in block.select(_MAY_BE_GUTTER) if _is_short(e) and _looks_like_gutter(e)]
    numbers = [element for element in styled if _NUMBER.fullmatch(element.text)]
    if not _counts_up([element.text for element in numbers]):
        return []
    # Where only every fifth line has a number, the others have spaces in the same style.
    return numbers + [e for e in styled if e.text.isspace() and _look(e) == _look(numbers[0])]


def _leading_numbers(block: Element) -> list[Element]:
    """Elements like the number that opens the block, if they cannot be numbers in its code."""
    if not _NUMBER.fullmatch(next(block.stripped_strings, "")):
        return []
    first = next((e for e in block.iter_elements() if _is_short(e) and e.text.strip()), None)
    if first is None or not _NUMBER.fullmatch(first.text):
        return []
    look = _look(first)
    alike = [e for e in block.iter_elements(first.tag) if _look(e) == look and _is_short(e)]
    numbers = [element for element in alike if _NUMBER.fullmatch(element.text)]
    texts = [element.text for element in numbers]
    if not _counts_up(texts) or "".join(block.text.split()) == "".join("".join(texts).split()):
        return []
    is_named = any(class_names(e) & generators.NUMBERED_CODE for e in ancestors(block, _WRAPPERS))
    stands_apart = (
        first.tag == "td"
        or _looks_like_gutter(first)
        or all(map(_is_first_column, numbers))
        or (_touch_words(numbers) and not class_names(first) & generators.NUMBER_TOKENS)
    )
    return numbers if is_named or (len(numbers) > 1 and stands_apart) else []


def _numbers_beside(block: Element) -> list[Element]:
    """A column before a code block, with as many numbers as the block has lines."""
    wrappers = (block, *ancestors(block, _WRAPPERS))
    column = next((e for each in wrappers for e in neighbours(each, forward=False, most=1)), None)
    if column is None or not _NUMBER.match(next(column.stripped_strings, "")):
        return []
    lines = block.text.strip("\n").count("\n") + 1
    numbers = " ".join(islice(column.stripped_strings, lines + 2)).split()
    # A block of code that holds 1, 2, 3 may be the output of the example before.
    is_code = column.tag == "pre" or column.find("pre")
    is_gutter = _looks_like_gutter(column) or (lines > 1 and not is_code)
    return [column] if is_gutter and len(numbers) - lines in (0, 1) and _counts_up(numbers) else []


def _counts_up(texts: list[str]) -> bool:
    found = [_NUMBER.fullmatch(text) for text in texts]
    values = [int(match[1]) for match in found if match]
    steps = {second - first for first, second in pairwise(values)}
    return bool(texts) and all(found) and len(steps) <= 1 and all(step > 0 for step in steps)


def _is_short(element: Element) -> bool:
    """Whether it holds one text, perhaps in a link, so that reading it costs little."""
    child = element[0] if len(element) == 1 else None
    if type(child) is Element and child.tag in ("a", "span") and len(child) == 1:
        child = child[0]
    return type(child) is Text


def _look(element: Element) -> tuple[str | None, str | None]:
    return element.attr("class"), element.attr("style")


def _looks_like_gutter(element: Element) -> bool:
    return bool(
        _GUTTER_STYLE.search(element.attr("style") or "")
        or element.attr("aria-hidden") == "true"
        or _GUTTER_CLASS.search(element.attr("class") or "")
    )


def _is_first_column(number: Element) -> bool:
    """Whether a number begins a row, in a box of its own or before the box of the code."""
    following = number.next_sibling
    if following is None or neighbours(number, forward=False):
        return False
    return number.tag == "div" or (type(following) is Element and following.tag == "div")


def _touch_words(numbers: list[Element]) -> bool:
    """Whether the numbers run into different words, which are then no unit, as in `1px`."""
    following = (n.next_sibling for n in numbers if n.text[-1].isdecimal())
    words = {_WORD_OR_INDENT.match(node.text[:20]) for node in following if node is not None}
    return len({word[0] for word in words if word} - {"st", "nd", "rd", "th"}) > 1


def _toolbar_parts(block: Element) -> list[Element]:
    """The labels to drop in and beside a code block. A bar may also name the file, which stays."""
    # Inside the block a word is code, unless its class says otherwise.
    parts = [
        element
        for element in block.select("[class*=copy i], [class*=clipboard i], div[class], .lang")
        if _has_toolbar_class(element) and _is_short_label(element)
        if "\n" not in element.text.strip() and short_text(element) != short_text(block)
    ]
    code = block.find("code") or block
    wrappers = [block, *ancestors(block, _WRAPPERS)]
    inner = [] if code is block else [code, *ancestors(code, 1)]
    for wrapper in dict.fromkeys([*inner, *wrappers]):
        for bar in neighbours(wrapper, False, most=2) + neighbours(wrapper, True, most=1):
            is_bar = bar.tag in (("div", "span", "a", "em") if wrapper in wrappers else ("div",))
            if (is_bar or (bar.tag == "p" and bar.find("a"))) and _is_short_label(bar):
                parts += _labels_in(bar, [code, *wrappers])
    return parts


def _labels_in(bar: Element, around_code: list[Element]) -> list[Element]:
    elements = [bar] if bar.tag == "p" else list(bar.iter_elements(include_self=True))
    parts = [e for e in elements if _says_copy(e) or class_names(e) & generators.CODE_TOOLBARS]
    # Beside a button, the name of the code's language is a label. On a tab it is a choice.
    if (parts or bar.find("button")) and not bar.select_one("[role=tab]"):
        said = (e.attr(name) for e in around_code for name in ("class", "data-lang", "lang"))
        languages = set(_LANGUAGE.findall(" ".join(filter(None, said)).lower()))
        parts += (element for element in elements if element.text.strip().lower() in languages)
    return parts


def _has_toolbar_class(element: Element) -> bool:
    is_copy = _COPY_CLASS.search(element.attr("class") or "") and _says_copy(element)
    return bool(is_copy or class_names(element) & generators.CODE_TOOLBARS)


def _says_copy(element: Element) -> bool:
    return _COPY_LABEL.fullmatch(element.text.strip()) is not None


def _is_short_label(element: Element) -> bool:
    is_short = 0 < len(short_text(element) or "") <= _LONGEST_TOOLBAR
    return is_short and not any(element.iter_elements(("pre", "code"), include_self=True))
