"""Embeddings for search, from the bundled word vectors, and their binary codes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whodoes.search.fulltext import RecordText
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix
from whodoes.text.wordvectors import word_vectors

MODEL = "wordllama/l2_supercat_256"
CODE_WORDS = 4
"""The 64-bit words in a binary code, which has one bit for each of the 256 dimensions."""

_MAX_TEXT = 2000
_BITS = 64 * CODE_WORDS
# Each bit differs with a chance that is the angle over π (Charikar, 2002).
_COSINES = np.cos(np.pi * np.arange(_BITS + 1) / _BITS).astype(np.float32)


def embedded_terms(text: RecordText) -> list[str]:
    """Return the terms of a record's name and description, to be embedded."""
    return terms(f"{text.name} | {text.about}"[:_MAX_TEXT])


def embed(texts: Sequence[Sequence[str]]) -> Matrix:
    return word_vectors().embed(texts)


def binary_codes(vectors: Matrix) -> NDArray[np.uint64]:
    """Quantise vectors to their sign bits, which take a 32nd of the space."""
    return np.packbits(vectors > 0, axis=1).view("<u8")


def estimate_cosines(codes: NDArray[np.uint64], vector: Matrix) -> Matrix:
    """Estimate a vector's cosine with each record from Hamming distances.

    `codes` has a column each.
    """
    distances = np.zeros(codes.shape[1], np.uint16)
    for row, word in zip(codes, binary_codes(vector[None])[0], strict=True):
        distances += np.bitwise_count(row ^ word)
    return _COSINES[distances]
