"""From the bytes of a page to its text, links and records."""

from whodoes.extract.page import Extraction, extract

__all__ = ["Extraction", "extract"]
