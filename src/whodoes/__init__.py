"""whodoes: find out who offers what in a trade.

The names below are the public API. Each is imported on first use, so that this package and the
command line start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from whodoes.catalog import Entry
    from whodoes.catalog.providers import Provider
    from whodoes.classify import (
        Classification,
        Example,
        Matcher,
        MatcherSettings,
        MatcherType,
        load_matcher,
    )
    from whodoes.crawl.settings import CrawlSettings
    from whodoes.crawl.strategies import Candidate, Strategy, Visited
    from whodoes.errors import AmbiguousPlaceError, ConflictError, FileError, WhodoesError
    from whodoes.export import Exporter, Selection, catalog_rows, export_catalog
    from whodoes.extract import (
        DocumentHead,
        ExtractedPage,
        Extraction,
        RawDocument,
        Reader,
        extract_page,
    )
    from whodoes.fetch.settings import FetchSettings
    from whodoes.geo import Circle, circle_around
    from whodoes.llm.descriptions import describe_ontology
    from whodoes.llm.settings import LlmSettings
    from whodoes.llm.texts import second_opinion
    from whodoes.model import Address, Concept, Link, Match, Position, Record
    from whodoes.ontology import Ontology, load_ontology
    from whodoes.pipeline.copying import copy_catalog
    from whodoes.pipeline.crawl import run_crawl
    from whodoes.pipeline.enrich.job import enrich_list
    from whodoes.pipeline.enrich.results import EnrichedRow, Enrichment
    from whodoes.pipeline.find.job import FoundNearby, find_nearby
    from whodoes.pipeline.importing import import_pages
    from whodoes.pipeline.progress import Progress
    from whodoes.pipeline.provider_editor import ProviderEditor
    from whodoes.pipeline.reclassifying import reclassify
    from whodoes.pipeline.reviewer import edit_catalog
    from whodoes.pipeline.sheet_import import import_corrections
    from whodoes.pipeline.status import Status, catalog_status
    from whodoes.pipeline.summary import Summary
    from whodoes.research.matchers.settings import PublishedSettings
    from whodoes.research.teams.settings import Measure, TeamSettings
    from whodoes.search import Filters, search_catalog
    from whodoes.search.similar import Cluster, Similar, cluster_catalog, find_similar

__version__ = "0.2.0"

__all__ = [
    "Address",
    "AmbiguousPlaceError",
    "Candidate",
    "Circle",
    "Classification",
    "Cluster",
    "Concept",
    "ConflictError",
    "CrawlSettings",
    "DocumentHead",
    "EnrichedRow",
    "Enrichment",
    "Entry",
    "Example",
    "Exporter",
    "ExtractedPage",
    "Extraction",
    "FetchSettings",
    "FileError",
    "Filters",
    "FoundNearby",
    "Link",
    "LlmSettings",
    "Match",
    "Matcher",
    "MatcherSettings",
    "MatcherType",
    "Measure",
    "Ontology",
    "Position",
    "Progress",
    "Provider",
    "ProviderEditor",
    "PublishedSettings",
    "RawDocument",
    "Reader",
    "Record",
    "Selection",
    "Similar",
    "Status",
    "Strategy",
    "Summary",
    "TeamSettings",
    "Visited",
    "WhodoesError",
    "catalog_rows",
    "catalog_status",
    "circle_around",
    "cluster_catalog",
    "copy_catalog",
    "describe_ontology",
    "edit_catalog",
    "enrich_list",
    "export_catalog",
    "extract_page",
    "find_nearby",
    "find_similar",
    "import_corrections",
    "import_pages",
    "load_matcher",
    "load_ontology",
    "reclassify",
    "run_crawl",
    "search_catalog",
    "second_opinion",
]

_HOMES = {
    "catalog": ["Entry"],
    "catalog.providers": ["Provider"],
    "classify": [
        "Classification",
        "Example",
        "Matcher",
        "MatcherSettings",
        "MatcherType",
        "load_matcher",
    ],
    "crawl.settings": ["CrawlSettings"],
    "crawl.strategies": ["Candidate", "Strategy", "Visited"],
    "research.matchers.settings": ["PublishedSettings"],
    "research.teams.settings": ["Measure", "TeamSettings"],
    "errors": ["AmbiguousPlaceError", "ConflictError", "FileError", "WhodoesError"],
    "export": ["Exporter", "Selection", "catalog_rows", "export_catalog"],
    "extract": [
        "DocumentHead",
        "ExtractedPage",
        "Extraction",
        "RawDocument",
        "Reader",
        "extract_page",
    ],
    "fetch.settings": ["FetchSettings"],
    "geo": ["Circle", "circle_around"],
    "llm.descriptions": ["describe_ontology"],
    "llm.settings": ["LlmSettings"],
    "llm.texts": ["second_opinion"],
    "pipeline.copying": ["copy_catalog"],
    "pipeline.provider_editor": ["ProviderEditor"],
    "pipeline.reviewer": ["edit_catalog"],
    "pipeline.sheet_import": ["import_corrections"],
    "pipeline.crawl": ["run_crawl"],
    "pipeline.enrich.job": ["enrich_list"],
    "pipeline.enrich.results": ["EnrichedRow", "Enrichment"],
    "pipeline.find.job": ["FoundNearby", "find_nearby"],
    "pipeline.importing": ["import_pages"],
    "pipeline.reclassifying": ["reclassify"],
    "pipeline.progress": ["Progress"],
    "pipeline.summary": ["Summary"],
    "pipeline.status": ["Status", "catalog_status"],
    "model": ["Address", "Concept", "Link", "Match", "Position", "Record"],
    "ontology": ["Ontology", "load_ontology"],
    "search.similar": ["Cluster", "Similar", "cluster_catalog", "find_similar"],
    "search": ["Filters", "search_catalog"],
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"whodoes.{home}"), name)
    raise AttributeError(f"module 'whodoes' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
