"""From the bytes of a page or document to its text, links and records."""

from whodoes.extract.api import ExtractedPage, explain, extract, extract_page
from whodoes.extract.html.notices import Obstacle
from whodoes.extract.html.rules import Rules, load_rules
from whodoes.extract.reader import DocumentHead, Extraction, PossibleRecord, RawDocument, Reader
from whodoes.extract.registry import find_reader, is_worth_downloading
from whodoes.extract.site.memory import Template
from whodoes.extract.values.regions import check_region

__all__ = [
    "DocumentHead",
    "ExtractedPage",
    "Extraction",
    "Obstacle",
    "PossibleRecord",
    "RawDocument",
    "Reader",
    "Rules",
    "Template",
    "check_region",
    "explain",
    "extract",
    "extract_page",
    "find_reader",
    "is_worth_downloading",
    "load_rules",
]
