"""`whodoes export` and `correct`."""

import logging
import sys
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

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

if TYPE_CHECKING:
    from whodoes.export.writing import Wanted

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FormChoice:
    by: Annotated[
        Literal["record", "provider"] | None,
        Option(
            case_sensitive=False,
            help="List each record (the default), or each business once, as a report does.",
        ),
    ] = None
    report: Annotated[
        bool,
        Option("--report", help="Write a spreadsheet for people, with plain headings and links."),
    ] = False
    columns: Annotated[
        list[str] | None,
        Option(
            "--columns",
            metavar="NAME,...",
            help="Write a report with these columns, such as name,phone or default,faxes.",
        ),
    ] = None

    @property
    def names(self) -> list[str] | None:
        """The columns, if it is a report."""
        return self.columns or (["default"] if self.report else None)

    @property
    def unit(self) -> Literal["record", "provider"]:
        return self.by or ("provider" if self.names else "record")


@bundled
def export(
    db: options.Db = options.DEFAULT_DB,
    format_name: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME",
            help="jsonl, csv, xlsx, parquet, geojson, turtle, rdfxml, jsonld, pages (the stored "
            "pages as XML) or a plugin. By default, the file's extension.",
        ),
    ] = None,
    output: options.Output = None,
    *,
    form: FormChoice,
    only: FilterChoice,
) -> None:
    """Write a catalog's records or providers to a file."""
    from whodoes.export.writing import Wanted

    write(output, db, format_name, Wanted(form.unit, only.as_filters()), form)


def write(
    output: Path | None, db: str, format_name: str | None, wanted: "Wanted", form: FormChoice
) -> None:
    from whodoes.export import EXPORTERS, format_of
    from whodoes.export.writing import save

    name = format_of(format_name or ("csv" if form.names and not output else None), output)
    exporter = EXPORTERS[name]
    if exporter.is_binary and not output and sys.stdout.isatty():
        raise UsageError(f"This format is not for the screen. Give -o FILE.{exporter.extension}.")
    written = save(output or sys.stdout.buffer, db, name, wanted, form.names)
    if output:
        log.info("Wrote %s to %s.", count(written, exporter.unit(wanted.by)), output)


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
