"""The part of an RDF graph that an ontology is read from."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from whodoes.ontology.vocabulary import RDF, WHODOES, local_name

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
    **{name: name for name in ("broader", "narrower", "hasTopConcept", "subClassOf", "notation")},
    **{name: name for name in ("topConceptOf", "inScheme")},
    **{name: name for name in ("equivalentClass", "intersectionOf", "first", "rest")},
    **{name: name for name in ("broaderTransitive", "narrowerTransitive")},
    **dict.fromkeys(("broaderGeneric", "broaderPartitive", "broaderInstantial"), "broader"),
    **dict.fromkeys(("narrowerGeneric", "narrowerPartitive", "narrowerInstantial"), "narrower"),
    "deprecated": "deprecated",
    **dict.fromkeys(("status", "term_status"), "status"),
}
_ROLES_BY_IRI = {RDF + "type": "type", WHODOES + "id": "id"}
LABEL_ROLES = ("preferred", "label", "title")
_EXACT, _DIALECT, _UNTAGGED, _ENGLISH, _FOREIGN = range(5)


class Graph:
    """Links and texts, by the role of their property."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self._links: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self._texts: dict[str, list[tuple[str, str, str]]] = {}
        roles = dict(_ROLES_BY_IRI)
        for subject, predicate, value, tag in statements:
            if (role := roles.get(predicate)) is None:
                role = roles[predicate] = _ROLES.get(local_name(predicate), "")
            if role:
                texts = self._texts.setdefault(subject, [])
                if tag is None:
                    self._links[role].setdefault(subject, []).append(value)
                elif value.strip():
                    texts.append((role, value, tag))
        # SKOS-XL keeps a text one step away, in a node of its own.
        for role in ("preferred", "synonym", "definition", "note"):
            for subject, node in self.links(role):
                forms = self._texts.get(node, ())
                self._texts[subject] += [(role, x, tag) for kind, x, tag in forms if kind == "text"]

    @property
    def subjects(self) -> Iterable[str]:
        return self._texts.keys()

    def objects(self, node: str, role: str) -> list[str]:
        return self._links[role].get(node, [])

    def links(self, role: str) -> Iterator[tuple[str, str]]:
        return ((node, value) for node, values in self._links[role].items() for value in values)

    def has_label(self, node: str) -> bool:
        return any(role in LABEL_ROLES for role, _, _ in self._texts.get(node, ()))

    def label_languages(self, nodes: Iterable[str]) -> Counter[str]:
        """Count the labels in each language. "" stands for none."""
        texts = (text for node in nodes for text in self._texts.get(node, ()))
        return Counter(tag.partition("-")[0] for role, _, tag in texts if role in LABEL_ROLES)

    def texts(self, node: str, language: str) -> dict[str, list[str]]:
        """Return a node's texts by role, those in the language first, then those in none.

        Texts in other languages count only as a last resort for the label.
        """
        texts = self._texts.get(node, [])
        tags = {tag for _, _, tag in texts}
        if tags != {language} and tags != {""}:
            texts = sorted(texts, key=lambda text: _distance(text[2], language))
            texts = [
                t for t in texts if t[0] in LABEL_ROLES or _distance(t[2], language) < _ENGLISH
            ]
        by_role: dict[str, list[str]] = {}
        for role, text, _ in texts:
            by_role.setdefault(role, []).append(text)
        return by_role


def _distance(tag: str, language: str) -> int:
    if tag == language:
        return _EXACT
    if tag.partition("-")[0] == language.partition("-")[0]:
        return _DIALECT
    return _UNTAGGED if not tag else _ENGLISH if tag.startswith("en") else _FOREIGN
