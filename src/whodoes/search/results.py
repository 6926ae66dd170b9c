"""What a search returns."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from whodoes.catalog import Entry
from whodoes.catalog.providers import Provider
from whodoes.search.counts import Facets
from whodoes.search.expansion import Expansion
from whodoes.search.pages import PageText
from whodoes.search.snippets import Snippet

Found = TypeVar("Found", Entry, Provider, PageText)


@dataclass(frozen=True, slots=True)
class Hit(Generic[Found]):
    found: Found
    relevance: float
    """Comparable only within one search."""
    snippet: Snippet

    def to_json(self) -> dict[str, Any]:
        about = {"relevance": round(self.relevance, 4), "snippet": self.snippet.text or None}
        return self.found.to_json() | about


@dataclass(frozen=True, slots=True)
class Results(Generic[Found]):
    hits: list[Hit[Found]]
    """Those that were asked for, the best first."""
    total: int
    """How many records or pages were found in all."""
    expansion: Expansion
    counts: Facets | None = None
    providers: int | None = None
    """How many there are in all, in a search for providers that found few records."""
