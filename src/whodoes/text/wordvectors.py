"""Static word vectors, from the weights that the wordllama package carries."""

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
        (self._pieces,) = load_file(
            str(locate("wordllama/weights/l2_supercat_256.safetensors"))
        ).values()
        self._tokenizer = Tokenizer.from_file(
            str(locate("wordllama/tokenizers/l2_supercat_tokenizer_config.json"))
        )
        self._vector = lru_cache(maxsize=30_000)(self._add_pieces)

    def embed(self, texts: Sequence[Sequence[str]]) -> Matrix:
        """Return a row of length 1 for each list of words, or of zeros for an empty list."""
        flat = list(chain.from_iterable(texts))
        columns = {word: column for column, word in enumerate(dict.fromkeys(flat))}
        used = np.fromiter(map(columns.get, flat), np.int32, len(flat))
        starts = np.fromiter(accumulate(map(len, texts), initial=0), np.int32)
        shape = (len(texts), len(columns))
        counts = csr_array((np.ones(len(used), np.float32), used, starts), shape=shape)
        counts.sum_duplicates()
        counts.data = 1 + np.log(counts.data)
        table = np.frombuffer(b"".join(map(self._vector, columns)), np.float32)
        return unit(np.asarray(counts @ table.reshape(len(columns), self._pieces.shape[1])))

    def _add_pieces(self, word: str) -> bytes:
        """Return a word's vector as bytes, which join faster than arrays stack."""
        pieces = self._tokenizer.encode(word, add_special_tokens=False).ids
        vector: Matrix = self._pieces[pieces].sum(axis=0, dtype=np.float32)
        return vector.tobytes()


@cache
def word_vectors() -> WordVectors:
    """Return the one copy that a process needs."""
    return WordVectors()
