"""What a catalog learns: from people's decisions, and from its own records."""
