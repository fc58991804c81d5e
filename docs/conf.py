"""How Sphinx builds the manual. `make docs` runs it, and it needs no network."""

import re
from configparser import ConfigParser
from pathlib import Path

from docutils import nodes
from sphinx.util.logging import getLogger

setup_cfg = ConfigParser()
setup_cfg.read(Path(__file__).parent.parent / "setup.cfg", "utf-8")

project = "scrapy-biu"
author = setup_cfg["metadata"]["author"]
release = setup_cfg["metadata"]["version"]

extensions = ["sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["_build"]
default_role = "literal"  # docstrings put code in single backticks

autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

# A name of ours that leads nowhere is an error. Those of other packages would need the network.
nitpicky = True
nitpick_ignore_regex = [
    ("py:.*", r"(?!scrapy_biu\.).*"),
    ("py:class", r".*\.(Link|Cell)"),  # parts of a unit, which are not exported
]

html_theme = "sphinx_rtd_theme"
html_theme_options = {"navigation_depth": 3}
html_show_copyright = False
html_static_path = ["_static"]
html_css_files = ["manual.css"]

PAGE_LINK = re.compile(r"(?:docs/)?([\w-]+)\.rst(?:#([\w-]+))?")


def resolve_page_links(app, doctree, docname):
    """Point a link such as `units.rst#spans` at the built page, and warn if it leads nowhere.

    The pages link to each other's source files, so that they can also be read on a forge.
    """
    for link in doctree.findall(nodes.reference):
        if match := PAGE_LINK.fullmatch(link.get("refuri", "")):
            page, section = match.groups()
            if page not in app.env.found_docs or (
                section and section not in app.env.get_doctree(page).ids
            ):
                getLogger(__name__).warning("broken link: %s", match[0], location=link)
            fragment = f"#{section}" if section else ""
            link["refuri"] = app.builder.get_relative_uri(docname, page) + fragment
            link["internal"] = True


def setup(app):
    app.connect("doctree-resolved", resolve_page_links)
