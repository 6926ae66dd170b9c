"""Readers of the formats other than HTML. None fetches what a document refers to."""
