"""What the API answers with: the JSON that the command line prints."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

T = TypeVar("T")


class Shape(BaseModel, extra="allow", use_attribute_docstrings=True):
    """A shape may gain members."""


class Listing(Shape, Generic[T]):
    total: int
    """How many there are, whatever the `limit` and `offset`."""
    results: Sequence[T]


class Counted(Listing[T], Generic[T]):
    current: bool
    """False while a newer count is being made. Ask again for that one."""


class MatchOut(Shape):
    id: str
    label: str
    score: float


class _Business(Shape):
    id: int
    name: str
    description: str | None
    address: str | None
    phones: list[str]
    emails: list[str]
    website: str | None
    url: str | None
    """Where it was found."""
    concepts: list[MatchOut]
    """The best first."""


class RecordOut(_Business):
    """One advertisement on one site."""

    site: str
    provider_id: int | None


class BranchOut(Shape):
    address: str
    phones: list[str]
    record_ids: list[int]


class ProviderOut(_Business):
    """One business, put together from its records."""

    branches: list[BranchOut]
    sources: list[dict[str, Any]]
    """The id, name, site and url of each record."""
    note: str | None
    shortlisted: bool


class PageOut(Shape):
    id: int
    url: str
    title: str
