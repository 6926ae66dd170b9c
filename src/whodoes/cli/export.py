"""`whodoes export` and `correct`."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.console import count, say
from whodoes.cli.display import paragraph
from whodoes.cli.progress import showing_progress
from whodoes.errors import UsageError

log = logging.getLogger(__name__)


def export(
    db: options.Db = options.DEFAULT_DB,
    format_name: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME",
            help="jsonl, csv, xlsx, turtle, rdfxml, jsonld, or pages for the page pool as XML. "
            "By default, the file's extension.",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write here, not to the screen.")
    ] = None,
    by: Annotated[
        Literal["record", "provider"],
        Option(help="What makes a row: an advertisement, or a business."),
    ] = "record",
    concepts: options.Concepts = None,
    place: options.Place = None,
    site: options.Site = None,
    min_score: options.MinScore = None,
    shortlisted: options.Shortlisted = False,
    cluster: options.Cluster = None,
    everything: options.All = False,
) -> None:
    """Write a catalog's records or providers to a file."""
    from whodoes.export import export_catalog, format_of
    from whodoes.search import Filters

    path = None if output == Path("-") else output
    name = format_of(format_name, path)
    if name == "xlsx" and not path and sys.stdout.isatty():
        raise UsageError("A workbook cannot be shown on the screen. Give -o FILE.xlsx.")
    filters = Filters(
        concepts=concepts or (),
        place=place,
        site=site,
        min_score=min_score,
        shortlisted=shortlisted,
        cluster=cluster,
        include_unmatched=everything,
    )
    written = export_catalog(path or sys.stdout.buffer, db, format=name, by=by, filters=filters)
    if path:
        log.info("Wrote %s to %s.", count(written, "page" if name == "pages" else by), path)


def correct(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV or xlsx export, edited.")],
    db: options.Db = options.DEFAULT_DB,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the changes, and store none.")] = False,
) -> None:
    """Take over the cells that you changed in an exported spreadsheet."""
    from whodoes.jobs.corrections import import_corrections

    with showing_progress() as on_progress:
        corrections = import_corrections(file, db, dry_run=dry_run, on_progress=on_progress)
    shown = None
    for change in corrections:
        if change.id != shown:
            shown = change.id
            say(f"{change.name}  #{change.id}")
        paragraph(f"{change.column}: {change.old or '(none)'} → {change.new or '(none)'}")
    say(f"{'Would store' if dry_run else 'Stored'} {count(len(corrections), 'correction')}.")
