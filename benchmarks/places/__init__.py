"""Finding places by their categories."""
