"""`whodoes changes`."""

import logging
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from whodoes.cli import options
from whodoes.cli.console import print_json, say
from whodoes.cli.display import paragraph
from whodoes.cli.output import check_output
from whodoes.errors import UsageError

if TYPE_CHECKING:
    from whodoes.catalog.changes import Change

log = logging.getLogger(__name__)


def changes(
    db: options.Db = options.DEFAULT_DB,
    since: Annotated[
        datetime | None,
        Option(metavar="DATE", help="As YYYY-MM-DD. By default, only the latest crawl."),
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="Include the records that match no concept.")
    ] = False,
    as_json: options.Json = False,
    output: Annotated[Path | None, options.output("Write a .csv or .xlsx file.")] = None,
) -> None:
    """List the records that are new, changed or vanished."""
    from whodoes.catalog import Catalog
    from whodoes.catalog.changes import runs_since
    from whodoes.crawl.unread import unread_sites
    from whodoes.export.changes import chosen_changes, write_changes
    from whodoes.files import replacing

    check_output(output, Path(db))
    if output and (as_json or output.suffix.lower() not in (".csv", ".xlsx")):
        raise UsageError("-o writes a table. End its name with .csv or .xlsx, and give no --json.")
    # Windows has no timestamps before 1970.
    start = (since.timestamp() if since.year > 1970 else 0) if since else None
    with Catalog(db) as catalog, catalog.reading() as connection:
        run_ids = runs_since(connection, start)
        unread = unread_sites(connection, run_ids)
        found = chosen_changes(connection, run_ids, unmatched=everything)
        if output:
            with replacing(output) as file:
                write_changes(found, "csv" if output.suffix.lower() == ".csv" else "xlsx", file)
            log.info("Wrote the changes to %s.", output)
        elif not _show(found, as_json) and not unread:
            log.info("No changes%s.", "" if everything else " among the matched records")
    for site in unread:
        log.warning("%s Changes there may be missing.", site)


def _show(found: Iterable["Change"], as_json: bool) -> bool:
    """Print the changes, and return whether there were any."""
    from whodoes.export.changes import as_text

    change = None
    for change in found:
        if as_json:
            print_json(change.to_json())
            continue
        marks = [f"{change.move} the list"] * (change.group != change.kind)
        marks += ["shortlisted"] * change.shortlisted
        noted = f"  ({', '.join(marks)})" if marks else ""
        say(f"{change.kind:9}{change.entry.record.name}  #{change.entry.id}{noted}")
        for name, values in change.fields.items():
            old, new = (as_text(value) or "(none)" for value in values)
            paragraph(f"{name}: {old} → {new}", indent=11)
    return change is not None
