"""Other shapes of a page, as functions of its units."""
