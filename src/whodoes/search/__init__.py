"""Finding records in a catalog."""

from whodoes.search.filters import Filters
from whodoes.search.query import search_catalog

__all__ = ["Filters", "search_catalog"]
