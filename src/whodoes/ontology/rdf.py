"""SKOS concept schemes, and OWL and RDFS class trees, from their statements."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from whodoes.ontology.cleaning import (
    plain_text,
    read_note,
    without_codes,
    without_exclusions,
    without_flags,
)
from whodoes.ontology.entries import ConceptEntry, one_line
from whodoes.ontology.graph import Graph, Statement
from whodoes.ontology.vocabulary import OBO_IN_OWL, OWL, RDF, RDFS, SKOS, local_name, ontology_iri

log = logging.getLogger(__name__)

_CLASSES = {OWL + "Class", RDFS + "Class"}
_NOT_CONCEPTS = {SKOS + "ConceptScheme", SKOS + "Collection", SKOS + "OrderedCollection"}
_RETIRED = {"deprecated", "obsolete", "retired", "archaic"}
_CONVERTED = ontology_iri("")
_WORD_BREAK = re.compile(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def read_rdf(
    statements: Iterable[Statement], path: Path, language: str | None
) -> list[ConceptEntry]:
    graph = Graph(statements)
    nodes, links = max(_skos(graph), _classes(graph), key=lambda found: len(found[0]))
    parents = defaultdict(list)
    for child, parent in links:
        if child != parent:
            parents[child].append(parent)
    language = _choose_language(graph.label_languages(nodes), language, path)
    # What `convert` wrote is taken as it stands.
    verbatim = any(node.startswith(_CONVERTED) for node in graph.subjects)
    entries, retired = {}, set()
    for node in nodes:
        texts = graph.texts(node, language)
        if _is_retired(graph, node, texts):
            retired.add(node)
        else:
            entries[node] = _entry(node, texts, str(path), verbatim)
            entries[node].code = texts.get("notation", [""])[0]
    if not verbatim:
        _clean_labels(list(entries.values()))
    for node, entry in entries.items():
        living = _current_parents(parents, node, retired)
        entry.parents = [entries[above].id if above in entries else above for above in living]
    return list(entries.values())


def _clean_labels(entries: list[ConceptEntry]) -> None:
    """Footnote marks stay: RDF has no footnotes, and "lipoprotein(a)" is a name."""
    codes = [entry.code for entry in entries]
    labels = without_codes([plain_text(entry.label) for entry in entries], codes)
    for entry, label in zip(entries, without_flags(labels), strict=True):
        entry.label = label or entry.label


def _skos(graph: Graph) -> tuple[list[str], list[tuple[str, str]]]:
    links = _upward(graph, "broader", "narrower")
    above = _upward(graph, "broaderTransitive", "narrowerTransitive")
    links += _nearest(above, links) if above else ()
    types = list(graph.links("type"))
    others = {node for node, kind in types if kind in _NOT_CONCEPTS}
    kinds = {SKOS + "Concept"}
    kinds |= {kind for kind, above in graph.links("subClassOf") if above in kinds}
    found = {node for node, kind in types if kind in kinds}
    found |= {top for _, top in graph.links("hasTopConcept")}
    found |= {top for top, _ in graph.links("topConceptOf")}
    # In a file that gives its concepts no type, membership of a scheme marks them.
    typed = {node for node, _ in types}
    found |= {node for node, _ in graph.links("inScheme") if node not in typed}
    others |= {
        scheme for _, scheme in (*graph.links("topConceptOf"), *graph.links("inScheme"))
    } - found
    found |= {node for pair in links for node in pair}
    nodes = [node for node in graph.subjects if node in found and node not in others]
    return nodes, [pair for pair in links if pair[1] not in others]


def _upward(graph: Graph, up: str, down: str) -> list[tuple[str, str]]:
    return [*graph.links(up), *((low, high) for high, low in graph.links(down))]


def _nearest(
    transitive: list[tuple[str, str]], direct: list[tuple[str, str]]
) -> list[tuple[str, str]]:
    """Link each concept that has no parent to those of its ancestors that no other leads to."""
    ancestors: dict[str, dict[str, None]] = defaultdict(dict)
    for node, above in (*transitive, *direct):
        if node != above:
            ancestors[node][above] = None
    placed = {node for node, _ in direct}
    links = []
    for node in [node for node in ancestors if node not in placed]:
        further: set[str] = set()
        for above in sorted(ancestors[node], key=lambda other: -len(ancestors[other])):
            if above not in further:
                links.append((node, above))
                further.update(ancestors[above])
    return links


def _classes(graph: Graph) -> tuple[list[str], list[tuple[str, str]]]:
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
    for node in mentioned.keys() - found:
        if not declares or (graph.has_label(node) and not graph.objects(node, "type")):
            found.add(node)
    nodes = [n for n in dict.fromkeys(graph.subjects) | mentioned if n in found and _is_own(n)]
    return nodes, [pair for pair in links if _is_own(pair[1])]


def _is_own(node: str) -> bool:
    return not node.startswith(("_:", OWL, RDF, RDFS, SKOS, OBO_IN_OWL))


def _named(graph: Graph, node: str) -> list[str]:
    return _members(graph, node) if node.startswith("_:") else [node]


def _members(graph: Graph, node: str) -> list[str]:
    """Return the named classes of an intersection."""
    cells = list(graph.objects(node, "intersectionOf"))
    seen = set(cells)
    for cell in cells:
        cells += [rest for rest in graph.objects(cell, "rest") if rest not in seen]
        seen.add(cells[-1])
    return [item for cell in cells for item in graph.objects(cell, "first") if _is_own(item)]


def _is_retired(graph: Graph, node: str, texts: dict[str, list[str]]) -> bool:
    if "deprecated" in texts and texts["deprecated"][0].strip().lower() in ("true", "1"):
        return True
    for status in graph.objects(node, "status") or texts.get("status", []):
        if local_name(status).lower() in _RETIRED:
            return True
    if OBO_IN_OWL + "ObsoleteClass" in graph.objects(node, "subClassOf"):
        return True
    return OWL + "DeprecatedClass" in graph.objects(node, "type")


def _current_parents(parents: dict[str, list[str]], node: str, retired: set[str]) -> list[str]:
    """Return a node's parents. A deprecated parent is replaced by its own parents."""
    found = list(parents.get(node, ()))
    passed = set()
    for parent in found:
        if parent in retired and parent not in passed:
            passed.add(parent)
            found += parents.get(parent, ())
    return [parent for parent in found if parent not in retired]


