"""How few requests a focused crawl needs."""
