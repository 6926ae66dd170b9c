"""Static word vectors, from the weights that the wordllama package carries."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import chain

import numpy as np
from safetensors.numpy import load_file
from scipy.sparse import csr_array
from tokenizers import Tokenizer

from whodoes.text.vectors import Matrix, unit


class WordVectors:
    """Embeds a text as the sum of its words. A vector's length is its word's importance."""

    def __init__(self) -> None:
        # Read directly, because importing wordllama reconfigures logging.
        locate = distribution("wordllama").locate_file
        (halves,) = load_file(str(locate("wordllama/weights/l2_supercat_256.safetensors"))).values()
        self._table = halves.astype(np.float32)
        self._splitter = Tokenizer.from_file(
            str(locate("wordllama/tokenizers/l2_supercat_tokenizer_config.json"))
        ).model
        self._pieces = lru_cache(maxsize=20_000)(self._split)

    def embed(self, texts: Sequence[Sequence[str]]) -> Matrix:
        """Return a row of length 1 for each list of words, or of zeros for an empty list."""
        pieces: list[int] = []
        weights: list[float] = []
        starts = [0]
        for words in texts:
            pieces += chain.from_iterable(map(self._pieces, words))
            if len(set(words)) == len(words):
                weights += [1.0] * (len(pieces) - len(weights))
            else:  # each repetition adds less than the last
                shares = {word: (1 + math.log(n)) / n for word, n in Counter(words).items()}
                weights += [shares[word] for word in words for _ in self._pieces(word)]
            starts.append(len(pieces))
        cells = (
            np.array(weights, np.float32),
            np.array(pieces, np.int32),
            np.array(starts, np.int32),
        )
        counts = csr_array(cells, shape=(len(texts), len(self._table)))
        return unit(np.asarray(counts @ self._table))

    def _split(self, word: str) -> tuple[int, ...]:
        """Return the rows of a word's pieces. The model writes the space before a word as "▁"."""
        return tuple([piece.id for piece in self._splitter.tokenize(f"▁{word}")])


@cache
def word_vectors() -> WordVectors:
    """Return the one copy that a process needs."""
    return WordVectors()
