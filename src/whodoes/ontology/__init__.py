"""Ontologies: the type, and the files that they are read from."""

from whodoes.ontology.hierarchy import Ontology
from whodoes.ontology.loading import load_ontology

__all__ = ["Ontology", "load_ontology"]
