"""Remembering what a function gives for each word."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")


class Lookup(dict[str, Value]):
    """A dictionary that fills itself, and starts afresh when it is full.

    With thousands of words, time goes in waiting for memory, and `lru_cache` waits twice as often.
    """

    def __init__(self, work_out: Callable[[str], Value], size: int = 20_000) -> None:
        self._work_out, self._size = work_out, size

    def __missing__(self, key: str) -> Value:
        if len(self) >= self._size:
            self.clear()
        value = self[key] = self._work_out(key)
        return value
