"""RDF that describes services or organisations.

Classes and properties go by the last part of their IRI, which serves schema.org, FOAF, vCard, ORG,
GoodRelations, DCAT, CPSV, OWL-S and the Minimal Service Model alike.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from whodoes.extract.documents.json_lists import read_list
from whodoes.extract.documents.services import (
    MAX_PARAMETERS,
    parameter,
    parameters,
    prose,
    service_record,
)
from whodoes.extract.documents.signatures import (
    JSON_LD_MARKERS,
    has_json_key,
    is_comments,
    xml_root,
)
from whodoes.extract.documents.trees import load_json
from whodoes.extract.html.data.items import fields_of, to_record
from whodoes.extract.html.data.structured import BUSINESS_TYPE
from whodoes.extract.html.document import Document
from whodoes.extract.html.records import completed
from whodoes.extract.reader import DocumentHead, RawDocument, Reader
from whodoes.model import Operation, Record
from whodoes.ontology.graph import Statement
from whodoes.ontology.rdf_syntax import (
    TURTLE_OPENING,
    json_ld_statements,
    turtle_statements,
    xml_statements,
)
from whodoes.ontology.vocabulary import RDF, local_name

_SERVICE = re.compile(r"(?:Public|Data|Web|Government|Taxi)?Service|WebAPI|(?:Service)?Profile")
_ORGANISATION = re.compile(r"\w*Organisation|BusinessEntity|LegalEntity|(?:Service)?Provider")
_PROVIDERS = ("provider", "isProvidedBy", "providedBy", "hasCompetentAuthority", "publisher")
# Other vocabularies' properties, under the names that schema.org has for them.
_SYNONYMS = {
    synonym: name
    for name, synonyms in {
        "name": "serviceName fn organization-name",
        "title": "label prefLabel",
        "description": "serviceDescription textDescription comment abstract purpose note",
        "telephone": "hasTelephone",
        "email": "mbox hasEmail",
        "url": "hasURL page landingPage endpointURL",
        "tags": "keyword keywords",
        "address": "hasAddress adr siteAddress registeredAddress hasSite hasPrimarySite "
        "hasRegisteredSite",
        "street": "thoroughfare",
        "locality": "postName",
        "country": "country-name",
        "value": "hasValue",
    }.items()
    for synonym in synonyms.split()
}
_NESTED = frozenset({
    "geo", "address", "location", "contactPoint", "telephone", "email", "areaServed",
    "aggregateRating", "openingHoursSpecification",
})  # fmt: skip
_HYDRA = re.compile(
    r'"(?:hydra:member|(?:hydra:)?PartialCollectionView)"|"@type"\s*:\s*"Collection"'
)
_NEWS_FEED = "http://purl.org/rss/1.0/"
_MAX_DEPTH = 3
_MAX_VALUES = 10
_SCHEMA_ORG = {"@vocab": "http://schema.org/", "id": "@id", "type": "@type"}


def _is_turtle(head: DocumentHead) -> bool | None:
    return bool(TURTLE_OPENING.match(head.text)) or (None if is_comments(head) else False)


def _is_rdf_xml(head: DocumentHead) -> bool | None:
    if (root := xml_root(head)) is None:
        return None
    is_rdf = root.name == f"{RDF} RDF" or f"{RDF} about" in root.attributes
    return is_rdf and _NEWS_FEED not in root.namespaces


def _json_ld_statements(text: str, path: Path) -> Iterable[Statement]:
    return json_ld_statements(json.dumps(_without_remote_contexts(load_json(text, path))), path)


def _read(parse: Callable[[str, Path], Iterable[Statement]], document: RawDocument) -> list[Record]:
    """Return a record for each organisation, and for each service with its provider's contacts."""
    graph = _Graph(parse(document.text, document.name))
    place, regions = Document("", document.url), document.regions

    @cache
    def record_of(node: str, name: str | None = None) -> Record | None:
        fields = fields_of(graph.item(node))
        record = to_record(place, fields if name is None else {"name": [name]} | fields, regions)
        texts = dict.fromkeys(filter(None, map(prose, fields.get("description", ()))))
        return record and replace(record, descriptions=tuple(texts))

    services = [node for node in graph.nodes if any(map(_SERVICE.fullmatch, graph.types(node)))]
    records, done = [], set(services)
    for node in services:
        providers = [(other, record_of(other)) for other in graph.values(node, *_PROVIDERS)]
        owner, provider = next(((n, found) for n, found in providers if found), (node, None))
        if not (record := record_of(node, provider.name if provider else None)):
            continue
        if provider and provider.name == record.name:  # two nodes describe one business
            done.add(owner)
            records.append(completed(record, provider))
        else:
            records.append(_service(record, provider, list(graph.operations(node, record.name))))
    organisations = (node for node in graph.nodes if node not in done and graph.is_business(node))
    return list(dict.fromkeys([*records, *filter(None, map(record_of, organisations))]))


def _read_json_ld(document: RawDocument) -> Iterable[Record]:
    """A paged API, or one with classes of its own, is read as any list in JSON."""
    is_paged = _HYDRA.search(document.text)
    if not is_paged and (records := _read(_json_ld_statements, document)):
        return records
    return read_list(document, is_expected=bool(is_paged))


