"""OWL/XML, which spells out axioms and is no RDF syntax."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from whodoes.ontology.graph import Statement
from whodoes.ontology.vocabulary import OWL, RDF, RDFS, SKOS

_XML = "{http://www.w3.org/XML/1998/namespace}"


class OwlXml:
    """Turns the axioms of OWL/XML that make a class tree into statements."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._base = root.get(_XML + "base") or root.get("ontologyIRI") or ""
        self._prefixes = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "skos": SKOS}
        for prefix in root.iterfind("{*}Prefix"):
            self._prefixes[prefix.get("name", "")] = prefix.get("IRI", "")

    def statements(self) -> Iterator[Statement]:
        for axiom in self._root:
            parts = [part for part in axiom if _kind(part) != "Annotation"]
            match _kind(axiom), [_kind(part) for part in parts]:
                case "Declaration", ["Class"]:
                    yield self._iri(parts[0]), RDF + "type", OWL + "Class", None
                case ("SubClassOf", ["Class", _]) | (
                    "EquivalentClasses",
                    ["Class", "ObjectIntersectionOf"],
                ):
                    yield from self._subclass(parts[0], parts[1])
                case "ClassAssertion", ["Class", _]:
                    yield self._iri(parts[1]), RDF + "type", self._iri(parts[0]), None
                case "AnnotationAssertion" | "DataPropertyAssertion", [_, _, "Literal"]:
                    tag = parts[2].get(_XML + "lang", "").lower()
                    yield self._iri(parts[1]), self._iri(parts[0]), parts[2].text or "", tag
                case "AnnotationAssertion" | "ObjectPropertyAssertion", [_, _, _]:
                    yield self._iri(parts[1]), self._iri(parts[0]), self._iri(parts[2]), None

    def _subclass(self, child: Element, above: Element) -> Iterator[Statement]:
        for parent in above if _kind(above) == "ObjectIntersectionOf" else [above]:
            if _kind(parent) == "Class":
                yield self._iri(parent), RDF + "type", OWL + "Class", None
                yield self._iri(child), RDFS + "subClassOf", self._iri(parent), None

    def _iri(self, element: Element) -> str:
        text = (element.text or "").strip()
        short = text if _kind(element) == "AbbreviatedIRI" else element.get("abbreviatedIRI")
        if short:
            prefix, _, name = short.rpartition(":")
            return self._prefixes.get(prefix, f"{prefix}:") + name
        iri = element.get("IRI", text)
        if iri.startswith("#"):
            return self._base.rstrip("#") + iri
        return iri if ":" in iri else self._base + iri


def _kind(element: Element) -> str:
    return element.tag.rpartition("}")[2]
