"""Tabs and accordions: every panel is read, after its label. Menus and dialogs stay shut."""

from collections import defaultdict, deque
from collections.abc import Iterable

from turbohtml import Element, Node

from scrapy_biu.markup import tags
from scrapy_biu.markup.nodes import ancestors, child_elements, neighbours
from scrapy_biu.reading.meaning import generators
from scrapy_biu.reading.meaning.marks import Finder, Marks

# The attributes by which a label names its panel.
_CONTROLS = ("aria-controls", "data-bs-target", "data-target")
_TOGGLE = (
    ":is([aria-expanded], [data-bs-toggle=collapse], [data-toggle=collapse])"
    ":is([aria-controls], [data-bs-target], [data-target])"
    ":not(input, select, [role=tab], [role=combobox], [aria-haspopup]:not([aria-haspopup=false]))"
)
_MENU_OR_DIALOG = (
    "nav, menu, dialog, body > header, [role=navigation], [role=banner], [role=menu],"
    "[role=menubar], [role=listbox], [role=dialog], [role=alertdialog], [role=tooltip], .modal"
)
_TAB_LINKS = ':scope > li > a[href^="#"], :scope > ul > li > a[href^="#"]'
_HIDDEN = "[hidden], [aria-hidden=true], [style*='display:none'], [style*='display: none']"
_LEVELS_APART = 4  # how far up from the labels and from the panels their common ancestor may be
_MOST_LINKED = 0.7  # of the text of a panel that is no menu


def mark_tabs(page: Finder, marks: Marks) -> None:
    """Show all panels, and move each label from its row to the start of its panel."""
    panels = page.by_role("tabpanel") + page.by_class(generators.TAB_PANELS)
    labels = page.by_role("tab") + page.by_class(generators.TAB_LABELS)
    for row in page.by_class(generators.TAB_LABEL_LISTS):
        if not row.select_one("[role=tab]"):
            labels += child_elements(row)
    for group in page.by_class(generators.TAB_GROUPS):
        labels += group.select(":scope > .tabs > label")
        panels += group.select(":scope > .blocks > div")
    links = [a for row in page.by_class(generators.TAB_LINK_LISTS) for a in row.select(_TAB_LINKS)]
    unnamed = _unnamed_panels(page, labels + links, panels)
    labels += unnamed
    panels += unnamed.values()

    panels = [panel for panel in dict.fromkeys(panels) if not panel.closest(_MENU_OR_DIALOG)]
    label_of = _paired(panels, list(dict.fromkeys(labels)))
    marks.shown.update(panels)
    _move_labels({panel: label_of[panel] for panel in panels if panel in label_of}, marks)
    for panel in page.by_class(generators.TAB_PANELS_AFTER_LABEL):
        if any(label.tag == "label" for label in neighbours(panel, forward=False, most=1)):
            marks.shown.add(panel)


def mark_accordions(page: Finder, marks: Marks) -> None:
    """Show each question that opens the element after it, and that answer."""
    named = page.by_class(generators.ACCORDION_PANELS)
    for label in page.by_class(generators.ACCORDION_LABELS):
        if label.tag == "button":
            named += neighbours(label, forward=True, most=1)
    for panel in named:
        if not panel.closest(_MENU_OR_DIALOG) and _holds_prose(panel):
            marks.shown.add(panel)
            labels = neighbours(panel, forward=False, most=1)
            marks.tags.update((label, "div") for label in labels if label.tag == "button")

    for label in page.root.select(_TOGGLE):
        if not label.closest(_MENU_OR_DIALOG) and (answer := _panel_after(label)):
            marks.shown.add(answer)
            if label.tag == "button" and not label.closest("h1,h2,h3,h4,h5,h6,dt,summary,p"):
                marks.tags[label] = "div"


def _panel_after(label: Element) -> Element | None:
    """The panel that a label names, if that comes right after it and holds prose."""
    name = _target(label)
    following = (neighbours(e, forward=True, most=1) for e in (label, *ancestors(label, 3)))
    panel = next((e for found in following for e in found if e.attr("id") == name), None)
    return panel if panel and not panel.matches(_MENU_OR_DIALOG) and _holds_prose(panel) else None


