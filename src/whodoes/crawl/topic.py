"""How near pages and links are to an ontology.

A matcher asks which trade an advertisement offers. This asks only what a text is about, which
suits prose and anchors better, and takes one product of small matrices.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from whodoes.classify import Classification
from whodoes.classify.background import common_trades
from whodoes.classify.profile import Profile, profiles
from whodoes.extract import Extraction
from whodoes.ontology import Ontology
from whodoes.text.encoder import Encoder
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix, unit
from whodoes.text.wordvectors import word_vectors

ON_TOPIC = 0.5
"""The score from which a page is on topic."""

DIMENSIONS, WORDS, ENCODED = 640, slice(256), slice(256, 640)
"""A page's vector has a part from word vectors, and one from the encoder if there is one."""

_MIDPOINT, _SLOPE = 0.27, 18
_CHANCE = 0.03
"""Times the log of the leaves beyond a few: among many, one is near any text."""
_FEW_LEAVES = 8
_TITLE = 0.3
_LEAD_WORDS, _MAX_WORDS = 30, 120
_ENCODED_CHARACTERS = 200
_MAX_CACHED = 10_000


class Topic:
    """Likeness to an ontology: the mean of that to its nearest leaf and that to all of them."""

    def __init__(self, ontology: Ontology, encoder: Encoder | None = None) -> None:
        """The encoder serves only to compare anchors with pages. No page's score depends on it."""
        self.ontology = ontology
        self.encodes = encoder is not None
        self._encoder = encoder
        self._cache: dict[str, tuple[Matrix, float]] = {}

    @cached_property
    def _leaves(self) -> Matrix:
        return unit(_meanings(profiles(self.ontology)) - _commonplace())

    @cached_property
    def _whole(self) -> Matrix:
        whole: Matrix = unit(self._leaves.mean(axis=0, keepdims=True))[0]
        return whole

    def page(
        self, extraction: Extraction, answers: Sequence[Classification]
    ) -> tuple[float, str | None, Matrix | None]:
        """Return a page's score from 0 to 1, its nearest leaf, and the vector of its text.

        `answers` are those for its records. A listing is judged by them alone.
        """
        matches = [answer.matched[0] for answer in answers if answer.matched]
        if matches:
            [(leaf, _)] = Counter(match.concept_id for match in matches).most_common(1)
            return ON_TOPIC + (1 - ON_TOPIC) * len(matches) / len(answers), leaf, None
        if len(answers) > 2:
            return 0.0, None, None
        title = terms(extraction.title[:300])
        words = terms(extraction.opening or extraction.title[:300])[:_MAX_WORDS]
        parts = word_vectors().embed([title, words[:_LEAD_WORDS], words])
        vector = _centred(unit(np.array([[0.5, 0.5, 1]], np.float32) @ parts))
        if not vector.any():
            return 0.0, None, None
        nearest = self.ontology.leaves[int((self._leaves @ vector[0]).argmax())]
        odds = _SLOPE * (self._likeness(vector)[0] - _MIDPOINT)
        # The title counts for more here, since it is anchors that the vector is compared with.
        by_words = unit(vector + _TITLE * _centred(parts[:1]))
        texts = [] if answers else [extraction.title, extraction.opening or extraction.title]
        encoded = unit(self.encode(texts).sum(axis=0, keepdims=True))
        return float(1 / (1 + np.exp(-odds))), nearest.id, np.hstack([by_words, encoded])[0]

    def encode(self, texts: Sequence[str]) -> Matrix:
        """Return the encoder's vectors, cut or padded to the width that is kept for them."""
        rows = np.zeros((len(texts), ENCODED.stop - ENCODED.start), np.float32)
        if self._encoder and texts:
            found = self._encoder.embed([text[:_ENCODED_CHARACTERS] for text in texts])
            rows[:, : found.shape[1]] = found[:, : rows.shape[1]]
        return unit(rows)

    def phrases(self, texts: Sequence[str]) -> list[tuple[Matrix, float]]:
        """Return the vector and the likeness of each short text. Sites repeat most of them."""
        if len(self._cache) > _MAX_CACHED:
            self._cache.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._cache]:
            vectors = _centred(word_vectors().embed([terms(text) for text in new]))
            found = zip(vectors, self._likeness(vectors).tolist(), strict=True)
            self._cache.update(zip(new, found, strict=True))
        return [self._cache[text] for text in texts]

    def _likeness(self, vectors: Matrix) -> Matrix:
        chance = _CHANCE * np.log(max(len(self._leaves) / _FEW_LEAVES, 1))
        nearest = (vectors @ self._leaves.T).max(axis=1) - chance
        likeness: Matrix = (nearest + vectors @ self._whole) / 2
        return likeness


def _meanings(leaves: Sequence[Profile]) -> Matrix:
    wordings = [wording for leaf in leaves for wording in leaf.wordings]
    vectors = word_vectors().embed([terms(wording.text) for wording in wordings])
    vectors *= np.array([[wording.weight] for wording in wordings], np.float32)
    starts = np.cumsum([0, *(len(leaf.wordings) for leaf in leaves[:-1])])
    return unit(np.add.reduceat(vectors, starts))


@cache
def _commonplace() -> Matrix:
    """What all trades have in common, which tells nothing of a topic."""
    words = [terms(" ".join((t.concept.label, *t.concept.descriptions))) for t in common_trades()]
    mean: Matrix = word_vectors().embed(words).mean(axis=0)
    return mean


def _centred(vectors: Matrix) -> Matrix:
    return unit(vectors - _commonplace() * vectors.any(axis=1, keepdims=True))
