"""Pages that list many businesses."""
