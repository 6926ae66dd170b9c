"""Long jobs, each in a process of its own that outlives whoever started it."""
