"""Taxonomies in tables, as statistics offices and analysts save them."""

from whodoes.ontology.tabular.concept_rows import read_tables
from whodoes.ontology.tabular.headers import has_header

__all__ = ["has_header", "read_tables"]