def _move_labels(label_of: dict[Element, Element], marks: Marks) -> None:
    """Put each label at the start of its panel, or just before a panel that is a code block."""
    before_code: dict[Node, list[Node]] = {}
    for panel, label in label_of.items():
        if not _can_move(label, panel, marks):
            continue
        stand_in = marks.moved[label] = Element(label.tag if label.tag.isalnum() else "div")
        marks.tags[stand_in] = label.tag if label.tag in tags.HEADINGS else "div"
        marks.contents[stand_in] = list(label)
        if marks.tags.get(panel, panel.tag) in tags.CODE:
            before_code[panel] = [stand_in, panel]
        else:
            marks.contents[panel] = [stand_in, *panel]
    for parent in {panel.parent for panel in before_code}:
        if isinstance(parent, Element):
            children = marks.content(parent)
            marks.contents[parent] = [n for c in children for n in before_code.get(c, [c])]


def _unnamed_panels(
    page: Finder, labels: list[Element], known: list[Element]
) -> dict[Element, Element]:
    """Panels with no role or class, by label: what a row of labels leads to, if some is hidden."""
    known_ids = {None, "", *(panel.attr("id") for panel in known)}
    labels = [label for label in labels if label.attr("role") or "#" in (label.attr("href") or "")]
    labels = [label for label in dict.fromkeys(labels) if _target(label) not in known_ids]
    by_id = {e.attr("id"): e for e in page.root.select("[id]")} if len(labels) > 1 else {}
    found: dict[Element, Element] = {}
    for row in _groups(labels):
        panels = {label: by_id.pop(_target(label)) for label in row if _target(label) in by_id}
        has_hidden = any(panel.matches(_HIDDEN) for panel in panels.values())
        if len(panels) > 1 and has_hidden and any(map(_holds_prose, panels.values())):
            found.update(panels)
    return found


def _target(label: Element) -> str | None:
    """The id of the panel that a label opens."""
    values = (label.attr(name) for name in (*_CONTROLS, "href"))
    return next((value.removeprefix("#") for value in values if value), None)


def _holds_prose(panel: Element) -> bool:
    """Whether this is an answer, and not a list of links or of filters."""
    size = sum(map(len, panel.stripped_strings))
    controls = panel.iter_elements(("a", "label", "button", "select"))
    linked = sum(len(text) for control in controls for text in control.stripped_strings)
    return linked < _MOST_LINKED * size


def _paired(panels: list[Element], labels: list[Element]) -> dict[Element, Element]:
    """The label of each panel: the one that names it, or else the one at its place in the row."""
    by_target = {_target(label): label for label in reversed(labels)}
    by_id = {label.attr("id"): label for label in labels}
    rows: defaultdict[tuple[Element, int], deque[list[Element]]] = defaultdict(deque)
    all_panels = set(panels)
    for row in _groups(labels):
        for ancestor in ancestors(row[0], _LEVELS_APART):
            rows[ancestor, len(row)].append(row)
            if ancestor in all_panels:  # labels inside a panel are for the tabs nested in it
                break

    label_of: dict[Element, Element] = {}
    taken: set[Element] = set()
    for group in _groups(panels):
        named = [
            by_target.get(panel.attr("id") or "") or by_id.get(panel.attr("aria-labelledby") or "")
            for panel in group
        ]
        row = [label for label in named if label and label not in taken]
        for ancestor in ancestors(group[0], _LEVELS_APART):
            near = rows[ancestor, len(group)]
            while near and near[0][0] in taken:
                near.popleft()
            if near and len(row) != len(group):
                row = near[0]
        if len(row) == len(group):
            label_of.update(zip(group, row, strict=True))
            taken.update(row)
    return label_of


def _groups(elements: Iterable[Element]) -> list[list[Element]]:
    """The elements by their parent, or by their list where each has an item of its own."""
    groups: defaultdict[object, list[Element]] = defaultdict(list)
    for element in elements:
        parent = element.parent
        in_item = type(parent) is Element and parent.tag == "li"
        groups[parent.parent if parent and in_item else parent].append(element)
    return list(groups.values())


def _can_move(label: Element, panel: Element, marks: Marks) -> bool:
    """Neither may hold the other, and a label that holds a panel is no label."""
    is_free = label not in marks.moved and panel not in marks.contents and label is not panel
    is_nested = panel in label.ancestors or label in panel.ancestors
    return is_free and not is_nested and not label.select_one("[role=tabpanel], [role=tab]")
