"""Formal contexts and their concept lattices."""
