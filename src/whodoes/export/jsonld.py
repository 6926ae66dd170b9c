"""Compact JSON-LD, a node to a line. Pyoxigraph writes only the expanded form, with no @type."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import BinaryIO

from pyoxigraph import Literal, NamedNode, Triple

from whodoes.export.terms import PREFIXES, term
from whodoes.text.escaping import json_line


def write_jsonld(triples: Iterable[Triple], file: BinaryIO) -> None:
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
