"""The seven indicators of Dong & Hussain (2011)."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from whodoes.model import Match
from whodoes.ontology import Ontology
from whodoes.research.matchers.method import TOLERANCE, Scores

Undefined = Literal["skip", "zero"]
"""What a mean does with a concept for which its indicator is undefined."""

Counts = NDArray[np.intp]

AVERAGED = ("precision", "mean_average_precision", "recall", "fallout")


@dataclass(frozen=True, slots=True)
class Indicators:
    """Shares from 0 to 1, or None where undefined."""

    harvest_rate: float | None = None
    precision: float | None = None
    mean_average_precision: float | None = None
    recall: float | None = None
    harmonic_mean: float | None = None
    f2: float | None = None
    fallout: float | None = None


@dataclass(frozen=True, slots=True)
class Links:
    """A matcher's links, by concept and then by falling score. Both ends are positions."""

    concepts: Counts
    records: Counts
    scores: Scores
    hits: NDArray[np.bool_]
    best: Scores
    """For each record, the score of its best link; minus infinity if it has none."""

    def at(self, threshold: float) -> "Links":
        """Return the links that a higher threshold would leave."""
        least = threshold - TOLERANCE
        kept = self.scores >= least
        best = np.where(self.best >= least, self.best, -np.inf)
        return Links(
            self.concepts[kept], self.records[kept], self.scores[kept], self.hits[kept], best
        )


@dataclass(frozen=True, slots=True)
class ConceptCounts:
    """For each concept, the sizes of its sets and its indicators; NaN where undefined."""

    linked: Scores
    relevant: Scores
    hits: Scores
    precision: Scores
    mean_average_precision: Scores
    recall: Scores
    fallout: Scores

    def undefined(self) -> dict[str, int]:
        return {name: int(np.isnan(getattr(self, name)).sum()) for name in AVERAGED}

    def of_concept(self, number: int) -> Indicators:
        alone = slice(number, number + 1)
        return _combine(None, *(_mean(getattr(self, name)[alone], "skip") for name in AVERAGED))


