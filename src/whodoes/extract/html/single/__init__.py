"""Pages about one business: a directory's profile of it, or a page of its own site."""
