"""A sparse binary matrix of records by words."""

from array import array
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array


class Incidence:
    """Grows by one row for each record."""

    def __init__(self, rows: Iterable[Iterable[str]] = ()) -> None:
        self.columns: dict[str, int] = {}
        self._used, self._starts = array("i"), array("i", [0])
        for words in rows:
            self.add(words)

    def add(self, words: Iterable[str]) -> None:
        columns = self.columns
        self._used.extend(sorted({columns.setdefault(word, len(columns)) for word in words}))
        self._starts.append(len(self._used))

    def matrix(self) -> "csr_array[np.int32]":
        ones = np.ones(len(self._used), np.int32)
        shape = (len(self._starts) - 1, max(1, len(self.columns)))
        return csr_array((ones, np.array(self._used), np.array(self._starts)), shape=shape)
