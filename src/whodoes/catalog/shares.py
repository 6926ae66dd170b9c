"""Dividing a stage's queue among workers."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, true


class Share(NamedTuple):
    """One worker's part of a queue: the rows whose id leaves this remainder."""

    remainder: int
    workers: int

    def has(self, id_column: ColumnElement[int]) -> ColumnElement[bool]:
        return id_column % self.workers == self.remainder if self.workers > 1 else true()


WHOLE = Share(0, 1)
