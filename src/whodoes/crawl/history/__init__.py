"""Watching a catalog's crawls: their history, their harvest, their tree and their pages."""
