"""Finding records in a catalog."""

from whodoes.search.query import search_catalog

__all__ = ["search_catalog"]
