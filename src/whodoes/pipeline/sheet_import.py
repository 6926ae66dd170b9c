"""Importing the corrections that a person made in an exported spreadsheet."""

from pathlib import Path

from whodoes.catalog import Catalog
from whodoes.catalog.providers import update_providers
from whodoes.export.exporter import catalog_mark
from whodoes.export.sheet_decisions import Correction, apply_edits
from whodoes.export.sheet_edits import read_edits
from whodoes.pipeline import stages
from whodoes.pipeline.matching import stored_matching
from whodoes.pipeline.progress import OnProgress, ignore
from whodoes.review.lessons import add_lesson, queue_for_lessons
from whodoes.search.index import update_index


def import_corrections(
    path: str | Path,
    db: str | Path = "whodoes.db",
    *,
    dry_run: bool = False,
    on_progress: OnProgress = ignore,
) -> list[Correction]:
    """Store every changed cell as a decision, or none of them. Return what changed."""
    with Catalog(db) as catalog:
        corrections = store_corrections(catalog, Path(path), dry_run=dry_run)
        if corrections and not dry_run:
            with catalog.writing() as connection:
                queue_for_lessons(connection)
            with catalog.reading() as connection:
                matching = stored_matching(connection)
            stages.classify(catalog, matching, on_progress)
            update_providers(catalog)
            update_index(catalog)
    return corrections


def store_corrections(catalog: Catalog, path: Path, *, dry_run: bool = False) -> list[Correction]:
    """Store the corrections as `import_corrections` does, but classify nothing."""
    with catalog.reading() as connection:
        mark = catalog_mark(connection)
    edits = read_edits(path, mark)
    update_providers(catalog)
    with catalog.writing() as connection:
        corrections = apply_edits(connection, edits)
        if dry_run:
            connection.rollback()
        elif any(correction.column == "concepts" for correction in corrections):
            add_lesson(connection)
    return corrections
