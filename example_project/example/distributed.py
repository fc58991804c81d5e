import time
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy_redis.spiders import RedisMixin

from example.spiders.site import ExampleSpider


class DistributedSpider(ExampleSpider, RedisMixin):
    """The site spider with its queue and its seen URLs in Redis. Start as many as you like."""

    name = "distributed"
    custom_settings = {
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "SCHEDULER_PERSIST": True,  # or the first worker to finish would clear the queue
        # Longer than Scrapy's five seconds between looks at the queue, with time for a slow page.
        "MAX_IDLE_TIME_BEFORE_CLOSE": 30,
    }

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.setup_redis(crawler)
        crawler.signals.connect(spider.restart_idle_clock, signals.response_received)
        return spider

    def restart_idle_clock(self) -> None:
        # scrapy-redis counts idle time from the last start URL, however busy the worker was since.
        self.spider_idle_start_time = int(time.time())
