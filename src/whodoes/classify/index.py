"""Measuring how alike texts and concepts are, by meaning and by shared words."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.profile import Profile
from whodoes.classify.quotations import Quotations
from whodoes.text.encoder import Encoder
from whodoes.text.keywords import KeywordIndex
from whodoes.text.terms import spell_out, terms
from whodoes.text.vectors import Matrix, unit, weighted_sums
from whodoes.text.wordvectors import word_vectors

_FAMILY, _SECTOR = 0.12, 0.1
"""How far a leaf's vector is drawn towards those of its siblings, and of its whole branch."""
_BARE_SAY = 10
_SKETCHED = 64
"""Word vectors are trained so that this many of their first dimensions can stand for all."""
_UNRELATED = 0.25
"""The highest mean cosine between labels that an encoder may give. Some give 0.8."""


@dataclass(frozen=True, slots=True)
class Mix:
    """The share of each kind of likeness. The rest is the sentence encoder's."""

    word_vectors: float
    keywords: float
    detour: float = 0
    """The share, in a whole record, of the common trades that it resembles."""


class ConceptIndex:
    """Leaves, ready to be compared with texts."""

    def __init__(
        self, leaves: Sequence[Profile], known: int, mix: Mix, encoder: Encoder | None
    ) -> None:
        """Index leaves, of which the first `known` are the user's."""
        self.leaves, self.known = leaves, known
        self._mix, self._encoder = mix, encoder
        wordings = [wording for leaf in leaves for wording in leaf.wordings]
        words = [terms(wording.text) for wording in wordings]
        self._starts = list(accumulate((len(leaf.wordings) for leaf in leaves), initial=0))
        weights = np.array([wording.weight for wording in wordings], np.float32)

        blocks = self._blocks([wording.text for wording in wordings], words)
        rows = np.arange(len(wordings))
        means = [unit(weighted_sums(block, rows, weights, self._starts)) for block in blocks]
        # What all leaves have in common tells none apart. Bare labels have most of it.
        say = [
            _BARE_SAY if n < known and not leaf.concept.descriptions else 1
            for n, leaf in enumerate(leaves)
        ]
        self._centres = [np.average(means[0], axis=0, weights=say).astype(np.float32)]
        self._centres += [_excess(block[self._starts[:-1]]) for block in blocks[1:]]
        self._wordings = self._join(blocks)
        self._vectors = self._join(means)
        self.dimensions: int = self._vectors.shape[1]
        self._vectors = (
            (1 - _FAMILY - _SECTOR) * self._vectors
            + _FAMILY * _shared(self._vectors, [leaf.family for leaf in leaves])
            + _SECTOR * _shared(self._vectors, [leaf.sector for leaf in leaves])
        )
        self._quotations = Quotations(self._wordings, self.dimensions if encoder else _SKETCHED)
        self.quote({leaf: leaf for leaf in range(known)})
        self._keywords = KeywordIndex(
            [
                [(words[at], wordings[at].emphasis) for at in range(start, end)]
                for start, end in pairwise(self._starts)
            ]
        )

    def vectors(self, texts: Sequence[str]) -> Matrix:
        """Return a vector of length 1 for each text."""
        return self._join(self._blocks(texts, [terms(text) for text in texts]))

    def compare(
        self, texts: Sequence[str], words: Sequence[Sequence[str]]
    ) -> tuple[Matrix, Matrix]:
        """Return the vectors of texts, given with their terms, and their likeness to each leaf."""
        vectors = self._join(self._blocks(texts, words))
        found = ((1 - self._mix.keywords) * vectors) @ self._vectors.T
        self._keywords.credit(words, found, self._mix.keywords)
        self._quotations.credit(vectors, found)
        return vectors, found

    def draw(self, pulls: Matrix) -> None:
        """Turn each of the first leaves towards its row of `pulls`."""
        vectors = self._vectors[: len(pulls)]
        vectors[:] = unit(vectors + pulls) * np.linalg.norm(vectors, axis=1, keepdims=True)

    def quote(self, credited: Mapping[int, int], discount: float = 0) -> None:
        """Let a text that repeats a description of each key count for the leaf that it maps to."""
        quoted = [
            (at, leaf, wording.discount + discount)
            for source, leaf in credited.items()
            for at, wording in enumerate(self.leaves[source].wordings, self._starts[source])
            if wording.discount is not None
        ]
        if quoted:
            self._quotations.add(*zip(*quoted, strict=True))

    def drop(self, leaves: NDArray[np.intp]) -> None:
        """Leave out some of the leaves that come after the user's."""
        kept = np.delete(np.arange(len(self.leaves)), leaves)
        self.leaves = [self.leaves[leaf] for leaf in kept.tolist()]
        self._vectors = self._vectors[kept]
        self._keywords.keep(kept)

    def nearest_wording(self, leaf: int, vector: Matrix) -> str:
        """Quote the words of a leaf that are most like a text."""
        likeness = self._wordings[self._starts[leaf] : self._starts[leaf + 1]].dot(vector)
        return self.leaves[leaf].wordings[int(likeness.argmax())].quote

    def _blocks(self, texts: Sequence[str], words: Sequence[Sequence[str]]) -> list[Matrix]:
        blocks = [word_vectors().embed(words)]
        return (
            [*blocks, self._encoder.embed([spell_out(text) for text in texts])]
            if self._encoder
            else blocks
        )

    def _join(self, blocks: list[Matrix]) -> Matrix:
        """Put the blocks side by side, so that one product gives the mix of their cosines."""
        share = min(1, self._mix.word_vectors / (1 - self._mix.keywords))
        parts = zip(blocks, self._centres, (share, 1 - share), strict=False)
        scaled = []
        for block, centre, part in parts:
            rows = block - centre
            rows *= np.sqrt(part / np.maximum(np.vecdot(rows, rows), 1e-18))[:, None]
            scaled.append(rows)
        return np.hstack(scaled) if scaled[1:] else scaled[0]


def _excess(labels: Matrix) -> Matrix:
    """Return what to take from an encoder's vectors, so that all encoders have one scale."""
    mean = labels.mean(axis=0)
    common = float(mean @ mean)
    allowed = _UNRELATED / (1 - _UNRELATED) * max(1 - common, 0)
    excess: Matrix = mean * (1 - (allowed / common) ** 0.5 if common > allowed else 0)
    return excess


def _shared(vectors: Matrix, keys: Sequence[Hashable]) -> Matrix:
    """Give each row the direction of all the rows with its key."""
    numbers: dict[Hashable, int] = {}
    groups = [numbers.setdefault(key, len(numbers)) for key in keys]
    sums = np.zeros((len(numbers), vectors.shape[1]), np.float32)
    np.add.at(sums, groups, vectors)
    return unit(sums)[groups]
