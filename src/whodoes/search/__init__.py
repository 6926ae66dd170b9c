"""Finding records, providers and pages in a catalog."""

from whodoes.search.filters import Filters
from whodoes.search.results import Hit, Results
from whodoes.search.searcher import Searcher, search_catalog

__all__ = ["Filters", "Hit", "Results", "Searcher", "search_catalog"]
