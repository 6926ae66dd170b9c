"""What the pages and the API share about crawls, ontologies and research."""
