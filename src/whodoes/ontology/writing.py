"""Writing an ontology so that reading it back gives the same concepts."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from whodoes.errors import UsageError, unknown_name
from whodoes.model import Concept
from whodoes.ontology.entries import one_line
from whodoes.ontology.hierarchy import Ontology
from whodoes.ontology.outline import outline_lines
from whodoes.ontology.vocabulary import OWL, RDF, RDFS, SKOS, WHODOES, concept_iri, ontology_iri

CSV_HEADER = (
    "id",
    "parent",
    "label",
    "alt_labels",
    "definition",
    "descriptions",
    "learned_descriptions",
)
_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS, "whodoes": WHODOES}
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_TYPE = NamedNode(RDF + "type")


def serialize_ontology(ontology: Ontology, format_name: str) -> bytes:
    """Return a file's content in one of `FORMATS`: skos, owl, csv or outline."""
    if format_name not in _WRITERS:
        raise unknown_name("ontology format", format_name, _WRITERS)
    return _WRITERS[format_name](ontology)


def _outline(ontology: Ontology) -> bytes:
    return "".join(f"{line}\n" for line in outline_lines(ontology)).encode(errors="replace")


def _csv(ontology: Ontology) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(CSV_HEADER)
    for c in ontology:
        cells = [[c.id], c.parents, [c.label], c.alt_labels, [c.definition or ""]]
        writer.writerow(map(_cell, [*cells, c.descriptions, c.learned_descriptions]))
    return file.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the BOM


def _cell(values: Iterable[str]) -> str:
    """Escape as an outline does. That also keeps a crawled "=" from starting a formula."""
    return " | ".join(re.sub(r"^[=+@-]|[\\|]", r"\\\g<0>", one_line(value)) for value in values)


def _skos(ontology: Ontology) -> bytes:
    scheme = NamedNode(ontology_iri(ontology.name))
    triples = [
        Triple(scheme, _TYPE, NamedNode(SKOS + "ConceptScheme")),
        Triple(scheme, NamedNode(SKOS + "prefLabel"), _literal(ontology.name)),
    ]
    for root in ontology.roots:
        top = NamedNode(concept_iri(ontology.name, root.id))
        triples.append(Triple(scheme, NamedNode(SKOS + "hasTopConcept"), top))
    for concept in ontology:
        node = NamedNode(concept_iri(ontology.name, concept.id))
        triples += [
            Triple(node, _TYPE, NamedNode(SKOS + "Concept")),
            Triple(node, NamedNode(SKOS + "inScheme"), scheme),
            *_statements(ontology, concept, SKOS + "prefLabel", SKOS + "broader"),
        ]
    return serialize(triples, format=RdfFormat.TURTLE, prefixes=_PREFIXES) or b""


def _owl(ontology: Ontology) -> bytes:
    header = NamedNode(ontology_iri(ontology.name))
    triples = [
        Triple(header, _TYPE, NamedNode(OWL + "Ontology")),
        Triple(header, NamedNode(RDFS + "label"), _literal(ontology.name)),
    ]
    # OWL 2 DL wants every annotation property declared, except its own.
    annotations = [SKOS + "altLabel", SKOS + "definition", WHODOES + "id"]
    annotations += [WHODOES + "conceptDescription", WHODOES + "learnedConceptDescription"]
    triples += [
        Triple(NamedNode(iri), _TYPE, NamedNode(OWL + "AnnotationProperty")) for iri in annotations
    ]
    for concept in ontology:
        node = NamedNode(concept_iri(ontology.name, concept.id))
        triples.append(Triple(node, _TYPE, NamedNode(OWL + "Class")))
        triples += _statements(ontology, concept, RDFS + "label", RDFS + "subClassOf")
    return serialize(triples, format=RdfFormat.RDF_XML, prefixes=_PREFIXES) or b""


def _statements(ontology: Ontology, concept: Concept, label: str, parent: str) -> Iterator[Triple]:
    node = NamedNode(concept_iri(ontology.name, concept.id))
    texts = {
        WHODOES + "id": [concept.id] if node.value != concept.id else [],
        label: [concept.label],
        SKOS + "altLabel": concept.alt_labels,
        SKOS + "definition": [concept.definition] if concept.definition else [],
        WHODOES + "conceptDescription": concept.descriptions,
        WHODOES + "learnedConceptDescription": concept.learned_descriptions,
    }
    for predicate, values in texts.items():
        yield from (Triple(node, NamedNode(predicate), _literal(value)) for value in values)
    for parent_id in concept.parents:
        yield Triple(node, NamedNode(parent), NamedNode(concept_iri(ontology.name, parent_id)))


def _literal(text: str) -> Literal:
    return Literal(one_line(_NOT_IN_XML.sub(" ", text)))


_WRITERS: dict[str, Callable[[Ontology], bytes]] = {
    "skos": _skos,
    "owl": _owl,
    "csv": _csv,
    "outline": _outline,
}
FORMATS = {"skos": ".ttl", "owl": ".owl", "csv": ".csv", "outline": ".txt"}
"""The formats that can be written, with their usual extensions."""


def format_of(path: Path | None) -> str:
    """Return the format that a file's name asks for. Without a file it is the outline."""
    for name, ending in FORMATS.items():
        if ending == (path.suffix.lower() if path else ".txt"):
            return name
    raise UsageError(f"Cannot tell a format from {path}. End it in {', '.join(FORMATS.values())}.")
