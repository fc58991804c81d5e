"""One look over a page for the markup that needs a special reading: formulas, code, tabs..."""

from collections import defaultdict
from collections.abc import Mapping

from turbohtml import Element

from scrapy_biu.css.style import Style
from scrapy_biu.markup import tags
from scrapy_biu.reading.meaning import generators, layout, lists, typography
from scrapy_biu.reading.meaning.code import mark_code
from scrapy_biu.reading.meaning.decoration import mark_decoration
from scrapy_biu.reading.meaning.elements import Classes
from scrapy_biu.reading.meaning.formulas import (
    MATH_TAGS,
    MAY_HOLD_TEX,
    TEX_ATTRIBUTES,
    mark_formulas,
)
from scrapy_biu.reading.meaning.images import mark_images
from scrapy_biu.reading.meaning.marks import Marks
from scrapy_biu.reading.meaning.roles import mark_roles
from scrapy_biu.reading.meaning.shadow import mark_shadow_roots
from scrapy_biu.reading.meaning.streaming import mark_streamed
from scrapy_biu.reading.meaning.tabs import CONTROLS, mark_accordions, mark_tabs

_TITLES = (*tags.HEADINGS, "dt", "caption", "figcaption")
_TAGS = ("pre", "img", *MATH_TAGS, "mjx-container", "script", "template", "q", *_TITLES)


def _with_any(attributes: tuple[str, ...]) -> str:
    return ",".join(f"[{name}]" for name in attributes)


def survey(root: Element, styles: Mapping[Element, Style], selected: set[Element]) -> Marks:
    """The marks of a page. Each search of the tree costs time, so the modules share a few."""
    marks, classes = Marks(), Classes(root)
    by_tag: defaultdict[str, list[Element]] = defaultdict(list)
    for element in root.iter_elements(_TAGS):
        by_tag[element.tag].append(element)
    with_role = root.select("[role]")

    mark_shadow_roots(by_tag["template"], marks)
    formulas = [e for tag in ("mjx-container", *MATH_TAGS) for e in by_tag[tag]]
    formulas = [*root.select(_with_any(TEX_ATTRIBUTES)), *formulas, *root.select(MAY_HOLD_TEX)]
    mark_formulas(formulas, by_tag["script"], classes, marks)
    mark_images(by_tag["img"], marks)
    mark_code(by_tag["pre"], classes, marks)
    mark_roles(with_role, marks)
    mark_tabs(with_role, classes, marks)
    mark_accordions(root.select(_with_any(CONTROLS)), marks)
    titles = [element for tag in _TITLES for element in by_tag[tag]]
    clipped = [element for element, style in styles.items() if style.clipped]
    mark_decoration(titles, clipped, classes, marks)

    floats = [element for element, style in styles.items() if style.floats]
    raised = [element for element, style in styles.items() if style.shifted == "top"]
    typography.mark_quotations(by_tag["q"], marks)
    typography.mark_drop_caps(floats, marks)
    typography.mark_raised_digits([*raised, *root.select(generators.CENTS)], marks)
    lists.mark_declared_items(root.select(generators.DECLARED_ITEMS), marks)
    lists.mark_typed_items(root.select(generators.TYPED_ITEMS), marks)
    lists.mark_floated_markers(floats, marks)
    layout.mark_layout_lists([e for tag in tags.HEADINGS for e in by_tag[tag]], classes, marks)
    layout.mark_headings(classes, marks)
    layout.mark_signatures(classes, marks)
    layout.mark_grids(classes, marks)
    mark_streamed(by_tag["template"], selected, marks)  # last, as it moves what others have marked
    return marks