def _choose_language(labels: Counter[str], asked: str | None, path: Path) -> str:
    """Take a language that the file has, so that notes and synonyms come with the labels."""
    wanted = (asked or "en").lower().replace("_", "-")
    has = [tag for tag, _ in labels.most_common() if tag]
    if not has or wanted.partition("-")[0] in has:
        return wanted
    if asked:
        log.warning("%s has no labels in %r, only in: %s.", path, asked, ", ".join(sorted(has)))
    return "en" if "en" in has or labels[""] > labels[has[0]] else has[0]


def _entry(node: str, texts: dict[str, list[str]], place: str, verbatim: bool) -> ConceptEntry:
    labels = texts.get("preferred") or texts.get("label") or texts.get("title")
    label = (labels or texts.get("notation") or [unquote(local_name(node))])[0]
    if not labels or (not verbatim and label[0].isupper() and node.endswith(label)):
        label = _WORD_BREAK.sub(" ", label)  # a name made for programs, such as MovingCompany
    entry = ConceptEntry(texts.get("id", [node])[0], one_line(label) or node, place, imports=True)
    entry.alt_labels += map(one_line, texts.get("synonym", ()))
    entry.descriptions += map(one_line, texts.get("description", ()))
    entry.learned_descriptions += map(one_line, texts.get("learned", ()))
    if "definition" in texts:
        definition = texts["definition"][0]
        entry.definition = one_line(definition) if verbatim else without_exclusions(definition)
    elif notes := [read_note(text) for text in texts.get("note", ())]:
        entry.definition = one_line(" ".join(text for text, _ in notes))
        entry.descriptions += [example for _, examples in notes for example in examples]
    return entry
