"""The work behind `scrapy biu`."""