def _service(record: Record, provider: Record | None, operations: Sequence[Operation]) -> Record:
    if operations:
        described = service_record(record.name, record.descriptions, operations)
        record = completed(described, record)
    if provider:
        about = ". ".join((provider.name, *provider.descriptions[:1]))
        contacts = replace(provider, descriptions=(), tags=(), profile_url=None, introduction=about)
        record = completed(record, contacts)
    return replace(record, kind="service", profile_url=None)


def _without_remote_contexts(value: Any) -> Any:
    """Read the terms of any remote context as schema.org's, which it nearly always is."""
    if isinstance(value, list):
        return list(map(_without_remote_contexts, value))
    if not isinstance(value, dict):
        return value
    node = {key: _without_remote_contexts(inner) for key, inner in value.items()}
    if "@version" in node:
        node["@version"] = 1.1
    if context := node.get("@context"):
        parts = context if isinstance(context, list) else [context]
        node["@context"] = [_SCHEMA_ORG if isinstance(part, str) else part for part in parts]
    return node


class _Graph:
    def __init__(self, statements: Iterable[Statement]) -> None:
        found: dict[str, dict[str, list[tuple[bool, str]]]] = defaultdict(lambda: defaultdict(list))
        key_of = cache(lambda iri: _SYNONYMS.get(local_name(iri), local_name(iri)))
        for subject, predicate, value, language in statements:
            key = key_of(predicate)
            if key == "presents":  # OWL-S keeps all that is said of a service in its profile
                found[value]["type"].append((False, "Profile"))
            found[subject][key].append((bool(language and not language.startswith("en")), value))
        self.nodes = {
            subject: {key: _in_best_language(values) for key, values in properties.items()}
            for subject, properties in found.items()
        }
        self.item = cache(self._item)

    def values(self, node: str, *keys: str) -> list[str]:
        return [value for key in keys for value in self.nodes.get(node, {}).get(key, ())]

    def types(self, node: str) -> list[str]:
        return list(map(local_name, self.values(node, "type")))

    def is_business(self, node: str) -> bool:
        return any(BUSINESS_TYPE.search(t) or _ORGANISATION.fullmatch(t) for t in self.types(node))

    def _item(self, node: str, depth: int = 1) -> dict[str, Any]:
        """Return a node as JSON-LD would nest it, with fax numbers told from phones."""
        item: dict[str, Any] = {}
        for key, values in self.nodes.get(node, {}).items():
            for value in values[: _MAX_VALUES if key in _NESTED else None]:
                is_fax = key == "telephone" and "Fax" in self.types(value)
                item.setdefault("fax" if is_fax else key, []).append(self._value(key, value, depth))
        return item

    def _value(self, key: str, value: str, depth: int) -> Any:
        if value.startswith(("tel:", "mailto:")):
            return unquote(value.partition(":")[2])
        if value not in self.nodes or key in ("url", "homepage", "sameAs"):
            return "" if value.startswith("_:") else value
        if key in _NESTED and depth < _MAX_DEPTH:
            return self.item(value, depth + 1)
        return self._name(value)

    def _name(self, node: str) -> str:
        return next(iter(self.values(node, "name", "title")), "")

    def operations(self, service: str, name: str) -> Iterator[Operation]:
        for node in self.values(service, "hasOperation") or [service]:
            inputs, outputs = (self._parameters(node, side) for side in ("hasInput", "hasOutput"))
            if node != service:
                note = prose(" ".join(self.values(node, "description"))) or None
                yield Operation(parameter(self._label(node)), note, inputs, outputs)
            elif inputs or outputs:
                yield Operation(name, None, inputs, outputs)

    def _parameters(self, node: str, side: str) -> tuple[str, ...]:
        types = ("parameterType", "modelReference")
        return parameters(
            parameter(self._label(end), next(map(local_name, self.values(end, *types)), None))
            for end in self.values(node, side)
        )

    def _label(self, node: str) -> str:
        return self._name(node) or ("" if node.startswith("_:") else local_name(node))


def _in_best_language(values: list[tuple[bool, str]]) -> list[str]:
    """Prefer values in English or in no stated language."""
    familiar = [value for is_foreign, value in values if not is_foreign]
    return list(dict.fromkeys(familiar or (value for _, value in values)))[:MAX_PARAMETERS]


TURTLE = Reader(
    label="Turtle",
    media_types=("text/turtle", "text/n3", "application/n-triples", "application/trig"),
    suffixes=(".ttl",),
    recognise=_is_turtle,
    read=partial(_read, turtle_statements),
)
RDF_XML = Reader(
    label="RDF/XML",
    media_types=("application/rdf+xml",),
    recognise=_is_rdf_xml,
    read=partial(_read, xml_statements),
)
JSON_LD = Reader(
    label="JSON-LD",
    media_types=("application/ld+json",),
    suffixes=(".jsonld",),
    recognise=partial(has_json_key, markers=JSON_LD_MARKERS),
    read=_read_json_ld,
)
