"""From the bytes of a page to its text, links and records."""

from whodoes.extract.api import ExtractedPage, extract_page
from whodoes.extract.explanation import explain
from whodoes.extract.notices import Obstacle
from whodoes.extract.page import Extraction, extract
from whodoes.extract.rules import Rules, load_rules
from whodoes.extract.template import Template
from whodoes.extract.values.regions import check_region

__all__ = [
    "ExtractedPage",
    "Extraction",
    "Obstacle",
    "Rules",
    "Template",
    "check_region",
    "explain",
    "extract",
    "extract_page",
    "load_rules",
]
