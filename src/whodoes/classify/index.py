"""Measuring how alike texts and concepts are, by meaning and by shared words."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from scipy.sparse import csr_array

from whodoes.classify.profile import Profile
from whodoes.text.encoder import Encoder
from whodoes.text.keywords import KeywordIndex
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix, unit
from whodoes.text.wordvectors import word_vectors

_FAMILY, _SECTOR = 0.25, 0.2
"""How far a leaf's vector is drawn towards those of its siblings, and of its whole branch."""


@dataclass(frozen=True, slots=True)
class Mix:
    """The share of each kind of likeness. The rest is the sentence encoder's."""

    word_vectors: float
    keywords: float


class ConceptIndex:
    """Leaves, ready to be compared with texts."""

    def __init__(self, leaves: Sequence[Profile], mix: Mix, encoder: Encoder | None) -> None:
        self.leaves = leaves
        self._mix, self._encoder = mix, encoder
        wordings = [wording for leaf in leaves for wording in leaf.wordings]
        words = [terms(wording.text) for wording in wordings]
        self._starts = list(accumulate((len(leaf.wordings) for leaf in leaves), initial=0))
        weights = np.array([wording.weight for wording in wordings], np.float32)
        shares = csr_array((weights, np.arange(len(wordings)), self._starts))

        blocks = self._blocks([wording.text for wording in wordings], words)
        means = [unit(shares @ block) for block in blocks]
        # What all concepts have in common tells none apart, and differs from encoder to encoder.
        self._centres = [mean.sum(axis=0) / (len(mean) + 10) for mean in means]
        self._wordings = self._join(blocks)
        own = self._join(means)
        self.vectors: Matrix = (
            (1 - _FAMILY - _SECTOR) * own
            + _FAMILY * self._shared(own, [leaf.family for leaf in leaves])
            + _SECTOR * self._shared(own, [leaf.sector for leaf in leaves])
        )
        self._keywords = KeywordIndex(
            [
                [(words[at], max(0.5, wordings[at].weight * 0.6)) for at in range(start, end)]
                for start, end in zip(self._starts, self._starts[1:], strict=False)
            ]
        )

    def embed(self, texts: Sequence[str], words: Sequence[Sequence[str]]) -> Matrix:
        """Return a vector of length 1 for each text, given with its terms."""
        return self._join(self._blocks(texts, words))

    def similarities(self, vectors: Matrix, words: Sequence[Sequence[str]]) -> Matrix:
        """Return a row for each text, with a column for each leaf."""
        found = self._keywords.scores(words)
        found *= self._mix.keywords
        found += ((1 - self._mix.keywords) * vectors) @ self.vectors.T
        return found

    def nearest_wording(self, leaf: int, vector: Matrix) -> str:
        """Quote the words of a leaf that are most like a text."""
        likeness = self._wordings[self._starts[leaf] : self._starts[leaf + 1]] @ vector
        return self.leaves[leaf].wordings[likeness.argmax()].quote

    def _blocks(self, texts: Sequence[str], words: Sequence[Sequence[str]]) -> list[Matrix]:
        blocks = [word_vectors().embed(words)]
        return [*blocks, self._encoder.embed(texts)] if self._encoder else blocks

    def _join(self, blocks: list[Matrix]) -> Matrix:
        """Put the blocks side by side, so that one product gives the mix of their cosines."""
        share = self._mix.word_vectors / (1 - self._mix.keywords)
        parts = zip(blocks, self._centres, (share, 1 - share), strict=False)
        return np.hstack([unit(block - centre) * part**0.5 for block, centre, part in parts])

    @staticmethod
    def _shared(vectors: Matrix, keys: Sequence[Hashable]) -> Matrix:
        """Give each row the direction of all the rows with its key."""
        numbers: dict[Hashable, int] = {}
        groups = [numbers.setdefault(key, len(numbers)) for key in keys]
        members = csr_array((np.ones(len(keys), np.float32), (groups, np.arange(len(keys)))))
        return unit(members @ vectors)[groups]
