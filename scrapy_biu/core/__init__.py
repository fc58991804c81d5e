"""HTML in, units out. Nothing here knows of Scrapy."""
