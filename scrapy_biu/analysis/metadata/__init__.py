"""A page's title, authors, dates and the like. It loads on first use."""
