"""Read-only queries that monitor crawls: their history, harvest curve and link tree."""
