"""Writing a catalog to files, and reading back what people corrected in them."""

from whodoes.export.exporter import Exporter, Selection
from whodoes.export.registry import EXPORTERS, format_of
from whodoes.export.writing import catalog_rows, export_catalog

__all__ = [
    "EXPORTERS",
    "Exporter",
    "Selection",
    "catalog_rows",
    "export_catalog",
    "format_of",
]
