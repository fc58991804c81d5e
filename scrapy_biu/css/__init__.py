"""As much CSS as decides what is hidden, where lines break and what text means.

Once a sheet: `sheet` parses it, with `syntax`, `selectors`, `style` and `conditions`.
Once a page: `links` and `ordering` find its sheets, `matching` their elements, and `cascade` the
winning values, with `variables`. `gathering` is for those who fetch or read the sheets.
"""
