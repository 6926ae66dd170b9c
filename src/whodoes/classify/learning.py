"""Learning from a crawl: new descriptions for concepts, and concepts that the ontology lacks."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from whodoes.classify import fast
from whodoes.classify.matcher import MatcherSettings
from whodoes.classify.record_texts import services
from whodoes.classify.similarity import Nearest
from whodoes.model import Match, Record
from whodoes.ontology import Ontology
from whodoes.text.keywords import stem
from whodoes.text.memo import Memo
from whodoes.text.terms import terms

Key = TypeVar("Key", bound=Hashable)

MIN_BUSINESSES = 3
MAX_LEARNED = 20
"""The most descriptions that are learned for one concept."""

_MAX_WORDS = 6
_CONFIDENT = 0.7
_AGREEMENT = 0.6
"""The share of a phrase's businesses that must confidently match the same concept."""
_EXPLAINED = 0.4
"""The similarity from which a phrase clearly belongs to a known concept or another trade."""
_VAGUE = 0.3
"""The similarity below which the matcher cannot place a phrase."""
_UNKNOWN = 0.2
"""The similarity below which a phrase is unrelated to every concept."""
_NEAR = 0.1
"""The score that a proposed concept needs, unless most of its businesses match the ontology."""
_PLAIN_WORDS = re.compile(r"(?!.*\b\d+\b)[^()\[\]{}<>@#$€£%=\"]+")
"""Rejects phrases with numbers, prices or brackets, which are usually boilerplate."""


@dataclass(frozen=True, slots=True)
class LearnedDescription(Generic[Key]):
    """A phrase that the providers of one concept keep using."""

    concept_id: str
    phrase: str
    sources: tuple[Key, ...]


@dataclass(frozen=True, slots=True)
class ProposedConcept(Generic[Key]):
    """A service that several businesses offer, near the trade but in none of its leaves."""

    label: str
    parent_id: str | None
    """None if the nearest leaf has no parent."""
    sources: tuple[Key, ...]


_Business = tuple[Hashable, tuple[Key, Sequence[Match]]]
"""A business, with one of its records and that record's matches."""


class _Usage(Generic[Key]):
    """The businesses that use a phrase, and its most common spelling."""

    def __init__(self, uses: Sequence[tuple[str, _Business[Key]]]) -> None:
        self.phrase = Counter(spelling for spelling, _ in uses).most_common(1)[0][0]
        self.businesses: dict[Hashable, tuple[Key, Sequence[Match]]] = {}
        for _, (business, source) in uses:
            self.businesses.setdefault(business, source)


def learn_descriptions(
    ontology: Ontology, classified: Iterable[tuple[Key, Record, Sequence[Match]]]
) -> list[LearnedDescription[Key]]:
    """Return the phrases that keep appearing in confident matches, the most used first.

    Phrases are compared with the ontology without its learned descriptions, so that errors do not
    compound.
    """
    learned, counts = [], Counter[str]()
    for usage, nearest in _frequent_phrases(ontology, classified):
        agreed = _agreed_concepts(ontology, usage)
        if nearest.leaf.id in agreed and nearest.best_background < max(
            nearest.similarity, _EXPLAINED
        ):
            concept = nearest.leaf.id
        elif len(agreed) == 1 and max(nearest.similarity, nearest.best_background) < _VAGUE:
            (concept,) = agreed  # jargon: only the businesses that use it can place it
        else:
            continue
        if counts[concept] < MAX_LEARNED:
            counts[concept] += 1
            learned.append(LearnedDescription(concept, usage.phrase, tuple(agreed[concept])))
    return learned


def propose_concepts(
    ontology: Ontology, classified: Iterable[tuple[Key, Record, Sequence[Match]]]
) -> list[ProposedConcept[Key]]:
    """Return frequent services that are near the ontology but fit no leaf, commonest first."""
    proposals = []
    for usage, nearest in _frequent_phrases(ontology, classified):
        keys, matches = zip(*usage.businesses.values(), strict=True)
        is_near = nearest.score >= _NEAR or sum(map(bool, matches)) >= _AGREEMENT * len(keys)
        is_new = max(nearest.best_background, _UNKNOWN) < nearest.similarity < _EXPLAINED
        if is_near and is_new and not _agreed_concepts(ontology, usage):
            label = usage.phrase[0].upper() + usage.phrase[1:]
            proposals.append(ProposedConcept(label, next(iter(nearest.leaf.parents), None), keys))
    return proposals


def _agreed_concepts(ontology: Ontology, usage: _Usage[Key]) -> dict[str, list[Key]]:
    """Return the concepts that most users of a phrase confidently match, with those users."""
    sources: dict[str, list[Key]] = {}
    for key, matches in usage.businesses.values():
        for match in matches:
            if match.score >= _CONFIDENT and match.concept_id in ontology:
                sources.setdefault(match.concept_id, []).append(key)
    needed = max(MIN_BUSINESSES, _AGREEMENT * len(usage.businesses))
    return {concept: keys for concept, keys in sources.items() if len(keys) >= needed}


def _frequent_phrases(
    ontology: Ontology, classified: Iterable[tuple[Key, Record, Sequence[Match]]]
) -> list[tuple[_Usage[Key], Nearest]]:
    """Return the phrases that several businesses use and the ontology lacks."""
    uses: defaultdict[tuple[str, ...], list[tuple[str, _Business[Key]]]] = defaultdict(list)
    short_terms = Memo(_short_terms)
    for key, record, matches in classified:
        # Branches of a chain, and one business in many directories, count once.
        user = tuple(terms(record.name)) or key, (key, matches)
        place = set(terms(record.address.text)) if record.address else set()
        for phrase in services(record):
            words, stems = short_terms[phrase]
            if not place.issuperset(words):
                uses[stems].append((phrase, user))
    for concept in ontology:
        for text in (concept.label, *concept.alt_labels, *concept.descriptions):
            uses.pop(_stems(terms(text)), None)
    usages = (_Usage(its) for its in uses.values() if len(its) >= MIN_BUSINESSES)
    frequent = [usage for usage in usages if len(usage.businesses) >= MIN_BUSINESSES]
    if not frequent:
        return []
    frequent.sort(key=lambda usage: -len(usage.businesses))
    authored = (replace(concept, learned_descriptions=()) for concept in ontology)
    matcher = fast.load(
        Ontology(ontology.name, authored, ontology.background), MatcherSettings(), ()
    )
    nearest = matcher.nearest([usage.phrase for usage in frequent])
    pairs = ((usage, nearest[usage.phrase]) for usage in frequent if usage.phrase in nearest)
    return [
        (usage, near)
        for usage, near in pairs
        if near.best_non_service < max(near.similarity, _UNKNOWN)
    ]


def _short_terms(phrase: str) -> tuple[list[str], tuple[str, ...]]:
    """Return a phrase's terms and stems, or nothing if it is too long or looks like boilerplate."""
    words = terms(phrase) if _PLAIN_WORDS.fullmatch(phrase) else []
    return (words, _stems(words)) if len(words) <= _MAX_WORDS else ([], ())


def _stems(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(stem, words))))
