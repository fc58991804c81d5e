"""The limits on style sheets. See docs/limits.rst.

A linked sheet that is past one is passed over, so it never costs a page its units.
"""

MAX_SHEETS = 200  # that one page links or imports
MAX_IMPORT_DEPTH = 8
MAX_SHEET_SIZE = 5 * 1024 * 1024
MAX_TOTAL_SIZE = 12 * 1024 * 1024  # of one page's linked sheets

# A step is about the time that Python takes to add an element to a list.
MAX_PARSE_STEPS = 5_000_000  # for one sheet
MAX_SHEET_STEPS = 5_000_000  # to match one linked sheet
MAX_LINKED_STEPS = 15_000_000  # to parse and match all of a page's linked sheets
MAX_VARIABLE_STEPS = 5_000_000

# Past these, only the rule or the value is left out.
MAX_NESTING = 32  # of blocks, of layers and of `var()`
MAX_CONDITION_NESTING = 6
LONGEST_SELECTOR = 1000
LONGEST_CONDITION = 1000
LONGEST_VALUE = 500

PARSED_CACHE_BYTES = 32 * 1024 * 1024
