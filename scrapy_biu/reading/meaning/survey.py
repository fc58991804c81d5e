"""One look over a page for the markup that needs a special reading: formulas, code, tabs..."""

from collections.abc import Mapping

from turbohtml import Element

from scrapy_biu.css.style import Style
from scrapy_biu.reading.meaning.code import mark_code
from scrapy_biu.reading.meaning.decoration import mark_decoration
from scrapy_biu.reading.meaning.formulas import mark_formulas
from scrapy_biu.reading.meaning.layout import mark_layout, mark_roles
from scrapy_biu.reading.meaning.lists import mark_lists
from scrapy_biu.reading.meaning.marks import Finder, Marks
from scrapy_biu.reading.meaning.tabs import mark_accordions, mark_tabs
from scrapy_biu.reading.meaning.templates import mark_shadow_roots, mark_streamed
from scrapy_biu.reading.meaning.typography import mark_images, mark_typography


def survey(root: Element, styles: Mapping[Element, Style], selected: set[Element]) -> Marks:
    """The marks of a page. The order counts, since each step sees the marks of those before."""
    page, marks = Finder(root, styles), Marks()
    mark_shadow_roots(page, marks)
    mark_formulas(page, marks)
    mark_images(page, marks)
    mark_code(page, marks)
    mark_roles(page, marks)
    mark_tabs(page, marks)
    mark_accordions(page, marks)
    mark_decoration(page, marks)
    mark_typography(page, marks)
    mark_lists(page, marks)
    mark_layout(page, marks)
    mark_streamed(page, selected, marks)  # last, as it moves what others have marked
    return marks
