"""The RDF namespaces that ontologies use, and the IRIs of concepts."""

import re
from contextlib import suppress
from urllib.parse import quote

from pyoxigraph import NamedNode

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
WHODOES = "urn:whodoes:terms#"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"


def ontology_iri(name: str) -> str:
    return f"urn:whodoes:ontology:{quote(name, safe='', errors='replace')}"


def concept_iri(ontology_name: str, concept_id: str) -> str:
    """Return the id if it is an IRI, and otherwise one made from it."""
    if concept_id.startswith(("http://", "https://", "urn:")):
        with suppress(ValueError):
            return NamedNode(concept_id).value
    return f"{ontology_iri(ontology_name)}#{quote(concept_id, safe='', errors='replace')}"


def local_name(iri: str) -> str:
    return re.split(r"[/#:]", iri.rstrip("/#"))[-1]
