"""The catalog: the database that holds all state."""

from whodoes.catalog.database import Catalog
from whodoes.catalog.entries import Entry

__all__ = ["Catalog", "Entry"]
