"""`SiteSpider`, which crawls one folder of a site: its scope, its pages and its sitemaps."""
