"""Comparing records with leaves: each record as a whole, and each service that it lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.background import NO_SERVICE, Background, common_trades
from whodoes.classify.index import ConceptIndex, Mix
from whodoes.classify.memo import ComparisonCache
from whodoes.classify.profile import profiles
from whodoes.classify.record_texts import RecordTexts
from whodoes.ontology import Ontology
from whodoes.text.encoder import Encoder
from whodoes.text.vectors import Matrix, unit, weighted_sums

_BEST_PHRASE = 0.2
"""The share of a record's best phrase in its likeness to a leaf."""
_LATER = 0.2
"""How much less each later phrase counts there: the main service tends to come first."""
_SETTING = 0.3
"""The share of the whole record in the reading of one of its phrases."""
_HEADING = 0.7
"""The share by which a heading's likeness to each leaf is raised, up to that of its best."""

_Rows = NDArray[np.intp]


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
    text_vectors: Matrix
    """One for each text of each record."""
    plain: Matrix
    """The similarities of those texts, each taken alone."""
    starts: list[int]
    """The first of each record's texts, and then their number."""


class Comparer:
    """Holds an ontology's leaves, the rest of its taxonomy, and the common trades."""

    def __init__(self, ontology: Ontology, mix: Mix, encoder: Encoder | None) -> None:
        rest = profiles(ontology.background) if ontology.background else []
        known = [*profiles(ontology), *rest]
        self.index = ConceptIndex([*known, *common_trades()], len(known), mix, encoder)
        self._background = Background(self.index, ontology, mix.detour)
        self._memo = ComparisonCache(self.index)
        # The kinds of text that advertise nothing come last.
        self.trades = len(self.index.leaves) - sum(
            t.sector[1] == NO_SERVICE for t in common_trades()
        )

    def compare(self, readings: Sequence[RecordTexts]) -> Views:
        """Compare records, each of which says something."""
        words = [found for reading in readings for found in reading.words]
        # The last digits of a matrix product depend on its shape, so a lone record starts afresh.
        source = self._memo if len(readings) > 1 else self.index
        vectors, plain = source.compare([text for each in readings for text in each.texts], words)
        starts = list(accumulate((len(each.texts) for each in readings), initial=0))
        passages, phrases = _rows(readings, starts)
        count = len(readings)
        lengths = np.fromiter(map(len, words), np.intp, len(words))
        firsts = np.fromiter(accumulate((len(x.weights) for x in readings), initial=0), np.int32)

        tempered = plain.take(passages, 0)  # a copy: evidence is chosen by the plain ones
        fits = tempered[:, : self.trades].max(axis=1)
        self._temper_headings(readings, firsts[1:] - 1, tempered, fits)
        shares = _shares(readings, firsts, fits)
        means = weighted_sums(vectors, passages, shares, firsts.tolist())
        wholes = weighted_sums(tempered, np.arange(len(passages)), shares, firsts.tolist())
        # Averaging unlike passages shortens the vector, and would lower every similarity.
        wholes /= np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 0.1)

        listed = [len(each.texts) - len(each.weights) for each in readings]
        similarities = _blend(self._background.interpret(wholes), plain.take(phrases, 0), listed)
        self._background.silence(similarities)
        return Views(
            count,
            similarities,
            np.concatenate([np.arange(count), np.repeat(np.arange(count), listed)]),
            np.concatenate([np.add.reduceat(lengths[passages], firsts[:-1]), lengths[phrases]]),
            unit(means),
            vectors,
            plain,
            starts,
        )

    def _temper_headings(
        self,
        readings: Sequence[RecordTexts],
        lasts: NDArray[np.int32],
        passages: Matrix,
        fits: Matrix,
    ) -> None:
        """Lower the fits of empty headings, and make all headings wider."""
        reaches = np.array([each.reach for each in readings if each.reach is not None], np.float32)
        if not len(reaches):
            return
        rows = lasts[[each.reach is not None for each in readings]]
        headings = passages[rows]
        # "Business directory" is somewhat like a trade, but much more like a page's furniture.
        fits[rows] -= np.maximum(headings[:, self.trades :].max(axis=1) - fits[rows], 0)
        # A heading names a family of services, and leaves the choice among them to the record.
        raised = headings * (1 + _HEADING * reaches[:, None])
        passages[rows] = np.minimum(raised, headings.max(axis=1, keepdims=True))


def _rows(readings: Sequence[RecordTexts], starts: list[int]) -> tuple[_Rows, _Rows]:
    """Return the rows of all the passages, and those of all the phrases."""
    passages: list[int] = []
    phrases: list[int] = []
    for each, (start, end) in zip(readings, pairwise(starts), strict=True):
        passages += range(start, start + len(each.weights))
        phrases += range(start + len(each.weights), end)
    return np.array(passages, np.intp), np.array(phrases, np.intp)


def _shares(readings: Sequence[RecordTexts], firsts: NDArray[np.int32], fits: Matrix) -> Matrix:
    """Return each passage's share in its record.

    A passage counts by how well it fits any trade, so that "Smith & Sons" gives way to the
    heading "Movers", and the heading "Our members" to "Joe's Plumbing".
    """
    weights = np.array([weight for each in readings for weight in each.weights], np.float32)
    weights *= np.maximum(fits, 0.05) ** 2
    weights /= np.repeat(np.add.reduceat(weights, firsts[:-1]), firsts[1:] - firsts[:-1])
    return weights


def _blend(wholes: Matrix, phrases: Matrix, listed: list[int]) -> Matrix:
    """Stack records on their phrases, each drawn towards the other. This uses up `phrases`."""
    blended = np.empty((len(wholes) + len(phrases), wholes.shape[1]), np.float32)
    best, views = blended[: len(wholes)], blended[len(wholes) :]
    np.multiply(phrases, 1 - _SETTING, out=views)
    views += np.repeat(_SETTING * wholes, listed, axis=0)
    places = np.array([place for count in listed for place in range(count)], np.float32)
    phrases *= 1 / (1 + _LATER * places[:, None])
    for row, (start, end) in enumerate(pairwise(accumulate(listed, initial=0))):
        best[row] = phrases[start:end].max(axis=0) if end > start else wholes[row]
    best[:] = wholes + _BEST_PHRASE * (best - wholes)
    return blended
