"""Writing a catalog to files, and reading back what people corrected in them."""

from whodoes.export.formats import FORMATS, export_catalog, format_of, write_export

__all__ = ["FORMATS", "export_catalog", "format_of", "write_export"]
