"""What changed on a page: the comparison, the history that keeps pages for it, and the report."""
