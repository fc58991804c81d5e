"""Fetching linked style sheets in a crawl. `fetcher.SheetFetcher` is the way in."""
