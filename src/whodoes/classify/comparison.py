"""Similarities of records to leaves: for a whole record, and for each service that it lists."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.background import Background
from whodoes.classify.concept_texts import profiles
from whodoes.classify.index import ConceptIndex, Mix
from whodoes.classify.languages import with_translations
from whodoes.classify.record_texts import RecordTexts
from whodoes.classify.trades import filings
from whodoes.classify.vocabulary import Vocabulary
from whodoes.ontology import Ontology
from whodoes.text.encoder import Encoder
from whodoes.text.vectors import Matrix, unit, weighted_sums

_BEST_PHRASE_WEIGHT = 0.2
"""The weight of a record's best phrase in its similarity to a leaf."""
_POSITION_DECAY = 0.2
"""The decay of that weight with a phrase's position: the main service tends to come first."""
_RECORD_WEIGHT = 0.3
"""The weight of the whole record in the similarities of one of its phrases."""
_HEADING_BOOST = 0.7
"""The boost to a listing heading's similarity to each leaf, capped at its best similarity."""
_CLEAR_FIT = 0.35
"""The best similarity from which a text clearly names a trade."""

_Rows = NDArray[np.intp]
_Key = tuple[str, tuple[str, ...]]
"""A text with its terms, which depend on its record's language."""

_CACHE_BYTES = 8_000_000


@dataclass(frozen=True, slots=True)
class Comparison:
    """The similarities of a batch: one row for each record, then one for each of their phrases."""

    records: int
    similarities: Matrix
    """Columns are the ontology's leaves, followed by the background trades."""
    covered: Matrix
    """Each row's best similarity to the common trades that the ontology covers."""
    owners: NDArray[np.intp]
    """The record of each row."""
    is_site: NDArray[np.bool_]
    """Whether each record is a company's whole site."""
    in_name: NDArray[np.bool_]
    """Whether each phrase is a part of its record's name."""
    lengths: NDArray[np.intp]
    """The number of terms in each row's text."""
    vectors: Matrix
    """One for each record."""
    text_vectors: Matrix
    """One for each text of each record."""
    words: Sequence[Sequence[str]]
    """The terms of those texts."""
    raw: Matrix
    """The similarities of those texts, before any blending."""
    starts: list[int]
    """The index of each record's first text, followed by the total number of texts."""


class Comparer:
    """Compares records with the chosen leaves, the rest of their taxonomy, and the background."""

    def __init__(
        self, ontology: Ontology, mix: Mix, encoder: Encoder | None, guide: "Comparer | None" = None
    ) -> None:
        """`guide` has a better encoder for the ontology, and decides which trades that covers."""
        ontology = with_translations(ontology)
        self.vocabulary = Vocabulary(ontology)
        rest = profiles(ontology.background) if ontology.background else []
        self.index = ConceptIndex([*profiles(ontology), *rest], mix, encoder)
        self._background: Background = (
            guide._background if guide else Background(self.index, ontology)
        )
        self._background.merge_into(self.index)
        self._cache = ComparisonCache(self.index)
        # The background's non-service entries come last. `trades` counts the columns before them.
        self.trades = self.index.known + len(filings())

    def compare(self, batch: Sequence[RecordTexts]) -> Comparison:
        """Compare records. Each must have at least one passage."""
        words = [found for record_text in batch for found in record_text.words]
        # Matrix products round differently by shape, so a lone record skips the cache to be
        # repeatable.
        source = self._cache if len(batch) > 1 else self.index
        vectors, raw = source.compare([text for each in batch for text in each.texts], words)
        starts = list(accumulate((len(each.texts) for each in batch), initial=0))
        passages, phrases = _rows(batch, starts)
        count = len(batch)
        lengths = np.array([length for each in batch for length in each.lengths], np.intp)
        firsts = np.fromiter(accumulate((len(x.weights) for x in batch), initial=0), np.int32)

        adjusted = raw.take(passages, 0)  # a copy: evidence is chosen from the raw values
        fits = adjusted[:, : self.trades].max(axis=1)
        self._adjust_headings(batch, firsts[1:] - 1, adjusted, fits)
        _limit_names(batch, firsts, fits)
        shares = _passage_weights(batch, firsts, fits)
        means = weighted_sums(vectors, passages, shares, firsts.tolist())
        wholes = weighted_sums(adjusted, np.arange(len(passages)), shares, firsts.tolist())
        # Averaging unlike passages shortens the vector, and would lower every similarity.
        wholes /= np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 0.1)

        listed = [len(each.texts) - len(each.weights) for each in batch]
        is_site = np.array([each.is_site for each in batch])
        places = np.array([place for each in listed for place in range(each)], np.float32)
        in_name = places >= np.repeat([each.services for each in batch], listed)
        strengths = ~(in_name | np.repeat(is_site, listed)) / (1 + _POSITION_DECAY * places)
        similarities = _blend(wholes, raw.take(phrases, 0), listed, strengths)
        owners = np.concatenate([np.arange(count), np.repeat(np.arange(count), listed)])
        is_named = np.array([each.is_named for each in batch])
        self._background.routes.rerank(similarities, is_named[owners])
        covered = self._background.best_covered(similarities)
        self._background.mask_covered(similarities)
        return Comparison(
            count,
            similarities,
            covered,
            owners,
            is_site,
            in_name,
            np.concatenate([np.add.reduceat(lengths[passages], firsts[:-1]), lengths[phrases]]),
            unit(means),
            vectors,
            words,
            raw,
            starts,
        )

    def _adjust_headings(
        self,
        batch: Sequence[RecordTexts],
        lasts: NDArray[np.int32],
        passages: Matrix,
        fits: Matrix,
    ) -> None:
        """Down-weight uninformative listing headings, and flatten all headings' similarities."""
        own_text = np.array(
            [each.own_text_share for each in batch if each.own_text_share is not None], np.float32
        )
        if not len(own_text):
            return
        rows = lasts[[each.own_text_share is not None for each in batch]]
        headings = passages[rows]
        # "Business directory" is somewhat like a trade, but much more like boilerplate.
        fits[rows] -= np.maximum(headings[:, self.trades :].max(axis=1) - fits[rows], 0)
        # A heading names a family of services, and leaves the choice among them to the record.
        raised = headings * (1 + _HEADING_BOOST * own_text[:, None])
        passages[rows] = np.minimum(raised, headings.max(axis=1, keepdims=True))


