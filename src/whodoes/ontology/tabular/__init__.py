"""Taxonomies in tables, as statistics offices and analysts save them."""

from whodoes.ontology.tabular.concept_rows import read_tables
from whodoes.ontology.tabular.headers import has_header
from whodoes.ontology.tabular.listed_paths import read_listed_paths, with_quoted_lists

__all__ = ["has_header", "read_listed_paths", "read_tables", "with_quoted_lists"]
