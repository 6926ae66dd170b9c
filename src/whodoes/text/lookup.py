"""A bounded cache of a function's result for each word."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")


class Lookup(dict[str, Value]):
    """A dictionary that computes missing values, and is cleared when it is full.

    With thousands of words, memory access takes the time, and `lru_cache` needs twice as many.
    """

    def __init__(self, compute: Callable[[str], Value], size: int = 20_000) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, key: str) -> Value:
        if len(self) >= self._size:
            self.clear()
        value = self[key] = self._compute(key)
        return value
