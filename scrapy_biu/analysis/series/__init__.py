"""Finding a page's main series of posts, cards or notices, for `page.records()`."""
