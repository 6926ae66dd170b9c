"""Enriching a user's list of businesses: each row comes back with what its own site says."""
