"""Quality and speed of search, similar records and clusters."""
