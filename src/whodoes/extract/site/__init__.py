"""Judging a site as a whole, from the evidence of its pages. Nothing here reads HTML."""
