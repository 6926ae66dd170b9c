"""An index of leaves, for computing their similarity to texts by embeddings and keywords."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.concept_texts import Profile, brief
from whodoes.classify.trades import common_trades
from whodoes.text.cache import MANY_TEXTS
from whodoes.text.encoder import Encoder
from whodoes.text.keywords import KeywordIndex
from whodoes.text.terms import spell_out, terms
from whodoes.text.vectors import Matrix, unit, weighted_sums
from whodoes.text.wordvectors import word_vectors

_FAMILY_WEIGHT, _SECTOR_WEIGHT = 0.12, 0.1
"""The weights, in a leaf's vector, of its siblings' centroid and its top branch's centroid."""
_BARE_LABEL_WEIGHT = 10
"""The weight of a leaf without descriptions in the mean that centres the word vectors."""
_PREFIX_DIMENSIONS = 64
"""The word vectors are trained so that this many leading dimensions approximate them."""
_MAX_MEAN_COSINE = 0.25
"""An encoder's vectors are centred until labels have at most this mean cosine. Some give 0.8."""

_NEAR_COPY = 0.6
"""The cosine from which a text counts as a near copy of a description."""
_PREFILTER = 0.5
"""The prefilter: nearly all near copies exceed this cosine on the leading dimensions alone."""
_CELLS, _PAIRS = 4_000_000, 250
"""Batch sizes: prefilter cosines, and pairs of full vectors."""


@dataclass(frozen=True, slots=True)
class Mix:
    """The weight of each kind of similarity. The remainder goes to the sentence encoder."""

    word_vectors: float
    keywords: float
    brief: bool = False
    """Whether leaves are described by short texts alone, for an encoder that is poor at prose."""


