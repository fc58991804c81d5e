"""Other shapes of a page: Markdown and chunks from its units, and the rest from its model."""
