from importlib.util import find_spec

from scrapy_biu.exporters import FEED_EXPORTERS  # noqa: F401

BOT_NAME = "scrapy-biu-example"
SPIDER_MODULES = ["example.spiders"]
if find_spec("scrapy_redis"):
    SPIDER_MODULES.append("example.distributed")

ADDONS = {"scrapy_biu.Addon": 500}

# For a crawler that already runs: selectors see the repaired page, and `response.text` stays.
BIU_NORMALIZE = "tree"

# For a RAG corpus: each whole document, its code and formulas, and a title and date to cite.
BIU_MAIN_CONTENT = "whole"
BIU_SPANS = True
BIU_METADATA_FIELD = "metadata"

# For fields from a site: what a visitor sees, as tables, labelled values and cards.
BIU_STYLESHEETS = "linked"
BIU_TABLES_FIELD = "tables"
BIU_PAIRS_FIELD = "pairs"
BIU_RECORDS_FIELD = "records"

ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS_PER_DOMAIN = 2
FEED_EXPORT_ENCODING = "utf-8"

# Nothing here needs a session or an open port.
COOKIES_ENABLED = False
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
