"""`whodoes export` and `correct`."""

import logging
import sys
from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.bundles import bundled
from whodoes.cli.choices import FilterChoice
from whodoes.cli.console import count, say
from whodoes.cli.display import paragraph
from whodoes.cli.history import say_how_to_undo
from whodoes.cli.learned import NoLearn
from whodoes.cli.progress import showing_progress
from whodoes.errors import UsageError

log = logging.getLogger(__name__)


@bundled
def export(
    db: options.Db = options.DEFAULT_DB,
    format_name: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME",
            help="jsonl, csv, xlsx, turtle, rdfxml, jsonld, pages (the stored pages as XML) "
            "or a plugin. By default, the file's extension.",
        ),
    ] = None,
    output: options.Output = None,
    by: options.By = "record",
    *,
    only: FilterChoice,
) -> None:
    """Write a catalog's records or providers to a file."""
    from whodoes.export import EXPORTERS, export_catalog, format_of

    name = format_of(format_name, output)
    exporter = EXPORTERS[name]
    if exporter.is_binary and not output and sys.stdout.isatty():
        raise UsageError(f"This format is not for the screen. Give -o FILE.{exporter.extension}.")
    written = export_catalog(
        output or sys.stdout.buffer, db, format=name, by=by, filters=only.as_filters()
    )
    if output:
        log.info("Wrote %s to %s.", count(written, exporter.unit(by)), output)


def correct(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV or xlsx export, edited.")],
    db: options.Db = options.DEFAULT_DB,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the changes, and store none.")] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Also store cells that have changed since the export.")
    ] = False,
    author: options.Author = None,
    no_learn: NoLearn = False,
) -> None:
    """Store the changes that you made in an exported spreadsheet."""
    from whodoes.pipeline.sheet_import import import_corrections

    with showing_progress() as on_progress:
        result = import_corrections(
            file,
            db,
            dry_run=dry_run,
            overwrite=overwrite,
            learn=not no_learn,
            author=author,
            on_progress=on_progress,
        )
    for (key, name), changes in groupby(result, lambda change: (change.id, change.name)):
        say(f"{name}  #{key}")
        for change in changes:
            paragraph(f"{change.column}: {change.old or '(none)'} → {change.new or '(none)'}")
            paragraph(f"at {'; '.join(change.branches)}" * bool(change.branches), indent=8)
    for conflict in result.conflicts:
        say(f"Conflict: {conflict.name}  #{conflict.id}")
        paragraph(f"{conflict.column} is now: {conflict.current or '(none)'}")
        paragraph(f"the sheet has: {conflict.yours or '(none)'}")
    for item in result.ignored:
        say(f"Ignored: {item.place}{f', {item.column}' * bool(item.column)}: {item.reason}.")
    say(f"{'Would store' if dry_run else 'Stored'} {count(len(result), 'correction')}.")
    if result.step_id:
        say_how_to_undo([result.step_id], db)
