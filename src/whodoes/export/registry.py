"""The exporters by name, and the choice among them by a file's ending."""

from pathlib import Path

from whodoes.errors import unknown_name
from whodoes.export.exporter import Exporter
from whodoes.registry import Registry

EXPORTERS = Registry(
    "format",
    "whodoes.exporters",
    Exporter,
    {
        "xlsx": "whodoes.export.sheets:XLSX",
        "csv": "whodoes.export.sheets:CSV",
        "jsonl": "whodoes.export.jsonl:JSONL",
        "parquet": "whodoes.export.rows:PARQUET",
        "geojson": "whodoes.export.rows:GEOJSON",
        "turtle": "whodoes.export.rdf:TURTLE",
        "jsonld": "whodoes.export.rdf:JSONLD",
        "rdfxml": "whodoes.export.rdf:RDFXML",
        "pages": "whodoes.export.pages:PAGES",
    },
)


def format_of(format_name: str | None, path: Path | None) -> str:
    """Return the name of the exporter that is asked for, or else of the one for the path's ending.

    Case and punctuation do not count. Of several with one ending, the first in the registry wins.
    """
    asked = format_name or (path and path.suffix[1:]) or "jsonl"
    named = (name for name in EXPORTERS.names() if _key(name) == _key(asked))
    ending = (name for name, each in EXPORTERS.items() if _key(each.extension) == _key(asked))
    for candidates in (named, ending) if format_name else (ending, named):
        if found := next(candidates, None):
            return found
    raise unknown_name("format", asked, EXPORTERS.names())


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
