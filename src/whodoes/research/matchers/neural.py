"""The neural baseline (Zheng et al. 2008): a small network says if a page is on the topic."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit as sigmoid

from whodoes.classify.matcher import Classification, Example, MatcherSettings
from whodoes.errors import Setting, UsageError
from whodoes.ontology import Ontology
from whodoes.research.matchers.concept_counts import (
    ConceptCounter,
    distances,
    find_topic,
    ids_under,
)
from whodoes.research.matchers.method import (
    Evidence,
    PublishedMethod,
    Scores,
    Visit,
    training_visits,
)
from whodoes.research.matchers.settings import PublishedSettings
from whodoes.research.matchers.terms import Page

log = logging.getLogger(__name__)

_HIDDEN_UNITS = 4
_GOAL_RMSE = 0.01
_MAX_EPOCHS = 10_000
_RATE = 2.0
_MOMENTUM = 0.9


class Network:
    """Linear inputs, four sigmoid units and one sigmoid output."""

    def __init__(self, inputs: int, seed: int) -> None:
        random = np.random.default_rng(seed)
        shapes = [(inputs, _HIDDEN_UNITS), (_HIDDEN_UNITS,), (_HIDDEN_UNITS,), (1,)]
        self._parameters = [random.uniform(-0.5, 0.5, shape) for shape in shapes]

    def predict(self, inputs: Scores) -> Scores:
        return self._forward(inputs)[1]

    def train(self, inputs: Scores, targets: Scores) -> float:
        """Backpropagate the squared error over all pages at once, and return the last RMSE."""
        # Most pages have the same few counts, so each distinct page is weighted, not repeated.
        rows, counts = np.unique(np.column_stack([inputs, targets]), axis=0, return_counts=True)
        inputs, targets, weights = rows[:, :-1], rows[:, -1], counts / counts.sum()
        steps = [np.zeros_like(parameter) for parameter in self._parameters]
        for _ in range(_MAX_EPOCHS):
            hidden, output = self._forward(inputs)
            rmse = float(np.sqrt(weights @ (output - targets) ** 2))
            if rmse < _GOAL_RMSE:
                break
            at_output = weights * (output - targets) * output * (1 - output)
            at_hidden = np.outer(at_output, self._parameters[2]) * hidden * (1 - hidden)
            slopes = (inputs.T @ at_hidden, at_hidden.sum(0), at_output @ hidden, at_output.sum())
            for parameter, step, slope in zip(self._parameters, steps, slopes, strict=True):
                step[:] = _MOMENTUM * step - _RATE * slope
                parameter += step
        return rmse

    def _forward(self, inputs: Scores) -> tuple[Scores, Scores]:
        hidden_weights, hidden_bias, output_weights, output_bias = self._parameters
        hidden = sigmoid(inputs @ hidden_weights + hidden_bias)
        return hidden, sigmoid(hidden @ output_weights + output_bias)


class Neural(PublishedMethod):
    """A filter: its one answer is the topic concept, which need not be a leaf."""

    default_threshold = 0.5
    only_filters = True

    def __init__(
        self, ontology: Ontology, settings: MatcherSettings, training: Sequence[Example]
    ) -> None:
        published = PublishedSettings(**settings.published)
        if not training:
            raise UsageError(
                "The neural method must be trained. Give %s a catalog or labelled texts.",
                Setting("train"),
            )
        topic = find_topic(ontology, published.topic_concept)
        if topic is None:
            raise UsageError(
                "The neural method needs one topic, and the ontology %s has %d roots. "
                "Name a concept with %s.",
                ontology.name,
                len(ontology.roots),
                Setting("topic_concept"),
            )
        super().__init__([topic], settings)
        near = distances(ontology, topic.id)
        self._inputs = [ontology[id_] for id_, edges in near.items() if edges <= published.radius]
        self._counter = ConceptCounter(self._inputs, published)

        wanted = ids_under(ontology, topic)
        targets = np.array([not wanted.isdisjoint(e.concepts) for e in training], dtype=float)
        if targets.min() == targets.max():
            log.warning(
                "%s training text is on the topic %r, so the neural method cannot tell pages "
                "apart. Train it on both kinds, or choose another %s.",
                "Every" if targets[0] else "No",
                topic.label,
                Setting("topic_concept"),
            )
        self._network = Network(len(self._inputs), published.seed)
        inputs = self._frequencies([page for _, page in training_visits(training)])
        self.rmse = self._network.train(inputs, targets)
        """The error on the training pages."""

    def _frequencies(self, pages: Sequence[Page]) -> Scores:
        table = np.zeros((len(pages), len(self._inputs)))
        for row, page in zip(table, pages, strict=True):
            counts = self._counter.frequencies(page)
            row[list(counts)] = list(counts.values())
        return table

    def _classify_batch(self, visits: Sequence[Visit], top: int) -> Iterator[Classification]:
        return (self._classify(row, top) for row in self._frequencies([p for _, p in visits]))

    def _classify(self, inputs: Scores, top: int) -> Classification:
        def explain(_: int) -> Evidence:
            return {"mentions": {self._inputs[n].id: int(inputs[n]) for n in inputs.nonzero()[0]}}

        return self._answer(self._network.predict(inputs[np.newaxis]), top, explain)
