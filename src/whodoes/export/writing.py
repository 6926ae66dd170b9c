"""Exporting a catalog: bringing it up to date, selecting the records and calling an exporter."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO, get_args

from whodoes.catalog import Catalog
from whodoes.catalog.entries import count_where, is_live
from whodoes.catalog.providers import update_providers
from whodoes.catalog.schema import records
from whodoes.catalog.sql import among
from whodoes.errors import CatalogError, Command, UsageError, unknown_name
from whodoes.export.exporter import By, Selection
from whodoes.export.registry import EXPORTERS, format_of
from whodoes.files import replacing
from whodoes.search.branches import BranchChoice
from whodoes.search.filters import Filters, page_condition, record_condition, shows
from whodoes.search.index import update_index

log = logging.getLogger(__name__)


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
    catalog: Catalog,
    file: BinaryIO,
    name: str,
    by: By,
    chosen: Filters | Sequence[int],
    branch: BranchChoice | None = None,
) -> int:
    """Write with one of `EXPORTERS`. Records that are chosen by their ids keep that order."""
    _catch_up(catalog, index=isinstance(chosen, Filters) and bool(chosen.place))
    with catalog.reading() as connection:
        if isinstance(chosen, Filters):
            conditions = record_condition(connection, chosen), page_condition(connection, chosen)
            selection = Selection(connection, by, *conditions, branch=BranchChoice.of("", chosen))
        else:
            is_chosen = among(records.c.id, chosen)
            selection = Selection(
                connection, by, is_chosen, shows(is_chosen), chosen, branch or BranchChoice()
            )
        return EXPORTERS[name].write(selection, file)


def _catch_up(catalog: Catalog, *, index: bool) -> None:
    """Merge and index the records that a stopped or running crawl has left."""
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
