"""How well one agent understands another, from their lattices (Du, Wang & Chen, 2012)."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from whodoes.research.lattices.lattice import Lattice, mask_of, members
from whodoes.research.teams.settings import Measure
from whodoes.research.wordnet import WordNet

Scores = NDArray[np.float64]
Links = Mapping[str, Collection[str]]
"""For each URL, those that it links to."""

LEVEL_FACTOR = 1.01
"""A concept weighs this much more than one a level above it."""

_TIE = 1e-9


class _Senses(NamedTuple):
    own: set[int]
    hypernyms: set[int]
    holonyms: set[int]


class Understanding:
    """The three measures, over the hyperlinks among the lattices' objects."""

    def __init__(self, wordnet: WordNet, links: Links, measure: Measure) -> None:
        self._wordnet = wordnet
        self._links = links
        self._measure = measure
        self._senses: dict[str, _Senses] = {}

    def terms(self, first: str, second: str) -> float:
        """Return 1 for synonyms, α for a direct hypernym, β for a direct part, and otherwise 0."""
        ours, theirs = self._look_up(first), self._look_up(second)
        if first.casefold() == second.casefold() or ours.own & theirs.own:
            return 1.0
        is_kind = bool(ours.hypernyms & theirs.own or theirs.hypernyms & ours.own)
        is_part = bool(ours.holonyms & theirs.own or theirs.holonyms & ours.own)
        return max(self._measure.alpha * is_kind, self._measure.beta * is_part)

    def concepts(self, first: Lattice, second: Lattice) -> Scores:
        """Concept to concept: a row for each of the first lattice, a column for the second's."""
        w = self._measure.w
        return w * self._by_links(first, second) + (1 - w) * self._by_terms(first, second)

    def routes(self, scores: Scores, lattice: Lattice) -> Scores:
        """Concept to ontology: for each row of `scores`, its best way from top to bottom."""
        if self._measure.mode == "best":
            result: Scores = scores.max(axis=1)
        else:
            totals, lengths = scores.T.copy(), np.ones(scores.T.shape)
            for node, parents in enumerate(map(list, lattice.parents)):
                if parents:
                    best = totals[parents].max(axis=0)
                    tied = totals[parents] >= best - _TIE
                    totals[node] += best
                    lengths[node] += np.where(tied, lengths[parents], np.inf).min(axis=0)
            result = totals[-1] / lengths[-1] if self._measure.mode == "mean" else totals[-1]
        at_ends = np.minimum(scores[:, 0], scores[:, -1])
        return np.where(at_ends >= self._measure.cutoff - _TIE, result, 0)

    def mutual(self, first: Lattice, second: Lattice) -> tuple[float, float]:
        """Ontology to ontology: the second's understanding of the first, and the reverse."""
        scores = self.concepts(first, second)
        return self._overall(scores, first, second), self._overall(scores.T, second, first)

    def _overall(self, scores: Scores, understood: Lattice, by: Lattice) -> float:
        weights = LEVEL_FACTOR ** np.array(understood.levels)
        return float((self.routes(scores, by) * weights).mean())

    def _look_up(self, term: str) -> _Senses:
        if term not in self._senses:
            own = self._wordnet.synsets("_".join(term.casefold().split()), ["noun"])
            related = self._wordnet.hypernyms(own), self._wordnet.holonyms(own)
            self._senses[term] = _Senses(own, *related)
        return self._senses[term]

    def _by_links(self, first: Lattice, second: Lattice) -> Scores:
        ours, theirs = first.context.objects, second.context.objects
        links = self._linked(ours, theirs) + self._linked(theirs, ours).T
        left = _incidence([concept.extent for concept in first.concepts], len(ours))
        right = _incidence([concept.extent for concept in second.concepts], len(theirs))
        larger = np.maximum.outer(left.sum(axis=1), right.sum(axis=1))
        shares: Scores = np.minimum(left @ links @ right.T / np.maximum(2 * larger, 1), 1)
        return shares

    def _linked(self, sources: Sequence[str], targets: Sequence[str]) -> Scores:
        outgoing = (self._links.get(source, ()) for source in sources)
        cells = [[url in links for url in targets] for links in outgoing]
        return np.array(cells, float).reshape(len(sources), len(targets))

    def _by_terms(self, first: Lattice, second: Lattice) -> Scores:
        """Pair the terms of every two intents one to one, in the best way.

        Few terms are related, so the pairing falls apart into small groups. Each is solved once
        for every distinct part of it that the intents hold.
        """
        ours, theirs = first.context.attributes, second.context.attributes
        cells = [[self.terms(term, other) for other in theirs] for term in ours]
        related = np.array(cells, float).reshape(len(ours), len(theirs))
        totals = np.zeros((len(first), len(second)))
        for rows, columns in _groups(related):
            left, left_at = _parts(first, rows)
            right, right_at = _parts(second, columns)
            best = np.array([[_best_pairing(related[a][:, b]) for b in right] for a in left])
            totals += best[left_at][:, right_at]
        sizes = ([c.intent.bit_count() for c in lattice.concepts] for lattice in (first, second))
        shares: Scores = totals / np.maximum(np.maximum.outer(*sizes), 1)
        return shares


def _incidence(masks: Sequence[int], size: int) -> Scores:
    matrix = np.zeros((len(masks), size))
    for row, mask in zip(matrix, masks, strict=True):
        row[list(members(mask))] = 1
    return matrix


def _groups(related: Scores) -> list[tuple[int, int]]:
    """Return the rows and the columns of each connected group of related terms."""
    groups: list[tuple[int, int]] = []
    for row, cells in enumerate(related):
        if columns := mask_of(np.flatnonzero(cells).tolist()):
            rows = 1 << row
            for group in [group for group in groups if group[1] & columns]:
                groups.remove(group)
                rows, columns = rows | group[0], columns | group[1]
            groups.append((rows, columns))
    return groups


def _parts(lattice: Lattice, terms: int) -> tuple[list[list[int]], list[int]]:
    """Return the distinct subsets of `terms` that the intents hold, and which each one holds."""
    seen: dict[int, int] = {}
    held = [seen.setdefault(concept.intent & terms, len(seen)) for concept in lattice.concepts]
    return [list(members(part)) for part in seen], held


def _best_pairing(related: Scores) -> float:
    if not related.size:
        return 0
    return float(related[linear_sum_assignment(related, maximize=True)].sum())
