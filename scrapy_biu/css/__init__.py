"""As much CSS as decides what is hidden, where lines break and what text means.

Once a sheet: `sheet` parses it, with `syntax`, `selectors`, `style`, `media` and `supports`.
Once a page: `links` finds its sheets, `matching` their elements, and `cascade` the winning values.
"""
