"""Topical similarity of pages and links to an ontology.

A matcher decides which trade a business offers. This measures only what a text is about, which
suits prose and anchors better, and costs one small matrix product.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from whodoes.classify import Classification
from whodoes.classify.concept_texts import Profile, profiles
from whodoes.classify.languages import text_language, with_translations
from whodoes.classify.trades import common_trades
from whodoes.classify.vocabulary import Vocabulary
from whodoes.errors import UnavailableError
from whodoes.extract import Extraction
from whodoes.ontology import Ontology
from whodoes.text.cache import shared_encoder
from whodoes.text.encoder import Encoder
from whodoes.text.glossary import has_language
from whodoes.text.language import ENGLISH
from whodoes.text.model_hub import MULTILINGUAL_MODEL, model_folder
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix, unit
from whodoes.text.wordvectors import word_vectors

ON_TOPIC = 0.5
"""The score from which a page is on topic."""

DIMENSIONS, WORDS, ENCODED = 640, slice(256), slice(256, 640)
"""A page's vector has a part from word vectors, and one from the encoder if there is one."""

_MIDPOINT, _SLOPE = 0.27, 18
"""The logistic curve that maps a similarity to a page's score."""
_FOREIGN_MIDPOINT = 0.38
"""Its midpoint for a cosine of the multilingual encoder."""
_CHANCE_PENALTY = 0.03
"""The penalty per log of the leaf count: among many leaves, one is near any text by chance."""
_FEW_LEAVES = 8
_TITLE_WEIGHT = 0.3
_LEAD_WORDS, _MAX_WORDS = 30, 120
_ENCODED_CHARACTERS = 200
_MAX_CACHED = 10_000


class Topic:
    """Scores text by its mean similarity to the nearest leaf and to the leaves' centroid."""

    def __init__(self, ontology: Ontology, encoder: Encoder | None = None) -> None:
        """The encoder compares anchors with pages.

        With one, the multilingual encoder scores pages in languages that the glossary lacks.
        """
        self.ontology = ontology
        self.encodes = encoder is not None
        self._encoder = encoder
        self._chance = _CHANCE_PENALTY * math.log(max(len(ontology.leaves) / _FEW_LEAVES, 1))
        self._cache: dict[str, tuple[Matrix, float]] = {}

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.ontology)

    @cached_property
    def _leaves(self) -> Matrix:
        return unit(
            _leaf_vectors(profiles(with_translations(self.ontology))) - _mean_trade_vector()
        )

    @cached_property
    def _centroid(self) -> Matrix:
        centroid: Matrix = unit(self._leaves.mean(axis=0, keepdims=True))[0]
        return centroid

    def page(
        self, extraction: Extraction, answers: Sequence[Classification]
    ) -> tuple[float, str | None, Matrix | None]:
        """Return a page's score from 0 to 1, its nearest leaf, and the vector of its text.

        `answers` are the classifications of its records. A listing is scored by these alone.
        """
        matches = [answer.matched[0] for answer in answers if answer.matched]
        if matches:
            [(leaf, _)] = Counter(match.concept_id for match in matches).most_common(1)
            return ON_TOPIC + (1 - ON_TOPIC) * len(matches) / len(answers), leaf, None
        texts = extraction.title[:300], extraction.opening or extraction.title[:300]
        stated = extraction.evidence and extraction.evidence.company.language
        # Themes state English, whatever is written in them.
        language = stated if stated and stated != ENGLISH else text_language(" ".join(texts))
        is_readable = language in (ENGLISH, self._vocabulary.language) or has_language(language)
        if self.encodes and not is_readable:
            return self._foreign_page(". ".join(texts))
        if len(answers) > 2:
            return 0.0, None, None
        title, words = (self._vocabulary.words(text, language)[:_MAX_WORDS] for text in texts)
        parts = word_vectors().embed([title, words[:_LEAD_WORDS], words])
        vector = _centred(unit(np.array([[0.5, 0.5, 1]], np.float32) @ parts))
        if not vector.any():
            return 0.0, None, None
        nearest = self.ontology.leaves[int((self._leaves @ vector[0]).argmax())]
        odds = _SLOPE * (self._similarity(vector)[0] - _MIDPOINT)
        # Give the title more weight, since this vector is compared with anchor texts.
        by_words = unit(vector + _TITLE_WEIGHT * _centred(parts[:1]))
        encoded = unit(self.encode(() if answers else texts).sum(axis=0, keepdims=True))
        return float(1 / (1 + np.exp(-odds))), nearest.id, np.hstack([by_words, encoded])[0]

    def _foreign_page(self, text: str) -> tuple[float, str | None, None]:
        """Score a page with the multilingual encoder. Without it, no site must be given up."""
        if not self._multilingual:
            return ON_TOPIC, None, None
        encoder, labels = self._multilingual
        cosines = labels @ encoder.embed([text[:_ENCODED_CHARACTERS]])[0]
        odds = _SLOPE * (cosines.max() - self._chance - _FOREIGN_MIDPOINT)
        return float(1 / (1 + np.exp(-odds))), self.ontology.leaves[int(cosines.argmax())].id, None

    @cached_property
    def _multilingual(self) -> tuple[Encoder, Matrix] | None:
        """The multilingual encoder, with its vectors of the leaves' labels."""
        try:
            encoder = shared_encoder(model_folder(MULTILINGUAL_MODEL))
        except UnavailableError:  # the matcher reports it
            return None
        return encoder, encoder.embed([leaf.label for leaf in self.ontology.leaves])

    def encode(self, texts: Sequence[str]) -> Matrix:
        """Return the encoder's vectors, truncated or padded to the width of `ENCODED`."""
        rows = np.zeros((len(texts), ENCODED.stop - ENCODED.start), np.float32)
        if self._encoder and texts:
            found = self._encoder.embed([text[:_ENCODED_CHARACTERS] for text in texts])
            rows[:, : found.shape[1]] = found[:, : rows.shape[1]]
        return unit(rows)

    def phrases(self, texts: Sequence[str]) -> list[tuple[Matrix, float]]:
        """Return each short text's vector and similarity.

        They are cached, since sites repeat them.
        """
        if len(self._cache) > _MAX_CACHED:
            self._cache.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._cache]:
            vectors = _centred(word_vectors().embed([terms(text) for text in new]))
            found = zip(vectors, self._similarity(vectors).tolist(), strict=True)
            self._cache.update(zip(new, found, strict=True))
        return [self._cache[text] for text in texts]

    def _similarity(self, vectors: Matrix) -> Matrix:
        nearest = (vectors @ self._leaves.T).max(axis=1) - self._chance
        similarity: Matrix = (nearest + vectors @ self._centroid) / 2
        return similarity


def _leaf_vectors(leaves: Sequence[Profile]) -> Matrix:
    wordings = [wording for leaf in leaves for wording in leaf.wordings]
    vectors = word_vectors().embed([terms(wording.text) for wording in wordings])
    vectors *= np.array([[wording.weight] for wording in wordings], np.float32)
    starts = np.cumsum([0, *(len(leaf.wordings) for leaf in leaves[:-1])])
    return unit(np.add.reduceat(vectors, starts))


@cache
def _mean_trade_vector() -> Matrix:
    """The mean vector of all common trades. It says nothing of a topic, so it is subtracted."""
    words = [terms(" ".join((t.concept.label, *t.concept.descriptions))) for t in common_trades()]
    mean: Matrix = word_vectors().embed(words).mean(axis=0)
    return mean


def _centred(vectors: Matrix) -> Matrix:
    return unit(vectors - _mean_trade_vector() * vectors.any(axis=1, keepdims=True))
