"""The published methods, teams of crawlers, concept lattices and evaluation."""
