"""RDF on schema.org, SKOS and PROV, with the terms of vocabulary.ttl.

Every node has an IRI, so the same catalog always gives the same graph.
"""

from collections.abc import Iterator
from importlib.resources import files
from typing import BinaryIO

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize
from sqlalchemy import Connection, bindparam, select

from whodoes.catalog import Entry
from whodoes.catalog.ontologies import stored_ontology
from whodoes.catalog.providers import Provider
from whodoes.catalog.providers.queries import providers_where
from whodoes.catalog.schema import runs, sightings, urls
from whodoes.export.jsonld import write_jsonld
from whodoes.export.selection import Selection, catalog_mark, timestamp
from whodoes.export.terms import PREFIXES, about, link, term
from whodoes.model import Address
from whodoes.ontology import serialize_ontology
from whodoes.ontology.vocabulary import concept_iri
from whodoes.review.learned import list_learned, with_learned

_SEEN = (
    select(urls.c.url, sightings.c.run_id)
    .join_from(sightings, urls, urls.c.id == sightings.c.page_id)
    .where(sightings.c.record_id == bindparam("record"), ~sightings.c.gone)
    .order_by(sightings.c.page_id)
)


def write_rdf(selection: Selection, file: BinaryIO, syntax: str) -> int:
    triples = _Graph(selection.connection).triples(selection)
    if syntax == "jsonld":
        write_jsonld(triples, file)
    else:
        serialize(triples, file, RdfFormat.from_extension(syntax), prefixes=PREFIXES)
    return selection.size


class _Graph:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._base = f"urn:whodoes:catalog:{catalog_mark(connection)}"
        self._ontology = stored_ontology(connection)

    def triples(self, selection: Selection) -> Iterator[Triple]:
        yield from _turtle((files("whodoes.export") / "vocabulary.ttl").read_bytes())
        if self._ontology:
            taught = with_learned(self._ontology, list_learned(self._connection))
            yield from _turtle(serialize_ontology(taught, "skos"))
        yield from self._runs()
        for provider, chosen in providers_where(self._connection, selection.condition):
            yield from self._provider(provider)
            for entry in provider.entries:
                if selection.by == "provider" or entry.id in chosen:
                    yield from self._service(entry, self._node("provider", provider.id))

    def _node(self, *path: object) -> NamedNode:
        return NamedNode(":".join(map(str, (self._base, *path))))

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
        record = provider.record
        places = {
            self._node("provider", provider.id, "branch", branch.record_ids[0]): branch
            for branch in provider.branches
        }
        yield from about(
            self._node("provider", provider.id),
            {
                "rdf:type": [term("whodoes:ProviderMetadata"), term("schema:Organization")],
                "schema:identifier": str(provider.id),
                "schema:name": record.name,
                "schema:description": record.introduction,
                "schema:telephone": record.phones,
                "schema:faxNumber": record.faxes,
                "schema:email": record.emails,
                "schema:url": link(record.website),
                "schema:address": places,
                "skos:note": provider.note,
                "whodoes:shortlisted": Literal(True) if provider.shortlisted else None,
            },
        )
        for node, branch in places.items():
            yield from _address(node, branch.address, branch.phones)

    def _service(self, entry: Entry, provider: NamedNode) -> Iterator[Triple]:
        record, node = entry.record, self._node("record", entry.id)
        name = self._ontology.name if self._ontology else ""
        concepts = [NamedNode(concept_iri(name, match.concept_id)) for match in entry.matches]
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
                "schema:name": record.name,
                "schema:description": record.description,
                "schema:category": record.tags,
                "schema:areaServed": record.area_served,
                "schema:url": link(record.profile_url),
                "schema:provider": provider,
                "whodoes:isProvidedBy": provider,
                "whodoes:serviceDescription": record.descriptions,
                "whodoes:linkedConcepts": concepts,
                "whodoes:match": matches,
                "whodoes:operation": calls,
                "prov:wasDerivedFrom": [link(row.url) for row in seen],
                "prov:wasGeneratedBy": self._node("run", max(r.run_id for r in seen))
                if seen
                else None,
            },
        )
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


def _turtle(content: bytes) -> Iterator[Triple]:
    return (quad.triple for quad in parse(content, RdfFormat.TURTLE))


def _time(seconds: float | None) -> Literal | None:
    return Literal(timestamp(seconds), datatype=term("xsd:dateTime")) if seconds else None
