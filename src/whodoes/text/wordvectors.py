"""Static word vectors, from the weights that the wordllama package carries."""

import math
from array import array
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from whodoes.text.memo import Memo
from whodoes.text.vectors import Matrix, unit, weighted_sums

_ID = array("H").itemsize
_SLAB = 500
"""The rows of weights that are read at once."""


class WordVectors:
    """Embeds a text as the sum of its words. A vector's length is its word's importance."""

    def __init__(self) -> None:
        # Read directly, because importing wordllama reconfigures logging.
        locate = distribution("wordllama").locate_file
        self._table, self._scales = _read_as_bytes(
            str(locate("wordllama/weights/l2_supercat_256.safetensors"))
        )
        self._splitter = Tokenizer.from_file(
            str(locate("wordllama/tokenizers/l2_supercat_tokenizer_config.json"))
        ).model
        self._pieces = Memo(self._split)

    def embed(self, texts: Sequence[Sequence[str]]) -> Matrix:
        """Return a row of length 1 for each list of words, or of zeros for an empty list."""
        bags = [words if len(set(words)) == len(words) else Counter(words) for words in texts]
        pieces = [b"".join(map(self._pieces.__getitem__, bag)) for bag in bags]
        starts = [end // _ID for end in accumulate(map(len, pieces), initial=0)]
        picks = np.frombuffer(b"".join(pieces), np.uint16)
        weights = self._scales.take(picks)
        for bag, start in zip(bags, starts, strict=False):
            if type(bag) is Counter:
                self._stress_repeats(bag, weights[start:])
        return unit(weighted_sums(self._table, picks, weights, starts))

    def _stress_repeats(self, counts: Counter[str], weights: Matrix) -> None:
        start = 0
        for word, count in counts.items():
            end = start + len(self._pieces[word]) // _ID
            if count > 1:
                weights[start:end] *= 1 + math.log(count)
            start = end

    def _split(self, word: str) -> bytes:
        """Return the rows of a word's pieces. The model writes the space before a word as "▁"."""
        return array("H", [piece.id for piece in self._splitter.tokenize(f"▁{word}")]).tobytes()


def _read_as_bytes(path: str) -> tuple[NDArray[np.int8], Matrix]:
    """Return the weights rounded to a byte each, and the scale of each row.

    They take a quarter of the memory of floats, and move a cosine by about 0.001.
    """
    with safe_open(path, "numpy") as file:
        weights = file.get_slice("embedding.weight")
        table = np.empty(weights.get_shape(), np.int8)
        scales = np.empty(len(table), np.float32)
        for start in range(0, len(table), _SLAB):
            rows = slice(start, min(start + _SLAB, len(table)))
            slab = weights[rows].astype(np.float32)
            scales[rows] = np.abs(slab).max(axis=1, initial=1e-9) / 127
            table[rows] = np.rint(slab / scales[rows, None])
    return table, scales


@cache
def word_vectors() -> WordVectors:
    """Return the process's shared instance."""
    return WordVectors()
