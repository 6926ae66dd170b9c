"""Choosing the records and the format."""

import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, get_args

from whodoes.catalog import Catalog
from whodoes.catalog.dialect import among
from whodoes.catalog.entries import count_where, is_live
from whodoes.catalog.providers import update_providers
from whodoes.catalog.schema import records
from whodoes.errors import CatalogError, Command, UsageError, unknown_name
from whodoes.export.jsonl import write_jsonl
from whodoes.export.pages import write_pages
from whodoes.export.rdf import write_rdf
from whodoes.export.selection import By, Selection
from whodoes.export.sheets import write_csv, write_xlsx
from whodoes.files import replacing
from whodoes.search.filters import Filters, page_condition, record_condition, shows
from whodoes.search.index import update_index

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Format:
    extension: str
    media_type: str
    write: Callable[[Selection, BinaryIO], int]
    """Returns how many records, providers or pages it wrote."""


FORMATS = {
    "jsonl": Format("jsonl", "application/jsonl", write_jsonl),
    "csv": Format("csv", "text/csv", write_csv),
    "xlsx": Format(
        "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", write_xlsx
    ),
    "turtle": Format("ttl", "text/turtle", partial(write_rdf, syntax="ttl")),
    "rdfxml": Format("rdf", "application/rdf+xml", partial(write_rdf, syntax="rdf")),
    "jsonld": Format("jsonld", "application/ld+json", partial(write_rdf, syntax="jsonld")),
    "pages": Format("xml", "application/xml", write_pages),
}


def format_of(format_name: str | None, path: Path | None) -> str:
    """Return the key in `FORMATS` of the named format, or else of the path's extension."""
    asked = format_name or (path and path.suffix[1:]) or "jsonl"
    key = "".join(filter(str.isalnum, asked.lower()))
    for name, known in FORMATS.items():
        if key in (name, known.extension):
            return name
    raise unknown_name("format", asked, FORMATS)


def export_catalog(
    target: str | Path | BinaryIO,
    db: str | Path = "whodoes.db",
    *,
    format: str | None = None,  # noqa: A002
    by: By = "record",
    filters: Filters | None = None,
) -> int:
    """Write the records that pass the filters, or their providers. Return their number.

    Unless it is named, the format follows a path's extension. A file appears only when complete.
    """
    path = Path(target) if isinstance(target, str | Path) else None
    name = format_of(format, path)
    if by not in get_args(By):
        raise unknown_name("unit", by, get_args(By))
    with Catalog(db) as catalog:
        if path and catalog.path and path.exists() and path.samefile(catalog.path):
            raise UsageError(f"{path} is the catalog itself. Choose another name for the export.")
        opened = replacing(Path(target)) if isinstance(target, str | Path) else nullcontext(target)
        with opened as file:
            return write_export(catalog, file, name, by, filters or Filters())


def write_export(
    catalog: Catalog, file: BinaryIO, name: str, by: By, chosen: Filters | Sequence[int]
) -> int:
    """Write in one of `FORMATS`. Records that are chosen by their ids keep that order."""
    _catch_up(catalog, index=isinstance(chosen, Filters) and bool(chosen.place))
    with catalog.reading() as connection:
        if isinstance(chosen, Filters):
            conditions = record_condition(connection, chosen), page_condition(connection, chosen)
            selection = Selection(connection, by, *conditions)
        else:
            is_chosen = among(records.c.id, chosen)
            selection = Selection(connection, by, is_chosen, shows(is_chosen), chosen)
        return FORMATS[name].write(selection, file)


def _catch_up(catalog: Catalog, *, index: bool) -> None:
    """A crawl may have been stopped, or may still be running."""
    try:
        update_providers(catalog)
        if index:
            update_index(catalog)
    except CatalogError as error:
        log.warning("The newest records are not merged into providers or indexed. %s", error)
    with catalog.reading() as connection:
        if waiting := count_where(connection, is_live & records.c.to_classify):
            log.warning(
                "%s records still have provisional matches. To finish them, run the crawl again "
                "or use %s.",
                f"{waiting:,}",
                Command("reclassify"),
            )