@dataclass(frozen=True, slots=True)
class _Contents:
    """An ontology as a cache key: equal to any other with the same name and concepts."""

    name: str
    fingerprint: str
    ontology: Ontology = field(compare=False)


def comparer_for(
    ontology: Ontology, mix: Mix, encoder: Encoder | None, guide: Comparer | None
) -> Comparer:
    """Return a comparer, shared with recent callers: a job loads its matcher several times."""
    return _shared_comparer(
        _Contents(ontology.name, ontology.fingerprint, ontology), mix, encoder, guide
    )


def drop_shared_comparers() -> None:
    _shared_comparer.cache_clear()


@lru_cache(maxsize=4)
def _shared_comparer(
    contents: _Contents, mix: Mix, encoder: Encoder | None, guide: Comparer | None
) -> Comparer:
    return Comparer(contents.ontology, mix, encoder, guide)


def _rows(batch: Sequence[RecordTexts], starts: list[int]) -> tuple[_Rows, _Rows]:
    """Return the rows of all the passages, and those of all the phrases."""
    passages: list[int] = []
    phrases: list[int] = []
    for each, (start, end) in zip(batch, pairwise(starts), strict=True):
        passages += range(start, start + len(each.weights))
        phrases += range(start + len(each.weights), end)
    return np.array(passages, np.intp), np.array(phrases, np.intp)


def _limit_names(batch: Sequence[RecordTexts], firsts: NDArray[np.int32], fits: Matrix) -> None:
    """Let no name of one word fit better than a clear description: one word easily fits a leaf."""
    for each, first in zip(batch, firsts.tolist(), strict=False):
        if each.name_at and len(each.words[each.name_at]) == 1 and fits[first] >= _CLEAR_FIT:
            fits[first + each.name_at] = min(fits[first + each.name_at], fits[first])


def _passage_weights(
    batch: Sequence[RecordTexts], firsts: NDArray[np.int32], fits: Matrix
) -> Matrix:
    """Return each passage's weight within its record.

    A passage is weighted by its best similarity to any trade. So the heading "Movers" outweighs the
    name "Smith & Sons", and "Joe's Plumbing" outweighs the heading "Our members".
    """
    weights = np.array([weight for each in batch for weight in each.weights], np.float32)
    weights *= np.maximum(fits, 0.05) ** 2
    weights /= np.repeat(np.add.reduceat(weights, firsts[:-1]), firsts[1:] - firsts[:-1])
    return weights


def _blend(wholes: Matrix, phrases: Matrix, listed: list[int], strengths: Matrix) -> Matrix:
    """Blend record and phrase similarities both ways, and stack them. This overwrites `phrases`.

    `strengths` scale each phrase's effect on its record.
    """
    blended = np.empty((len(wholes) + len(phrases), wholes.shape[1]), np.float32)
    best, phrase_rows = blended[: len(wholes)], blended[len(wholes) :]
    np.multiply(phrases, 1 - _RECORD_WEIGHT, out=phrase_rows)
    phrase_rows += np.repeat(_RECORD_WEIGHT * wholes, listed, axis=0)
    phrases *= strengths[:, None]
    for row, (start, end) in enumerate(pairwise(accumulate(listed, initial=0))):
        best[row] = phrases[start:end].max(axis=0) if strengths[start:end].any() else wholes[row]
    best[:] = wholes + _BEST_PHRASE_WEIGHT * (best - wholes)
    return blended


class ComparisonCache:
    """Caches `ConceptIndex.compare`, since headings, tags and service names recur often.

    A text is cached only when seen a second time, since most occur once. A full cache is cleared.
    """

    def __init__(self, index: ConceptIndex) -> None:
        self._index = index
        self._lock = threading.Lock()
        self._rows: dict[_Key, int] = {}
        self._seen: set[int] = set()
        widths = index.dimensions, len(index.leaves)
        self._size = _CACHE_BYTES // (4 * sum(widths))
        self._vectors, self._similarity = (np.empty((self._size, n), np.float32) for n in widths)

    def compare(
        self, texts: Sequence[str], words: Sequence[Sequence[str]]
    ) -> tuple[Matrix, Matrix]:
        if len(texts) > self._size:
            return self._index.compare(texts, words)
        with self._lock:
            rows, seen = self._rows, self._seen
            if len(rows) + len(texts) > self._size:
                rows.clear()
            if len(seen) > 4 * self._size:
                seen.clear()
            keys = list(zip(texts, map(tuple, words), strict=True))
            new = dict.fromkeys(key for key in keys if key not in rows)
            again = [key for key in new if hash(key) in seen]
            once = [key for key in new if hash(key) not in seen]
            if order := again + once:
                start, end = len(rows), len(rows) + len(order)
                found = self._index.compare(*zip(*order, strict=True))
                self._vectors[start:end], self._similarity[start:end] = found
                rows.update(zip(order, range(start, end), strict=True))
            wanted = [rows[key] for key in keys]
            for key in once:
                del rows[key]
                seen.add(hash(key))
            return self._vectors.take(wanted, 0), self._similarity.take(wanted, 0)
