"""The published matchers and the crawling teams."""
