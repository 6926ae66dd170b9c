"""Ontologies: the type, the files that they are read from and written to, and their checks."""

from whodoes.ontology.checks import Problem
from whodoes.ontology.entries import ReadingOptions
from whodoes.ontology.hierarchy import Ontology
from whodoes.ontology.loading import (
    branch,
    built_in_names,
    check_ontology,
    load_ontology,
    read_ontology,
    topic_ontology,
)
from whodoes.ontology.vocabulary import concept_iri
from whodoes.ontology.writing import FORMATS, format_of, serialize_ontology

__all__ = [
    "FORMATS",
    "Ontology",
    "Problem",
    "ReadingOptions",
    "branch",
    "built_in_names",
    "check_ontology",
    "concept_iri",
    "format_of",
    "load_ontology",
    "read_ontology",
    "serialize_ontology",
    "topic_ontology",
]
