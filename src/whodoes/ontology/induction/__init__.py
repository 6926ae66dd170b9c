"""Proposing an ontology from what businesses say of themselves."""
