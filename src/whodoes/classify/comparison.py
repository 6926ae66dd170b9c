"""Comparing records with leaves: each record as a whole, and each service that it lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from whodoes.classify.background import NO_SERVICE, Background, common_trades
from whodoes.classify.index import ConceptIndex, Mix
from whodoes.classify.memo import Memo
from whodoes.classify.profile import profiles
from whodoes.classify.reading import Reading
from whodoes.ontology import Ontology
from whodoes.text.encoder import Encoder
from whodoes.text.vectors import Matrix, unit

_BEST_PHRASE = 0.2
"""The share of a record's best phrase in its likeness to a leaf."""
_LATER = 0.2
"""How much less each later phrase counts there: the main service tends to come first."""
_SETTING = 0.3
"""The share of the whole record in the reading of one of its phrases."""
_HEADING = 0.7
"""The share by which a heading's likeness to each leaf is raised, up to that of its best."""

_Span = tuple[int, int, int]
"""The rows at which a record's passages begin, its phrases begin, and its phrases end."""


@dataclass(frozen=True, slots=True)
class Views:
    """Similarities, with a row for each of some records and then for each of their phrases."""

    records: int
    similarities: Matrix
    """The ontology's leaves come first, and then the other trades."""
    owners: NDArray[np.intp]
    """The record of each row."""
    lengths: NDArray[np.intp]
    """The terms behind each row."""
    vectors: Matrix
    """One for each record."""
    texts: list[tuple[Matrix, Matrix]]
    """For each record, the vectors and the plain similarities of its texts."""


class Comparer:
    """Holds an ontology's leaves, the rest of its taxonomy, and the common trades."""

    def __init__(self, ontology: Ontology, mix: Mix, encoder: Encoder | None) -> None:
        rest = profiles(ontology.background) if ontology.background else []
        known = [*profiles(ontology), *rest]
        self.index = ConceptIndex([*known, *common_trades()], len(known), mix, encoder)
        self._background = Background(self.index, ontology, mix.detour)
        self._memo = Memo(self.index)
        # The kinds of text that advertise nothing come last.
        self.trades = len(self.index.leaves) - sum(
            t.sector[1] == NO_SERVICE for t in common_trades()
        )

    def compare(self, readings: Sequence[Reading]) -> Views:
        """Compare records, each of which says something."""
        words = [found for reading in readings for found in reading.words]
        # The last digits of a matrix product depend on its shape, so a lone record starts afresh.
        source = self._memo if len(readings) > 1 else self.index
        vectors, plain = source.compare([text for each in readings for text in each.texts], words)
        starts = list(accumulate((len(each.texts) for each in readings), initial=0))
        spans = [
            (start, start + len(each.weights), start + len(each.texts))
            for start, each in zip(starts, readings, strict=False)
        ]
        fits = plain[:, : self.trades].max(axis=1)
        tempered = self._temper_headings(readings, spans, plain, fits)
        passages = _passages(readings, spans, fits)
        means = passages @ vectors
        # Averaging unlike passages shortens the vector, and would lower every similarity.
        wholes = passages @ tempered / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 0.1)
        wholes = self._background.interpret(wholes)

        count = len(readings)
        owners = [*range(count), *(n for n, (_, a, b) in enumerate(spans) for _ in range(a, b))]
        lengths = [sum(map(len, words[start:middle])) for start, middle, _ in spans]
        lengths += [len(found) for _, middle, end in spans for found in words[middle:end]]
        similarities = np.empty((len(owners), plain.shape[1]), np.float32)
        similarities[:count] = wholes
        order = 1 / (1 + _LATER * np.arange(len(words), dtype=np.float32))[:, None]
        row = count
        for whole, (_, middle, end) in zip(similarities, spans, strict=False):
            if listed := end - middle:
                phrases, views = plain[middle:end], similarities[row : row + listed]
                np.multiply(phrases, 1 - _SETTING, out=views)
                views += _SETTING * whole
                whole += _BEST_PHRASE * ((phrases * order[:listed]).max(axis=0) - whole)
                row += listed
        self._background.silence(similarities)
        texts = [(vectors[start:end], plain[start:end]) for start, _, end in spans]
        return Views(count, similarities, np.array(owners), np.array(lengths), unit(means), texts)

    def _temper_headings(
        self, readings: Sequence[Reading], spans: list[_Span], plain: Matrix, fits: Matrix
    ) -> Matrix:
        """Lower the fits of empty headings, and return similarities in which headings are wider."""
        pairs = zip(readings, spans, strict=True)
        reaches = {span[1] - 1: each.reach for each, span in pairs if each.reach is not None}
        if not reaches:
            return plain
        rows = np.array(list(reaches))
        headings = plain[rows]
        # "Business directory" is somewhat like a trade, but much more like a page's furniture.
        fits[rows] -= np.maximum(headings[:, self.trades :].max(axis=1) - fits[rows], 0)
        # A heading names a family of services, and leaves the choice among them to the record.
        raised = headings * (1 + _HEADING * np.array(list(reaches.values()), np.float32)[:, None])
        tempered = plain.copy()  # evidence is chosen by the plain ones
        tempered[rows] = np.minimum(raised, headings.max(axis=1, keepdims=True))
        return tempered


def _passages(readings: Sequence[Reading], spans: list[_Span], fits: Matrix) -> csr_array:
    """Return each text's share in each record.

    A passage counts by how well it fits any trade, so that "Smith & Sons" gives way to the
    heading "Movers", and the heading "Our members" to "Joe's Plumbing".
    """
    rows = np.array([row for start, middle, _ in spans for row in range(start, middle)], np.int32)
    sizes = [len(each.weights) for each in readings]
    starts = np.fromiter(accumulate(sizes, initial=0), np.int32)
    weights = np.array([weight for each in readings for weight in each.weights], np.float32)
    weights *= np.maximum(fits[rows], 0.05) ** 2
    weights /= np.repeat(np.add.reduceat(weights, starts[:-1]), sizes)
    return csr_array((weights, rows, starts), shape=(len(readings), len(fits)))
