"""The Scrapy components. This is the only code that keeps state from one page to the next."""
