"""The fields that an item can have beside its units. See docs/architecture.rst to add one.

Each is named after the method of `Page` that gives it. From this table it gets its setting
`BIU_<NAME>_FIELD`, its short form in the log, a format of the command and a part of the inspector.
"""

from typing import NamedTuple


class Field(NamedTuple):
    """What there is to know about a field without computing it."""

    type: type
    noun: str | None = None  # for the log, as in "<3 tables>". Without one, it shows the value
    is_whole_page: bool = False  # the page in another form, which the inspector leaves out
    needs_all_keys: bool = False  # reads keys of the units that BIU_UNIT_FIELDS may leave out


FIELDS = {
    "xhtml": Field(str, "character", is_whole_page=True),
    "tree": Field(dict, "tree", is_whole_page=True),
    "markdown": Field(str, "character", is_whole_page=True, needs_all_keys=True),
    "metadata": Field(dict),
    "tables": Field(list, "table"),
    "pairs": Field(list, "pair"),
    "records": Field(list, "record"),
    "product": Field(dict),
    "entries": Field(list, "row"),
}
