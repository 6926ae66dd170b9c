"""Writing a catalog's records to files, one module for each format."""

from whodoes.export.formats import FORMATS, export_catalog

__all__ = ["FORMATS", "export_catalog"]
