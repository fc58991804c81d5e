from importlib.util import find_spec

from scrapy_biu.exporters import FEED_EXPORTERS  # noqa: F401

BOT_NAME = "scrapy-biu-example"
SPIDER_MODULES = ["example.spiders"]
if find_spec("scrapy_redis"):
    SPIDER_MODULES.append("example.distributed")

ADDONS = {"scrapy_biu.Addon": 500}
BIU_MAIN_CONTENT = True

ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS_PER_DOMAIN = 2
FEED_EXPORT_ENCODING = "utf-8"

# Nothing here needs a session or an open port.
COOKIES_ENABLED = False
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
