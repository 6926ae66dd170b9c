"""The interface of a database's full-text index."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from sqlalchemy import ColumnElement

IndexRow = tuple[int, *tuple[str, ...]]
"""An id, and a text for each column."""


class Phrase(NamedTuple):
    """Words that must follow each other, in any inflection."""

    text: str
    column: str | None
    """The column to search, or None for all."""


class TextIndex(Protocol):
    def add(self, rows: Sequence[IndexRow]) -> None: ...

    def has_any(self, phrases: Sequence[Phrase]) -> ColumnElement[bool]: ...

    def has_all(self, phrases: Sequence[Phrase]) -> ColumnElement[bool]: ...

    def bm25(self, phrases: Sequence[Phrase], first_weight: float) -> dict[int, float]:
        """Score the rows that have any phrase. The first column weighs more than the others."""
