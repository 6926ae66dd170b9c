"""Getting documents: HTTP, robots.txt, sitemaps, the browser and archives."""
