"""The inspector: a page's units, what the rules did to it, and what helps to write a rule."""
