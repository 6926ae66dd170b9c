"""Static word vectors, from the weights that the wordllama package carries."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import accumulate, chain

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
        bags = list(map(_counted, texts))
        pieces = list(map(self._pieces, chain.from_iterable(bags)))
        ends = np.fromiter(accumulate(map(len, pieces), initial=0), np.int32)
        counts = np.fromiter(chain.from_iterable([bag.values() for bag in bags]), np.float32)
        cells = (
            (1 + np.log(counts)).repeat(ends[1:] - ends[:-1]),
            np.fromiter(chain.from_iterable(pieces), np.int32),
            ends[list(accumulate(map(len, bags), initial=0))],
        )
        weights = csr_array(cells, shape=(len(texts), len(self._table)))
        return unit(np.asarray(weights @ self._table))

    def _split(self, word: str) -> tuple[int, ...]:
        """Return the rows of a word's pieces. The model writes the space before a word as "▁"."""
        return tuple([piece.id for piece in self._splitter.tokenize(f"▁{word}")])


def _counted(words: Sequence[str]) -> dict[str, int]:
    once = dict.fromkeys(words, 1)
    return once if len(once) == len(words) else Counter(words)  # which is slow to set up


@cache
def word_vectors() -> WordVectors:
    """Return the one copy that a process needs."""
    return WordVectors()