class Judgements:
    """Which records are relevant to which concepts.

    The concepts that count are the leaves, and any inner concept that the truth names. An inner
    concept holds its descendants' records and links. A record labelled only as far as an inner
    concept is not judged for the concepts below it.
    """

    def __init__(self, ontology: Ontology, labels: Sequence[Collection[str]]) -> None:
        named = {concept for concepts in labels for concept in concepts}
        self.concepts = [c for c in ontology if c.id in named or not ontology.children(c.id)]
        numbers = {concept.id: number for number, concept in enumerate(self.concepts)}
        self._upward = {
            c.id: [numbers[a.id] for a in (c, *ontology.ancestors(c.id)) if a.id in numbers]
            for c in ontology
        }
        downward = {
            concept: [numbers[d.id] for d in ontology.descendants(concept) if d.id in numbers]
            for concept in named
        }
        self._named = [{numbers[concept] for concept in concepts} for concepts in labels]
        self._relevant = [{n for c in concepts for n in self._upward[c]} for concepts in labels]
        self._unjudged = [
            {number for concept in concepts for number in downward[concept]} - relevant
            for concepts, relevant in zip(labels, self._relevant, strict=True)
        ]
        self._relevant_pairs = _pairs(self._relevant)
        self._unjudged_pairs = _pairs(self._unjudged)

    def links(self, matched: Sequence[Sequence[Match]]) -> Links:
        """Judge each record's matches. Equal scores rank in the order of the records."""
        rows = []
        for record, matches in enumerate(matched):
            rising = sorted(matches, key=lambda match: match.score)
            scores = {n: match.score for match in rising for n in self._upward[match.concept_id]}
            rows += [
                (concept, record, score, concept in self._relevant[record])
                for concept, score in scores.items()
                if concept not in self._unjudged[record]
            ]
        table = np.array(rows, dtype=float).reshape(-1, 4)
        table = table[np.lexsort((table[:, 1], -table[:, 2], table[:, 0]))]
        best = [max((match.score for match in matches), default=-np.inf) for matches in matched]
        concepts, records = table[:, :2].T.astype(np.intp)
        return Links(concepts, records, table[:, 2], table[:, 3] > 0, np.array(best))

    def first_right(self, ranked: Sequence[Sequence[Match]]) -> Scores:
        """Return each record's rank of the first answer that lies at or below one of its labels.

        It is infinite where none does, and NaN for a record that has no label.
        """
        ranks = []
        for named, matches in zip(self._named, ranked, strict=True):
            right = [not named.isdisjoint(self._upward[match.concept_id]) for match in matches]
            ranks.append(right.index(True) + 1 if any(right) else np.inf if named else np.nan)
        return np.array(ranks, dtype=float)

    def tally(self, links: Links, copies: Counts) -> ConceptCounts:
        """Count with each record taken `copies` times, as a resample or a prefix needs."""
        size = len(self.concepts)

        def total(concepts: Counts, weights: NDArray[np.generic] | None = None) -> Scores:
            return np.bincount(concepts, weights, minlength=size).astype(float)

        concepts = np.repeat(links.concepts, copies[links.records])
        right = np.repeat(links.hits, copies[links.records])
        linked, hits = total(concepts), total(concepts, right)
        # Each link's rank, and the hits up to it, within its own concept.
        ranks = np.arange(1, len(concepts) + 1) - (np.cumsum(linked) - linked)[concepts]
        hits_so_far = np.cumsum(right) - (np.cumsum(hits) - hits)[concepts]
        average_precision = total(concepts, right * hits_so_far / ranks) / np.maximum(hits, 1)
        relevant, unjudged = (
            total(of_concepts, copies[of_records])
            for of_concepts, of_records in (self._relevant_pairs, self._unjudged_pairs)
        )
        return ConceptCounts(
            linked,
            relevant,
            hits,
            precision=_ratio(hits, linked),
            mean_average_precision=np.where(linked > 0, average_precision, np.nan),
            recall=_ratio(hits, relevant),
            fallout=_ratio(linked - hits, copies.sum() - relevant - unjudged),
        )

    def indicators(self, links: Links, copies: Counts, undefined: Undefined = "skip") -> Indicators:
        tally = self.tally(links, copies)
        means = (_mean(getattr(tally, name), undefined) for name in AVERAGED)
        return _combine(share(links.best > -np.inf, copies), *means)


def share(holds: NDArray[np.bool_], copies: Counts) -> float | None:
    """Return the share of the records for which something holds."""
    return float(copies[holds].sum() / copies.sum()) if copies.any() else None


def f_measure(precision: float | None, recall: float | None, beta: float) -> float | None:
    if precision is None or recall is None:
        return None
    divisor = beta**2 * precision + recall
    return (1 + beta**2) * precision * recall / divisor if divisor else 0.0


def _combine(
    harvest_rate: float | None,
    precision: float | None,
    average_precision: float | None,
    recall: float | None,
    fallout: float | None,
) -> Indicators:
    harmonic_mean, f2 = f_measure(precision, recall, 1), f_measure(precision, recall, 2)
    return Indicators(
        harvest_rate, precision, average_precision, recall, harmonic_mean, f2, fallout
    )


def _mean(values: Scores, undefined: Undefined) -> float | None:
    counted = np.nan_to_num(values) if undefined == "zero" else values[~np.isnan(values)]
    return float(counted.mean()) if len(counted) else None


def _ratio(above: Scores, below: Scores) -> Scores:
    return above / np.where(below > 0, below, np.nan)


def _pairs(by_record: Iterable[set[int]]) -> Counts:
    """Return two rows: the concepts and the records."""
    pairs = [(concept, record) for record, found in enumerate(by_record) for concept in found]
    return np.array(pairs, dtype=np.intp).reshape(-1, 2).T
