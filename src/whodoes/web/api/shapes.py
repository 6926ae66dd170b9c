"""What the API answers with: the JSON that the command line prints."""

from typing import Any

from pydantic import BaseModel


class Shape(BaseModel, extra="allow", use_attribute_docstrings=True):
    """A shape may gain members."""


class Match(Shape):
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
    concepts: list[Match]
    """The best first."""


class Record(_Business):
    """One advertisement on one site."""

    site: str
    provider_id: int | None


class Branch(Shape):
    address: str
    phones: list[str]
    record_ids: list[int]


class Provider(_Business):
    """One business, put together from its records."""

    branches: list[Branch]
    sources: list[dict[str, Any]]
    """The id, name, site and url of each record."""
    note: str | None
    shortlisted: bool


class Page(Shape):
    url: str
    title: str
