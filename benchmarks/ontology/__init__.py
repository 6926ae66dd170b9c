"""Time and memory to load an ontology."""
