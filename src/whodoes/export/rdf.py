"""RDF on schema.org, SKOS and PROV, with the terms of vocabulary.ttl.

Every node has an IRI, so the same catalog always gives the same graph.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from importlib.resources import files
from typing import Any, BinaryIO

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize
from sqlalchemy import Connection, bindparam, select

from whodoes.catalog import Entry
from whodoes.catalog.entries import read_entries
from whodoes.catalog.properties import stored_ontology
from whodoes.catalog.providers import Provider
from whodoes.catalog.providers.queries import providers_where
from whodoes.catalog.schema import runs, sightings, urls
from whodoes.export.exporter import Exporter, Selection, catalog_mark, timestamp
from whodoes.export.rdf_terms import PREFIXES, Value, about, link, term, write_jsonld
from whodoes.model import FIELDS, LIKELY, Address, FieldSpec, Match, Record, is_empty
from whodoes.ontology import serialize_ontology
from whodoes.ontology.vocabulary import concept_iri
from whodoes.review.learned import list_learned, with_learned

_SEEN = (
    select(urls.c.url, sightings.c.run_id)
    .join_from(sightings, urls, urls.c.id == sightings.c.page_id)
    .where(sightings.c.record_id == bindparam("record"), ~sightings.c.gone)
    .order_by(sightings.c.page_id)
)


def _write(selection: Selection, file: BinaryIO, syntax: str) -> int:
    triples = _CatalogTriples(selection.connection).triples(selection)
    if syntax == "jsonld":
        write_jsonld(triples, file)
    else:
        serialize(triples, file, RdfFormat.from_extension(syntax), prefixes=PREFIXES)
    return selection.size


TURTLE = Exporter("Turtle", "ttl", "text/turtle", partial(_write, syntax="ttl"))
JSONLD = Exporter("JSON-LD", "jsonld", "application/ld+json", partial(_write, syntax="jsonld"))
RDFXML = Exporter("RDF/XML", "rdf", "application/rdf+xml", partial(_write, syntax="rdf"))


class _CatalogTriples:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._base = f"urn:whodoes:catalog:{catalog_mark(connection)}"
        self._ontology = stored_ontology(connection)

    def triples(self, selection: Selection) -> Iterator[Triple]:
        yield from _vocabulary()
        if self._ontology:
            taught = with_learned(self._ontology, list_learned(self._connection))
            yield from _turtle(serialize_ontology(taught, "skos"))
        yield from self._runs()
        for provider, chosen in providers_where(self._connection, selection.condition):
            yield from self._provider(provider)
            entries = [e for e in provider.entries if selection.by == "provider" or e.id in chosen]
            # A provider that has other records does not hold its doubtful ones.
            if selection.by == "record" and (rest := chosen - {entry.id for entry in entries}):
                entries += read_entries(self._connection, sorted(rest))
            for entry in entries:
                yield from self._service(entry, self._node("provider", provider.id))

    def _node(self, *path: object) -> NamedNode:
        return NamedNode(":".join(map(str, (self._base, *path))))

    def _concept(self, concept_id: str) -> NamedNode:
        return NamedNode(concept_iri(self._ontology.name if self._ontology else "", concept_id))

    def _main_activity(self, matches: Sequence[Match]) -> dict[str, Value]:
        """Triples have no order, so the first match needs a property of its own."""
        if not matches:
            return {}
        main = matches[0]
        return {
            "whodoes:mainActivity": self._concept(main.concept_id),
            "whodoes:surelyWithin": self._concept(main.sure["id"]) if main.sure else None,
        }

    def _runs(self) -> Iterator[Triple]:
        for run in self._connection.execute(select(runs).order_by(runs.c.id)).all():
            yield from about(
                self._node("run", run.id),
                {
                    "rdf:type": term("prov:Activity"),
                    "rdfs:label": f"whodoes {run.command}",
                    "prov:startedAtTime": _time(run.started_at),
                    "prov:endedAtTime": _time(run.ended_at),
                },
            )

    def _provider(self, provider: Provider) -> Iterator[Triple]:
        node = self._node("provider", provider.id)
        places, seen = {}, Counter[int]()
        for branch in provider.branches:
            key = branch.record_ids[0]  # a company's one record gives all its offices
            office = ("office", seen[key]) if seen[key] else ()
            places[self._node("provider", provider.id, "branch", key, *office)] = branch
            seen[key] += 1
        yield from about(
            node,
            {
                "rdf:type": [term("whodoes:ProviderMetadata"), term("schema:Organization")],
                "schema:identifier": str(provider.id),
                "skos:note": provider.note,
                "whodoes:shortlisted": Literal(True) if provider.shortlisted else None,
                "whodoes:doubtful": _doubtful(provider.record),
                **self._main_activity(provider.matches),
            },
        )
        yield from about(node, _properties(provider.record, "provider", {"address": places}))
        for place, branch in places.items():
            yield from _address(place, branch.address, branch.phones)

    def _service(self, entry: Entry, provider: NamedNode) -> Iterator[Triple]:
        record, node = entry.record, self._node("record", entry.id)
        concepts = [self._concept(match.concept_id) for match in entry.matches]
        matches = [self._node("record", entry.id, "match", n) for n in range(len(concepts))]
        calls = [
            self._node("record", entry.id, "operation", n) for n in range(len(record.operations))
        ]
        seen = self._connection.execute(_SEEN, {"record": entry.id}).all()
        kinds = ["whodoes:ServiceMetadata", "schema:Service", "prov:Entity"]
        yield from about(
            node,
            {
                "rdf:type": map(term, kinds + ["schema:WebAPI"] * bool(calls)),
                "schema:identifier": str(entry.id),
                "schema:description": record.description,
                "schema:provider": provider,
                "whodoes:isProvidedBy": provider,
                "whodoes:linkedConcepts": concepts,
                "whodoes:match": matches,
                **self._main_activity(entry.matches),
                "whodoes:doubtful": _doubtful(record),
                "prov:wasDerivedFrom": [link(row.url) for row in seen],
                "prov:wasGeneratedBy": self._node("run", max(r.run_id for r in seen))
                if seen
                else None,
            },
        )
        yield from about(node, _properties(record, "record", {"operations": calls}))
        for match_node, concept, match in zip(matches, concepts, entry.matches, strict=True):
            yield from about(
                match_node,
                {
                    "rdf:type": term("whodoes:Match"),
                    "whodoes:concept": concept,
                    "whodoes:score": Literal(f"{match.score:.4f}", datatype=term("xsd:decimal")),
                    "whodoes:matcher": match.matcher,
                },
            )
            yield Triple(concept, term("whodoes:linkedMetadata"), node)
        for call, operation in zip(calls, record.operations, strict=True):
            yield from about(
                call,
                {
                    "rdf:type": term("whodoes:Operation"),
                    "schema:name": operation.name,
                    "schema:description": operation.description,
                    "whodoes:input": operation.inputs,
                    "whodoes:output": operation.outputs,
                },
            )


def _vocabulary() -> Iterator[Triple]:
    """Yield vocabulary.ttl, and a declaration for each property of our own that it lacks."""
    written = list(_turtle((files("whodoes.export") / "vocabulary.ttl").read_bytes()))
    yield from written
    declared = {triple.subject for triple in written}
    for spec in FIELDS.values():
        if spec.rdf and spec.rdf.startswith("whodoes:") and term(spec.rdf) not in declared:
            kind = "owl:ObjectProperty" if spec.kind == "url" else "owl:DatatypeProperty"
            yield from about(term(spec.rdf), {"rdf:type": term(kind), "rdfs:label": spec.label})


def _properties(
    record: Record, subject: str, nodes: Mapping[str, Iterable[NamedNode]]
) -> dict[str, list[Value]]:
    """Return the fields of a "provider" or a "record". `nodes` stand for the structured ones."""
    properties: dict[str, list[Value]] = {}
    for name, spec in FIELDS.items():
        if spec.rdf and spec.rdf_on in (subject, "both"):
            values = nodes[name] if name in nodes else _values(spec, getattr(record, name))
            properties.setdefault(spec.rdf, []).extend(values)
    return properties


def _values(spec: FieldSpec, value: Any) -> Iterable[Value]:
    if spec.kind in ("number", "integer", "flag") and not is_empty(value):
        return (Literal(x or type(x)()) for x in (value if spec.many else [value]))  # never "-0"
    return map(link, spec.texts(value)) if spec.kind == "url" else spec.texts(value)


def _address(node: NamedNode, address: Address, phones: tuple[str, ...]) -> Iterator[Triple]:
    return about(
        node,
        {
            "rdf:type": term("schema:PostalAddress"),
            "schema:name": address.text,
            "schema:addressLocality": address.locality,
            "schema:addressRegion": address.region,
            "schema:postalCode": address.postcode,
            "schema:addressCountry": address.country,
            "schema:telephone": phones,
        },
    )


def _doubtful(record: Record) -> Literal | None:
    return Literal(True) if record.probability < LIKELY else None


def _turtle(content: bytes) -> Iterator[Triple]:
    return (quad.triple for quad in parse(content, RdfFormat.TURTLE))


def _time(seconds: float | None) -> Literal | None:
    return Literal(timestamp(seconds), datatype=term("xsd:dateTime")) if seconds else None
