"""SKOS concept schemes, and OWL and RDFS class trees, from their statements."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from whodoes.ontology.cleaning import read_note
from whodoes.ontology.entries import Entry, one_line
from whodoes.ontology.vocabulary import OWL, RDF, RDFS, SKOS, WHODOES

log = logging.getLogger(__name__)

Statement = tuple[str, str, str, str | None]
"""Subject, predicate, object and language. The language is None unless the object is text.
Blank nodes begin with "_:"."""

# Properties go by the last part of their IRI, since each publisher has its own namespace.
_ROLES = {
    "prefLabel": "preferred",
    "label": "label",
    **dict.fromkeys(("title", "name"), "title"),
    **dict.fromkeys(("altLabel", "hiddenLabel", "alternateName", "IAO_0000118"), "synonym"),
    **dict.fromkeys(("hasExactSynonym", "hasNarrowSynonym", "hasRelatedSynonym"), "synonym"),
    **dict.fromkeys(("definition", "IAO_0000115"), "definition"),
    **dict.fromkeys(("scopeNote", "inclusionNote", "coreContentNote"), "note"),
    **dict.fromkeys(("additionalContentNote", "description", "comment"), "note"),
    **dict.fromkeys(("conceptDescription", "example"), "description"),
    "learnedConceptDescription": "learned",
    **dict.fromkeys(("literalForm", "plainText", "nodeLiteral", "value"), "text"),
    **dict.fromkeys(("topConceptOf", "inScheme"), "scheme"),
    **{name: name for name in ("broader", "narrower", "hasTopConcept", "subClassOf", "notation")},
    **{name: name for name in ("equivalentClass", "intersectionOf", "first", "rest")},
    **{name: name for name in ("deprecated", "status", "term_status")},
}
_ROLES_BY_IRI = {RDF + "type": "type", WHODOES + "id": "id"}
_CLASSES = {OWL + "Class", RDFS + "Class"}
_NOT_CONCEPTS = {SKOS + "ConceptScheme", SKOS + "Collection", SKOS + "OrderedCollection"}
_RETIRED = {"deprecated", "obsolete", "retired", "archaic"}
_WORD_BREAK = re.compile(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


class _Graph:
    """The statements that matter, by role and subject."""

    def __init__(self, statements: Iterable[Statement], language: str) -> None:
        self.language = language.lower().replace("_", "-")
        self.subjects: dict[str, None] = {}
        self.roles: dict[str, dict[str, list[tuple[str, str | None]]]] = defaultdict(dict)
        known = dict(_ROLES_BY_IRI)
        for subject, predicate, value, tag in statements:
            if predicate not in known:
                known[predicate] = _ROLES.get(local_name(predicate), "")
            if role := known[predicate]:
                self.subjects[subject] = None
                self.roles[role].setdefault(subject, []).append((value, tag))

    def values(self, node: str, role: str) -> list[str]:
        return [value for value, _ in self.roles[role].get(node, ())]

    def links(self, role: str) -> Iterator[tuple[str, str]]:
        for subject, values in self.roles[role].items():
            yield from ((subject, value) for value, tag in values if tag is None)

    def texts(self, node: str, *roles: str, any_language: bool = False) -> list[str]:
        """Return the texts in the wanted language, or in none. SKOS-XL keeps them a step away."""
        found: list[tuple[str, str | None]] = []
        for role in roles:
            for value, tag in self.roles[role].get(node, ()):
                found += self.roles["text"].get(value, ()) if tag is None else [(value, tag)]
        if not found:
            return []
        ranked = [(self._distance(tag or ""), text) for text, tag in found if text.strip()]
        ranked.sort(key=lambda pair: pair[0])
        return [text for distance, text in ranked if any_language or distance <= 2]

    def _distance(self, tag: str) -> int:
        if tag == self.language:
            return 0
        if tag.partition("-")[0] == self.language.partition("-")[0]:
            return 1
        return 2 if not tag else 3 if tag.startswith("en") else 4


def read_rdf(statements: Iterable[Statement], path: Path, language: str | None) -> list[Entry]:
    graph = _Graph(statements, language or "en")
    nodes, links = max(_skos(graph), _classes(graph), key=lambda found: len(found[0]))
    parents = defaultdict(list)
    for child, parent in links:
        if child != parent:
            parents[child].append(parent)
    retired = {node for node in nodes if _is_retired(graph, node)}
    _settle_language(graph, nodes, path, language)
    ids = {node: own[0] for node in nodes if (own := graph.values(node, "id"))}
    entries = []
    for node in nodes:
        if node not in retired:
            entry = _entry(graph, node, ids.get(node, node), str(path))
            entry.parents = [ids.get(p, p) for p in _living(parents, node, retired)]
            entries.append(entry)
    return entries


def _skos(graph: _Graph) -> tuple[list[str], list[tuple[str, str]]]:
    links = [*graph.links("broader"), *((low, high) for high, low in graph.links("narrower"))]
    types = list(graph.links("type"))
    others = {node for node, kind in types if kind in _NOT_CONCEPTS}
    found = {node for node, kind in types if kind == SKOS + "Concept"}
    found |= {top for _, top in graph.links("hasTopConcept")}
    found |= {node for pair in links for node in pair}
    nodes = [node for node in graph.subjects if node in found and node not in others]
    return nodes, [pair for pair in links if pair[1] not in others]


def _classes(graph: _Graph) -> tuple[list[str], list[tuple[str, str]]]:
    links = [
        (node, named) for node, above in graph.links("subClassOf") for named in _named(graph, above)
    ]
    placed = {node for node, _ in links}
    # A class that is defined as "a Hotel that ..." is a kind of hotel.
    for node, definition in graph.links("equivalentClass"):
        if node not in placed and definition.startswith("_:"):
            links += [(node, named) for named in _named(graph, definition)]
    for node, _ in graph.links("intersectionOf"):
        if node not in placed:
            links += [(node, named) for named in _members(graph, node)]
    found = {node for node, kind in graph.links("type") if kind in _CLASSES}
    # Where classes are declared, a bare mention of another is a link to some other ontology.
    mentioned = dict.fromkeys(node for pair in links for node in pair if _is_own(node))
    declares = len(found) >= len(mentioned) / 2
    labelled = graph.roles["label"].keys() - graph.roles["type"].keys()
    found |= {node for node in mentioned if not declares or node in labelled}
    nodes = [node for node in graph.subjects | mentioned if node in found and _is_own(node)]
    return nodes, [pair for pair in links if _is_own(pair[1])]


def _is_own(node: str) -> bool:
    return not node.startswith(("_:", OWL, RDF, RDFS, SKOS))


def _named(graph: _Graph, node: str) -> list[str]:
    return _members(graph, node) if node.startswith("_:") else [node]


def _members(graph: _Graph, node: str) -> list[str]:
    """Return the named classes of an intersection."""
    cells = graph.values(node, "intersectionOf")
    seen = set(cells)
    for cell in cells:
        cells += [rest for rest in graph.values(cell, "rest") if rest not in seen]
        seen.add(cells[-1])
    return [item for cell in cells for item in graph.values(cell, "first") if _is_own(item)]


def _is_retired(graph: _Graph, node: str) -> bool:
    statuses = graph.values(node, "status") + graph.values(node, "term_status")
    return (
        any(value.strip().lower() in ("true", "1") for value in graph.values(node, "deprecated"))
        or OWL + "DeprecatedClass" in graph.values(node, "type")
        or any(local_name(status).lower() in _RETIRED for status in statuses)
    )


def _living(parents: dict[str, list[str]], node: str, retired: set[str]) -> list[str]:
    """Return a node's parents. A deprecated one gives way to its own."""
    found = list(parents.get(node, ()))
    for parent in found:
        if parent in retired:
            found += [above for above in parents.get(parent, ()) if above not in found]
    return [parent for parent in found if parent not in retired]


