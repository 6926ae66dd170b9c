"""Long lists. A page shows 50 items at a time, and the API takes `limit` and `offset`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Query

PAGE_SIZE, DEFAULT_LIMIT, MAX_LIMIT = 50, 20, 1000

T = TypeVar("T")

PageNumber = Annotated[int, Query(ge=1, le=10**6)]


def page_of(items: Sequence[T], page: int) -> Sequence[T]:
    return items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]


@dataclass(frozen=True)
class _Window:
    limit: Annotated[int, Query(ge=0, le=MAX_LIMIT)] = DEFAULT_LIMIT
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0

    def of(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.offset : self.offset + self.limit]


Window = Annotated[_Window, Depends()]
