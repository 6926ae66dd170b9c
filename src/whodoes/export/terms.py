"""Making RDF terms out of crawled text, such that every syntax can hold them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Triple

from whodoes.ontology.vocabulary import OWL, RDF, RDFS, SKOS, WHODOES
from whodoes.text.escaping import xml_safe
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
        return url
    rest = whole.split("/", 3)[3]
    try:
        return NamedNode(f"{origin_of(whole)}/{_NOT_IN_IRI.sub(lambda m: quote(m[0]), rest)}")
    except ValueError:
        return url


def about(node: NamedNode, statements: dict[str, Value | Iterable[Value]]) -> Iterator[Triple]:
    """Yield a triple for each value that is there."""
    for name, values in statements.items():
        if values is None:
            continue
        for value in (values,) if isinstance(values, str | NamedNode | Literal) else values:
            if isinstance(value, str):
                if text := xml_safe(value).strip():
                    yield Triple(node, term(name), Literal(text))
            elif value is not None:
                yield Triple(node, term(name), value)
