"""The crawl: what to fetch next, and what to make of each answer."""
