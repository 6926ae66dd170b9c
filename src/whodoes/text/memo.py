"""Bounded caches for functions of a word or a text, which pages and records repeat."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")

MAX_KEPT = 1_000
"""No longer text is kept, since one line of a page may have megabytes."""

_MEMOS: WeakValueDictionary[int, dict[str, Any]] = WeakValueDictionary()


class Memo(dict[str, T]):
    """The results for the texts met so far. It answers twice as fast as `lru_cache`."""

    def __init__(
        self, read: Callable[[str], T], size: int = 20_000, cut_at: int = sys.maxsize
    ) -> None:
        """Only the first `cut_at` characters of a text are read."""
        self._read = read
        self._size = size
        self._cut_at = cut_at
        _MEMOS[id(self)] = self

    def __missing__(self, text: str) -> T:
        if len(text) > self._cut_at:
            return self[text[: self._cut_at]]
        result = self._read(text)
        if len(text) <= MAX_KEPT:
            if len(self) >= self._size:
                self.clear()
            self[text] = result
        return result


def memoised(size: int) -> Callable[[Callable[[str], T]], Callable[[str], T]]:
    """Return a decorator that keeps a function's results for up to `size` texts."""
    return lambda read: Memo(read, size).__getitem__


def clear_memos() -> None:
    for reference in _MEMOS.valuerefs():  # a copy, since another thread may add one
        if memo := reference():
            memo.clear()