class ConceptIndex:
    """The vectors and keywords of a list of leaves."""

    def __init__(self, own: Sequence[Profile], mix: Mix, encoder: Encoder | None) -> None:
        """Index the user's leaves, followed by the common trades."""
        own = list(map(brief, own)) if mix.brief else own
        trades = _read_trades(mix.brief)
        self.leaves = leaves = [*own, *trades.leaves]
        self.known = known = len(own)
        self._mix, self._encoder = mix, encoder
        wordings = [wording for leaf in leaves for wording in leaf.wordings]
        self._starts = list(accumulate((len(leaf.wordings) for leaf in leaves), initial=0))
        weights = np.array([wording.weight for wording in wordings], np.float32)

        texts = [wording.text for wording in wordings]
        words = list(map(terms, texts[: self._starts[known]]))
        blocks = [np.vstack([word_vectors().embed(words), trades.vectors]), *self._encoded(texts)]
        self._trade_phrases = len(words) + trades.phrases
        self._words = words = words + trades.words
        rows = np.arange(len(wordings))
        means = [unit(weighted_sums(block, rows, weights, self._starts)) for block in blocks]
        # Subtract the mean, which tells no leaves apart. It dominates bare labels, so they weigh
        # more.
        centre_weights = [
            _BARE_LABEL_WEIGHT if n < known and not leaf.concept.descriptions else 1
            for n, leaf in enumerate(leaves)
        ]
        self._centres = [np.average(means[0], axis=0, weights=centre_weights).astype(np.float32)]
        self._centres += [_encoder_centre(block[self._starts[:-1]]) for block in blocks[1:]]
        self._wordings = self._concatenate(blocks)
        self._vectors = self._concatenate(means)
        self.dimensions: int = self._vectors.shape[1]
        self._vectors = (
            (1 - _FAMILY_WEIGHT - _SECTOR_WEIGHT) * self._vectors
            + _FAMILY_WEIGHT * _group_centroids(self._vectors, [leaf.family for leaf in leaves])
            + _SECTOR_WEIGHT * _group_centroids(self._vectors, [leaf.sector for leaf in leaves])
        )
        self._near_copies = _DescriptionCopies(
            self._wordings, self.dimensions if encoder else _PREFIX_DIMENSIONS
        )
        self.add_near_copies({leaf: leaf for leaf in range(known)})
        self._keywords = KeywordIndex(
            [
                [(words[at], wordings[at].keyword_weight) for at in range(start, end)]
                for start, end in pairwise(self._starts)
            ]
        )

    @property
    def leaf_vectors(self) -> Matrix:
        return self._vectors

    def vectors(self, texts: Sequence[str]) -> Matrix:
        """Return a vector of length 1 for each text."""
        return self._concatenate(self._embed(texts, [terms(text) for text in texts]))

    def compare(
        self, texts: Sequence[str], words: Sequence[Sequence[str]]
    ) -> tuple[Matrix, Matrix]:
        """Return the vectors of texts, given with their terms, and their leaf similarities."""
        vectors = self._concatenate(self._embed(texts, words))
        return vectors, self._similarities(vectors, words)

    def compare_trade_phrases(self, numbers: NDArray[np.intp]) -> tuple[Matrix, Matrix]:
        """Compare some of the common trades' labels, synonyms and descriptions, in that order."""
        rows = self._trade_phrases[numbers]
        vectors = self._wordings[rows]
        return vectors, self._similarities(vectors, [self._words[at] for at in rows.tolist()])

    def prepare(self, texts: Sequence[str]) -> None:
        """Have the encoder cache some texts, which it does faster together than one by one."""
        # Fewer than `MANY_TEXTS`, so that workers do not wait for each other.
        for start in range(0, len(texts), MANY_TEXTS - 1):
            self._encoded(texts[start : start + MANY_TEXTS - 1])

    def _similarities(self, vectors: Matrix, words: Sequence[Sequence[str]]) -> Matrix:
        found: Matrix = ((1 - self._mix.keywords) * vectors) @ self._vectors.T
        self._keywords.credit(words, found, self._mix.keywords)
        self._near_copies.credit(vectors, found)
        return found

    def shift_leaves(self, offsets: Matrix) -> None:
        """Add a row of `offsets` to each of the first leaves' vectors, keeping their norms."""
        vectors = self._vectors[: len(offsets)]
        vectors[:] = unit(vectors + offsets) * np.linalg.norm(vectors, axis=1, keepdims=True)

    def add_near_copies(self, credited: Mapping[int, int], discount: float = 0) -> None:
        """Credit near copies of each key leaf's descriptions to the leaf that the key maps to."""
        entries = [
            (at, leaf, wording.discount + discount)
            for source, leaf in credited.items()
            for at, wording in enumerate(self.leaves[source].wordings, self._starts[source])
            if wording.discount is not None
        ]
        if entries:
            self._near_copies.add(*zip(*entries, strict=True))

    def nearest_wording(self, leaf: int, vector: Matrix) -> str:
        """Return the label or description of a leaf that is most similar to a vector."""
        similarity = self._wordings[self._starts[leaf] : self._starts[leaf + 1]].dot(vector)
        return self.leaves[leaf].wordings[int(similarity.argmax())].quote

    def _embed(self, texts: Sequence[str], words: Sequence[Sequence[str]]) -> list[Matrix]:
        """Return the texts' word vectors and, if there is an encoder, its embeddings."""
        return [word_vectors().embed(words), *self._encoded(texts)]

    def _encoded(self, texts: Sequence[str]) -> list[Matrix]:
        return [self._encoder.embed(list(map(spell_out, texts)))] if self._encoder else []

    def _concatenate(self, blocks: list[Matrix]) -> Matrix:
        """Centre, scale and join the blocks, so one dot product gives their weighted cosines."""
        share = min(1, self._mix.word_vectors / (1 - self._mix.keywords))
        parts = zip(blocks, self._centres, (share, 1 - share), strict=False)
        scaled = []
        for block, centre, part in parts:
            rows = block - centre * block.any(axis=1, keepdims=True)
            rows *= np.sqrt(part / np.maximum(np.vecdot(rows, rows), 1e-18))[:, None]
            scaled.append(rows)
        return unit(np.hstack(scaled)) if scaled[1:] else scaled[0]


