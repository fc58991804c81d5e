"""`SiteSpider`, which crawls one folder of a site: its scope, and what its responses say."""
