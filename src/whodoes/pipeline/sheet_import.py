"""Importing the corrections that a person made in an exported spreadsheet."""

import logging
from pathlib import Path

from whodoes.catalog import Catalog
from whodoes.catalog.providers import update_providers
from whodoes.errors import Command, Setting
from whodoes.export.exporter import catalog_mark
from whodoes.export.report_edits import read_report
from whodoes.export.sheet_edits import is_lossy, read_edits
from whodoes.files import read_bytes
from whodoes.pipeline import learning
from whodoes.pipeline.progress import OnProgress, ignore
from whodoes.pipeline.sheet_upload import SheetResult, SheetUpload
from whodoes.review.history import author_named
from whodoes.search.index import update_index
from whodoes.tables import parse_sheets

log = logging.getLogger(__name__)


def import_corrections(
    path: str | Path,
    db: str | Path = "whodoes.db",
    *,
    dry_run: bool = False,
    overwrite: bool = False,
    learn: bool = True,
    author: str | None = None,
    on_progress: OnProgress = ignore,
) -> SheetResult:
    """Store the changed cells as decisions. If one cannot be read, none is stored.

    A cell whose value has changed since the export is a conflict. Only `overwrite` stores it.
    Without `learn`, the decisions wait for the next round of learning.
    """
    with Catalog(db) as catalog:
        result = store_corrections(
            catalog, Path(path), author=author, dry_run=dry_run, overwrite=overwrite
        )
        if result.step_id and learn:
            learning.learn(catalog, author, on_progress)
        elif result.step_id:
            update_providers(catalog)
            update_index(catalog)
    return result


def store_corrections(
    catalog: Catalog, path: Path, *, author: str | None, dry_run: bool, overwrite: bool
) -> SheetResult:
    """Store the corrections as `import_corrections` does, but classify nothing."""
    author = author_named(author)
    with catalog.reading() as connection:
        mark = catalog_mark(connection)
    content = read_bytes(path)
    sheets, lossy = parse_sheets(content, path), is_lossy(content)
    sheet = read_report(sheets, mark, lossy) or read_edits(sheets, path, mark, lossy)
    update_providers(catalog)
    with catalog.writing() as connection:
        result = SheetUpload(connection, sheet, author, overwrite).store()
        if dry_run or not result.step_id:
            connection.rollback()
            result.step_id = None
    if sheet.added_rows:
        log.warning(
            "Rows with no check are left out: %s. To add businesses, use %s.",
            len(sheet.added_rows),
            Command("import"),
        )
    if result.conflicts:
        log.warning(
            "Cells that have changed since the export are left out: %s. To store yours, use %s.",
            len(result.conflicts),
            Setting("overwrite"),
        )
    return result