class _Trades(NamedTuple):
    leaves: Sequence[Profile]
    words: list[list[str]]
    """The terms of each of their texts."""
    vectors: Matrix
    phrases: NDArray[np.intp]
    """Which of the texts are labels, synonyms or descriptions."""


@cache
def _read_trades(is_brief: bool) -> _Trades:
    leaves = list(map(brief, common_trades())) if is_brief else common_trades()
    words = [terms(wording.text) for leaf in leaves for wording in leaf.wordings]
    is_phrase = [
        not place or wording.discount is not None
        for leaf in leaves
        for place, wording in enumerate(leaf.wordings)
    ]
    return _Trades(leaves, words, word_vectors().embed(words), np.flatnonzero(is_phrase))


def _encoder_centre(labels: Matrix) -> Matrix:
    """Return the vector to subtract from an encoder's output, to give all encoders one scale."""
    mean = labels.mean(axis=0)
    common = float(mean @ mean)
    allowed = _MAX_MEAN_COSINE / (1 - _MAX_MEAN_COSINE) * max(1 - common, 0)
    excess: Matrix = mean * (1 - (allowed / common) ** 0.5 if common > allowed else 0)
    return excess


def _group_centroids(vectors: Matrix, keys: Sequence[Hashable]) -> Matrix:
    """Return for each row the unit centroid of the rows with the same key."""
    numbers: dict[Hashable, int] = {}
    groups = [numbers.setdefault(key, len(numbers)) for key in keys]
    sums = np.zeros((len(numbers), vectors.shape[1]), np.float32)
    np.add.at(sums, groups, vectors)
    return unit(sums)[groups]


class _DescriptionCopies:
    """Finds texts that nearly copy one of a leaf's descriptions.

    A leaf's vector is an average, so it is far from its more unusual descriptions.
    """

    def __init__(self, wordings: Matrix, prefix_length: int) -> None:
        """The first `prefix_length` dimensions of the vectors are used as a prefilter."""
        self._wordings, self._prefix_length = wordings, prefix_length
        self._rows = self._leaves = np.empty(0, np.intp)
        self._discounts = np.empty(0, np.float32)
        self._prefixes = wordings[:0, :prefix_length]

    def add(self, rows: Sequence[int], leaves: Sequence[int], discounts: Sequence[float]) -> None:
        self._rows = np.append(self._rows, rows)
        self._leaves = np.append(self._leaves, leaves)
        self._discounts = np.append(self._discounts, np.array(discounts, np.float32))
        self._prefixes = unit(self._wordings[self._rows, : self._prefix_length])

    def credit(self, vectors: Matrix, similarity: Matrix) -> None:
        """Raise each text's similarity to the leaves whose descriptions it nearly copies."""
        for descriptions, texts in self._candidates(vectors):
            cosines = np.vecdot(
                self._wordings.take(self._rows[descriptions], 0), vectors.take(texts, 0)
            )
            found = np.flatnonzero(cosines > _NEAR_COPY)
            floors = cosines[found] - self._discounts[descriptions[found]]
            np.maximum.at(similarity, (texts[found], self._leaves[descriptions[found]]), floors)

    def _candidates(self, vectors: Matrix) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """Yield batches of the (description, text) pairs that pass the prefilter."""
        prefixes = unit(vectors[:, : self._prefix_length]).T
        step = _CELLS // max(len(vectors), 1)
        for first in range(0, len(self._prefixes), step):
            cells = np.flatnonzero(self._prefixes[first : first + step] @ prefixes > _PREFILTER)
            for start in range(0, len(cells), _PAIRS):
                yield np.divmod(cells[start : start + _PAIRS] + first * len(vectors), len(vectors))
