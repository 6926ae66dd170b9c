"""Rows that wait until the last of them has shown which columns there are."""

import pickle
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Any

from whodoes.catalog.storage import Closable


class Spool(Closable):
    """A list that moves to a temporary file once it is long. Add all items before reading any."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(2**24)  # noqa: SIM115
        self._length = 0

    def add(self, value: object) -> None:
        pickle.dump(value, self._file)
        self._length += 1

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._length))

    def close(self) -> None:
        self._file.close()
