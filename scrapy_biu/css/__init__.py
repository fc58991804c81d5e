"""As much CSS as decides what is hidden, where lines break and what text means.

Once a sheet: `sheet` parses it, with `syntax`, `selectors`, `style`, `media` and `supports`.
Once a page: `links` and `ordering` find its sheets, `matching` and `finder` their elements, and
`cascade` the winning values. `gathering` is for those who fetch or read the sheets.
"""
