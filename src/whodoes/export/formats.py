"""Choosing the records and the format."""

import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, get_args

from sqlalchemy import ColumnElement, Connection, select, true

from whodoes.catalog import Catalog
from whodoes.catalog.dialect import among
from whodoes.catalog.entries import count_where, is_live
from whodoes.catalog.schema import hosts, pages, records, sightings, urls
from whodoes.errors import CatalogError, UsageError, unknown_name
from whodoes.export.jsonl import write_jsonl
from whodoes.export.pages import write_pages
from whodoes.export.rdf import write_rdf
from whodoes.export.selection import By, Selection
from whodoes.export.sheets import write_csv, write_xlsx
from whodoes.files import replacing
from whodoes.providers import update_providers
from whodoes.search import Filters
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
    format_name: str | None = None,
    by: By = "record",
    filters: Filters | None = None,
    ids: Sequence[int] | None = None,
) -> int:
    """Write the records that pass the filters, or their providers. Return their number.

    With `ids`, as `Searcher.ids` returns them, it writes those records in that order instead.
    Unless it is named, the format follows a path's extension. A file appears only when complete.
    """
    path = Path(target) if isinstance(target, str | Path) else None
    write = FORMATS[format_of(format_name, path)].write
    if by not in get_args(By):
        raise unknown_name("unit", by, get_args(By))
    filters = filters or Filters()
    with Catalog(db) as catalog:
        if path and catalog.path and path.exists() and path.samefile(catalog.path):
            raise UsageError(f"{path} is the catalog itself. Choose another name for the export.")
        _catch_up(catalog, filters)
        with catalog.reading() as connection:
            condition = filters.condition(connection) if ids is None else among(records.c.id, ids)
            shown_on = _pages(connection, filters, condition)
            selection = Selection(connection, condition, by, shown_on, ids)
            with (
                replacing(Path(target))
                if isinstance(target, str | Path)
                else nullcontext(target) as file
            ):
                return write(selection, file)


def _catch_up(catalog: Catalog, filters: Filters) -> None:
    """A crawl may have been stopped, or may still be running."""
    try:
        update_providers(catalog)
        if filters.place:
            update_index(catalog)
    except CatalogError as error:
        log.warning("The newest records are not merged into providers or indexed. %s", error)
    with catalog.reading() as connection:
        if waiting := count_where(connection, is_live & records.c.to_classify):
            log.warning(
                "%s records still have provisional matches. To finish them, run the crawl again "
                "or `whodoes reclassify`.",
                f"{waiting:,}",
            )


def _pages(
    connection: Connection, filters: Filters, condition: ColumnElement[bool]
) -> ColumnElement[bool]:
    """Choose all pages, or a site's. Any other filter leaves those that show a chosen record."""
    if replace(filters, site=None, unmatched=False, concepts=tuple(filters.concepts)) != Filters():
        showing = select(sightings.c.page_id).join(records).where(condition, ~sightings.c.gone)
        return pages.c.id.in_(showing)
    if site_id := filters.site_id(connection):
        return urls.c.host_id.in_(select(hosts.c.id).where(hosts.c.site_id == site_id))
    return true()
