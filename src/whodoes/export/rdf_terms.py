"""RDF terms from crawled text, valid in every syntax, and a writer of compact JSON-LD."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import groupby
from typing import BinaryIO
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Triple

from whodoes.model import without_folders
from whodoes.ontology.vocabulary import OWL, RDF, RDFS, SKOS, WHODOES
from whodoes.text.escaping import json_line, xml_safe
from whodoes.urls import origin_of, resolve

PREFIXES = {
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": SKOS,
    "prov": "http://www.w3.org/ns/prov#",
    "schema": "https://schema.org/",
    "whodoes": WHODOES,
}

Value = str | NamedNode | Literal | None

# Browsers let these stand in a path or a query, and RFC 3987 does not.
_NOT_IN_IRI = re.compile(r"[^\w.~:/?@!$&'()*+,;=%-]|%(?![0-9a-fA-F]{2})", re.ASCII)


@cache
def term(name: str) -> NamedNode:
    """Expand a name such as "schema:name"."""
    prefix, _, local = name.partition(":")
    return NamedNode(PREFIXES[prefix] + local)


def link(url: str | None) -> Value:
    """Return a web address as an IRI. Anything else stays text."""
    if not url or not (whole := resolve(url, url)):
        return url and without_folders(url)
    rest = whole.split("/", 3)[3]
    try:
        return NamedNode(f"{origin_of(whole)}/{_NOT_IN_IRI.sub(lambda m: quote(m[0]), rest)}")
    except ValueError:
        return url


def about(node: NamedNode, statements: Mapping[str, Value | Iterable[Value]]) -> Iterator[Triple]:
    """Yield a triple for each value that is not empty."""
    for name, values in statements.items():
        if values is None:
            continue
        for value in (values,) if isinstance(values, str | NamedNode | Literal) else values:
            if isinstance(value, str):
                if text := xml_safe(value).strip():
                    yield Triple(node, term(name), Literal(text))
            elif value is not None:
                yield Triple(node, term(name), value)


def write_jsonld(triples: Iterable[Triple], file: BinaryIO) -> None:
    """Write a node on each line. Pyoxigraph writes only the expanded form, with no @type."""
    file.write(f'{{"@context": {json_line(PREFIXES)},\n"@graph": ['.encode())
    separator = "\n"
    for subject, statements in groupby(triples, lambda triple: triple.subject):
        values: dict[str, list[object]] = defaultdict(list)
        for _, predicate, value in statements:
            if predicate == term("rdf:type"):
                values["@type"].append(_short(value))
            else:
                values[_short(predicate)].append(_value(value))
        node = {key: found[0] if len(found) == 1 else found for key, found in values.items()}
        file.write((separator + json_line({"@id": _short(subject), **node})).encode())
        separator = ",\n"
    file.write(b"\n]}\n")


def _value(value: object) -> object:
    if not isinstance(value, Literal):
        return {"@id": value.value if isinstance(value, NamedNode) else str(value)}
    if value.datatype == term("xsd:string"):
        return value.value
    return {"@value": value.value, "@type": _short(value.datatype)}


def _short(node: object) -> str:
    iri = node.value if isinstance(node, NamedNode) else str(node)
    for prefix, namespace in PREFIXES.items():
        if iri.startswith(namespace) and iri[len(namespace) :].isalnum():
            return f"{prefix}:{iri[len(namespace) :]}"
    return iri