def _settle_language(graph: _Graph, nodes: list[str], path: Path, asked: str | None) -> None:
    """Take a language that the file has, so that notes and synonyms come with the labels."""
    if any(graph.texts(node, "preferred", "label", "title") for node in nodes) and not asked:
        return
    labels = (graph.roles[role].values() for role in ("preferred", "label", "text"))
    tags = [tag for role in labels for values in role for _, tag in values if tag]
    if tags and graph.language.partition("-")[0] not in {tag.partition("-")[0] for tag in tags}:
        graph.language = "en" if "en" in tags else max(sorted(set(tags)), key=tags.count)
        if asked:
            has = ", ".join(sorted(set(tags)))
            log.warning("%s has no labels in %r, only in: %s.", path, asked, has)


def _entry(graph: _Graph, node: str, concept_id: str, place: str) -> Entry:
    labels = (
        graph.texts(node, "preferred", "label", any_language=True)
        or graph.texts(node, "title", any_language=True)
        or graph.texts(node, "notation")
    )
    label = labels[0] if labels else unquote(local_name(node))
    if not labels or (concept_id == node and label[0].isupper() and node.endswith(label)):
        label = _WORD_BREAK.sub(" ", label)  # a name made for programs, such as MovingCompany
    entry = Entry(concept_id, one_line(label) or node, place, imports=True)
    entry.alt_labels = [one_line(text) for text in graph.texts(node, "synonym")]
    entry.descriptions = [one_line(text) for text in graph.texts(node, "description")]
    entry.learned_descriptions = [one_line(text) for text in graph.texts(node, "learned")]
    if definitions := graph.texts(node, "definition"):
        entry.definition = one_line(definitions[0])
    elif notes := [read_note(text) for text in graph.texts(node, "note")]:
        entry.definition = one_line(" ".join(text for text, _ in notes))
        entry.descriptions += [example for _, examples in notes for example in examples]
    return entry


def local_name(iri: str) -> str:
    return re.split(r"[/#:]", iri.rstrip("/#"))[-1]
