"""Killing a job as its catalog would see it, without the cost of starting a process."""

from contextlib import contextmanager, suppress
from itertools import count

import pytest

from whodoes.catalog import Catalog


class _Killed(BaseException):
    pass


@contextmanager
def killed_after(work, commits):
    """Let a job commit so many times. Nothing that it tries after that is stored."""
    made = count()

    def dying(transaction):
        def begin(*arguments):
            if next(made) >= commits:
                raise _Killed
            return transaction(*arguments)

        return begin

    with pytest.MonkeyPatch.context() as patch, suppress(_Killed):
        patch.setattr(Catalog, "writing", dying(Catalog.writing))
        patch.setattr(Catalog, "committing", dying(Catalog.committing))
        yield
    work.sql("UPDATE hosts SET lease_until = 0 WHERE lease_until IS NOT NULL")  # as if it had died
