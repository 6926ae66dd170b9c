"""The probabilistic baseline (Su et al. 2005): concept weights that follow co-occurrence."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from whodoes.classify.matcher import Classification, Example, MatcherSettings
from whodoes.ontology import Ontology
from whodoes.research.matchers.concept_counts import (
    ConceptCounter,
    distances,
    find_topic,
    ids_under,
)
from whodoes.research.matchers.method import PublishedMethod, Scores, Visit, training_visits
from whodoes.research.matchers.settings import PublishedSettings
from whodoes.research.matchers.terms import Page

# Two rare concepts that always come together multiply a weight in every batch, without end.
_MAX_WEIGHT = 1e12


class Probabilistic(PublishedMethod):
    """Takes each leaf under the topic as t, and scores a page as Σ W(k) · freq(k)."""

    default_threshold = 1.0  # untrained: as much as one mention of the leaf itself
    keeps_counts = True

    def __init__(
        self, ontology: Ontology, settings: MatcherSettings, training: Sequence[Example] = ()
    ) -> None:
        topic = find_topic(ontology, PublishedSettings(**settings.published).topic_concept)
        wanted = ids_under(ontology, topic) if topic else ontology
        super().__init__([leaf for leaf in ontology.leaves if leaf.id in wanted], settings)
        self._ontology = ontology
        self._ids = [concept.id for concept in ontology]
        self._leaf_numbers = {leaf.id: number for number, leaf in enumerate(self.concepts)}
        self._counter = ConceptCounter(list(ontology), self.options)
        self._weights: dict[str, Scores] = {}
        self._pending: list[Counter[str]] = []

        pages = [page for _, page in training_visits(training)]
        self._count(pages)
        self._update()
        if training and settings.threshold is None:
            self.threshold = self._best_threshold(pages, training)

    def _classify_batch(self, visits: Sequence[Visit], top: int) -> Iterator[Classification]:
        return (self._classify(page, top) for _, page in visits)

    def _classify(self, page: Page, top: int) -> Classification:
        mentions = self._mentions(page)
        answer = self._answer(self._scores(mentions), top, lambda _: {"mentions": dict(mentions)})
        self._add(mentions)
        return answer

    def _count(self, pages: Sequence[Page]) -> None:
        for page in pages:
            self._add(self._mentions(page))

    def _mentions(self, page: Page) -> Counter[str]:
        return Counter({self._ids[k]: n for k, n in self._counter.frequencies(page).items()})

    def _scores(self, mentions: Counter[str]) -> Scores:
        terms = (self._weights_of(concept) * count for concept, count in mentions.items())
        return sum(terms, np.zeros(len(self.concepts)))

    def _weights_of(self, concept_id: str) -> Scores:
        """Return W(k) for every topic. It is made when a page first mentions k."""
        if concept_id not in self._weights:
            edges = distances(self._ontology, concept_id)
            powers = np.array([edges.get(leaf.id, np.inf) for leaf in self.concepts])
            self._weights[concept_id] = np.where(powers < np.inf, self.options.gamma**powers, 0)
        return self._weights[concept_id]

    def _add(self, mentions: Counter[str]) -> None:
        if self.options.learn:
            self._pending.append(mentions)
            if len(self._pending) == self.batch:
                self._update()

    def _update(self) -> None:
        """Apply W(k) ← W(k) · n(k,t) · N / (n(k) · n(t)), where no count below the line is 0."""
        pages, self._pending = self._pending, []
        seen = sorted({concept for mentions in pages for concept in mentions})
        topics = [n for n, concept in enumerate(seen) if concept in self._leaf_numbers]
        if not topics:
            return
        holds = np.array([[concept in mentions for concept in seen] for mentions in pages], float)
        alone = holds.sum(axis=0)
        factors = holds.T @ holds[:, topics] * len(pages) / np.outer(alone, alone[topics])
        factors[topics, range(len(topics))] = 1  # W(t) stays 1
        leaves = [self._leaf_numbers[seen[n]] for n in topics]
        for concept, row in zip(seen, factors, strict=True):
            weights = self._weights_of(concept)
            weights[leaves] = np.minimum(weights[leaves] * row, _MAX_WEIGHT)

    def _best_threshold(self, pages: Sequence[Page], training: Sequence[Example]) -> float:
        """Return the score that gives the best F1 over all links of the training pages."""
        right: Counter[float] = Counter()
        linked: Counter[float] = Counter()
        relevant = 0
        for page, example in zip(pages, training, strict=True):
            scores = self._scores(self._mentions(page))
            leaves = [self._leaf_numbers[c] for c in example.concepts if c in self._leaf_numbers]
            relevant += len(leaves)
            right.update(scores[leaves].tolist())
            linked.update(scores[scores > 0].tolist())
        levels = sorted(linked, reverse=True)
        hits = np.cumsum([right[level] for level in levels])
        if not hits.any():
            return self.default_threshold
        f1 = 2 * hits / (np.cumsum([linked[level] for level in levels]) + relevant)
        return levels[int(f1.argmax())]
