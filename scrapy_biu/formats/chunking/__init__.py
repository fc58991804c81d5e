"""Passages that follow the sections of a page, and keep to a limit of characters or tokens."""
