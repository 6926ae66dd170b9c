"""Exporting a catalog: bringing it up to date, selecting the records and calling an exporter."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, get_args

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.entries import count_where, is_live
from whodoes.catalog.positions import update_positions
from whodoes.catalog.properties import stored_ontology
from whodoes.catalog.providers import update_providers
from whodoes.catalog.schema import records
from whodoes.catalog.sql import among
from whodoes.errors import CatalogError, Command, UnavailableError, UsageError, unknown_name
from whodoes.export.columns import choose_columns
from whodoes.export.exporter import By, Exporter, Selection
from whodoes.export.registry import EXPORTERS, format_of
from whodoes.export.report import write_report_csv, write_report_xlsx
from whodoes.export.rows import FlatRow, uniform_rows
from whodoes.files import replacing
from whodoes.ontology.loading import find_concept
from whodoes.search import Searcher
from whodoes.search.branches import BranchChoice
from whodoes.search.filters import Filters, page_condition, record_condition, shows
from whodoes.search.index import update_index
from whodoes.search.nearness import warn_of_unplaced
from whodoes.search.scan_ranking import INDEXED

log = logging.getLogger(__name__)

REPORTS = {"xlsx": write_report_xlsx, "csv": write_report_csv}

_FILTER_LABELS = {
    "concepts": "Service",
    "near": "Area",
    "has": "With a value for",
    "founded_by": "Founded in or before",
    "min_rating": "Least rating",
    "custom": "Custom fields",
    "unplaced": "Only with no position",
    "min_score": "Least confidence",
    "shortlisted": "Only the shortlist",
    "include_unmatched": "With other trades and closed places",
    "include_doubtful": "With doubtful records",
}


@dataclass(frozen=True, slots=True)
class Wanted:
    """Which records or providers to write."""

    by: By = "record"
    filters: Filters = field(default_factory=Filters)
    query: str | None = None
    """If so, even if it is blank, they are those that a search finds, in its order."""
    limit: int | None = None
    ranking: str = INDEXED

    def __post_init__(self) -> None:
        if self.by not in get_args(By):
            raise unknown_name("unit", self.by, get_args(By))


def export_catalog(
    target: str | Path | BinaryIO,
    db: str | Path = "whodoes.db",
    *,
    format: str | None = None,  # noqa: A002
    by: By | None = None,
    filters: Filters | None = None,
    query: str | None = None,
    report: bool = False,
    columns: Sequence[str] | None = None,
) -> int:
    """Write the records that pass the filters, or their providers. Return their number.

    Unless it is named, the format follows a path's extension. A file appears only when complete.
    A `report` is a spreadsheet for people, by default of providers. `columns` implies one.
    """
    wanted = Wanted(unit_of(by, report or bool(columns)), filters or Filters(), query)
    return save(target, db, format, wanted, columns or (["default"] if report else None))


def catalog_rows(
    db: str | Path = "whodoes.db",
    *,
    by: By = "provider",
    filters: Filters | None = None,
    query: str | None = None,
) -> list[FlatRow]:
    """Return every provider or record that an export would hold, as rows for a data frame."""
    with (
        Catalog(db) as catalog,
        selecting(catalog, Wanted(by, filters or Filters(), query)) as selection,
        uniform_rows(selection) as (_, rows),
    ):
        return list(rows)


def unit_of(by: By | None, is_report: bool) -> By:
    return by or ("provider" if is_report else "record")


def save(
    target: str | Path | BinaryIO,
    db: str | Path,
    format_name: str | None,
    wanted: Wanted,
    columns: Sequence[str] | None,
) -> int:
    path = Path(target) if isinstance(target, str | Path) else None
    exporter = exporter_for(format_of(format_name, path), wanted.by, columns)
    with Catalog(db) as catalog:
        if path and catalog.path and path.exists() and path.samefile(catalog.path):
            raise UsageError(f"{path} is the catalog itself. Choose another name for the export.")
        opened = replacing(Path(target)) if isinstance(target, str | Path) else nullcontext(target)
        with opened as file, selecting(catalog, wanted) as selection:
            return exporter.write(selection, file)


def exporter_for(name: str, by: By, columns: Sequence[str] | None = None) -> Exporter:
    """Return one of `EXPORTERS`. With `columns`, it writes a report."""
    exporter = EXPORTERS[name]
    if not columns:
        return exporter
    if name not in REPORTS:
        raise UsageError(f"A report is a spreadsheet, and not {name}. Write xlsx or CSV.")
    return replace(exporter, write=partial(REPORTS[name], columns=choose_columns(columns, by)))


@contextmanager
def selecting(
    catalog: Catalog, wanted: Wanted, searcher: Searcher | None = None
) -> Iterator[Selection]:
    """Give the wanted records or providers, from one snapshot of the catalog."""
    by, filters, query = wanted.by, wanted.filters, wanted.query
    _catch_up(catalog, index=filters.needs_index)
    searcher, unplaced = searcher or Searcher(catalog), 0
    if filters.circle:  # only a search puts the nearest first
        query = query or ""
        find = searcher.providers if by == "provider" else searcher.records
        unplaced = find(query, filters, limit=0, ranking=wanted.ranking).unplaced
        warn_of_unplaced(unplaced)
    ids = None if query is None else _found(searcher, query, wanted)
    with catalog.reading() as connection:
        if ids is None:
            conditions = record_condition(connection, filters), page_condition(connection, filters)
        else:
            conditions = among(records.c.id, ids), shows(among(records.c.id, ids))
        branch, asked = BranchChoice.of(query or "", filters), list(_asked(connection, wanted))
        asked += [("Left out for want of a position", f"{unplaced:,}")] * bool(unplaced)
        yield Selection(connection, by, *conditions, ids, branch, asked)


def _found(searcher: Searcher, query: str, wanted: Wanted) -> list[int]:
    if wanted.limit is None:
        return searcher.ids(
            query, wanted.filters, wanted.ranking, by_provider=wanted.by == "provider"
        )
    find = searcher.providers if wanted.by == "provider" else searcher.records
    results = find(query, wanted.filters, limit=wanted.limit, ranking=wanted.ranking)
    return [hit.found.id for hit in results.hits]


def _asked(connection: Connection, wanted: Wanted) -> Iterator[tuple[str, str]]:
    """Describe the query and each filter that is set."""
    if wanted.query and wanted.query.strip():
        yield "Search", wanted.query
    for each in fields(Filters):
        value = getattr(wanted.filters, each.name)
        if value == getattr(Filters(), each.name):
            continue
        if each.name == "concepts" and (ontology := stored_ontology(connection)):
            value = [find_concept(ontology, name).label for name in value]
        word = " or " if each.name in ("concepts", "place") else ", "
        text = word.join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        label = _FILTER_LABELS.get(each.name, each.name.replace("_", " ").capitalize())
        yield label, "yes" if value is True else text
    if wanted.limit is not None:
        yield "At most", str(wanted.limit)


def _catch_up(catalog: Catalog, *, index: bool) -> None:
    """Merge, locate and index the records that a stopped or running crawl has left."""
    try:
        update_providers(catalog)
        update_positions(catalog)
        if index:
            update_index(catalog)
    except (CatalogError, UnavailableError) as error:
        log.warning("The newest records are not merged, located or indexed. %s", error)
    with catalog.reading() as connection:
        if waiting := count_where(connection, is_live & records.c.to_classify):
            log.warning(
                "%s records still have provisional matches. To finish them, run the crawl again "
                "or use %s.",
                f"{waiting:,}",
                Command("reclassify"),
            )
