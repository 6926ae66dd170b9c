"""From the bytes of a page to its text, links and records."""

from whodoes.extract.api import ExtractedPage, extract_page
from whodoes.extract.html.explanation import explain
from whodoes.extract.html.notices import Obstacle
from whodoes.extract.html.page import Extraction
from whodoes.extract.html.rules import Rules, load_rules
from whodoes.extract.html.template import Template
from whodoes.extract.reading import extract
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
