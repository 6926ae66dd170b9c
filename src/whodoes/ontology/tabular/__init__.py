"""Taxonomies in tables, as statistics offices and analysts save them."""

from whodoes.ontology.tabular.headers import has_header
from whodoes.ontology.tabular.reading import read_tables

__all__ = ["has_header", "read_tables"]
