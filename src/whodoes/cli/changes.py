"""`whodoes changes`."""

import logging
from collections.abc import Iterable, Iterator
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

_WIDTHS = {"change": 10, "id": 8, "name": 32, "field": 12, "old": 50, "new": 50, "url": 50}


def changes(
    db: options.Db = options.DEFAULT_DB,
    since: Annotated[
        datetime | None,
        Option(metavar="DATE", help="As YYYY-MM-DD. By default, the start of the latest crawl."),
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="Include the records that match no concept.")
    ] = False,
    as_json: options.Json = False,
    output: Annotated[Path | None, options.output("Write a .csv or .xlsx file.")] = None,
) -> None:
    """List the records that are new, changed or vanished."""
    from whodoes.catalog import Catalog
    from whodoes.catalog.changes import list_changes

    check_output(output, Path(db))
    if output and (as_json or output.suffix.lower() not in (".csv", ".xlsx")):
        raise UsageError("-o writes a table. End its name with .csv or .xlsx, and give no --json.")
    # Windows has no timestamps before 1970.
    start = (since.timestamp() if since.year > 1970 else 0) if since else None
    with Catalog(db) as catalog, catalog.reading() as connection:
        found = (c for c in list_changes(connection, start) if everything or c.entry.matches)
        if output:
            _write_table(found, output)
        elif not _show(found, as_json):
            log.info("No changes%s.", "" if everything else " among the matched records")


def _show(found: Iterable["Change"], as_json: bool) -> bool:
    """Return whether there were any."""
    change = None
    for change in found:
        if as_json:
            print_json(change.to_json())
            continue
        say(f"{change.kind:9}{change.entry.record.name}  #{change.entry.id}")
        for name, (old, new) in change.fields.items():
            paragraph(f"{name}: {_plain(old) or '(none)'} → {_plain(new) or '(none)'}", indent=11)
    return change is not None


def _write_table(found: Iterable["Change"], output: Path) -> None:
    from whodoes.files import replacing
    from whodoes.spreadsheets import write_csv, write_xlsx

    with replacing(output) as file:
        if output.suffix.lower() == ".csv":
            write_csv(_rows(found), file)
        else:
            write_xlsx(_rows(found), file, dict(enumerate(_WIDTHS.values())))
    log.info("Wrote the changes to %s.", output)


def _rows(found: Iterable["Change"]) -> Iterator[list[str | float | None]]:
    """A row for each changed field, and one for each record that is new or vanished."""
    from whodoes.spreadsheets import MAX_CELL

    yield list(_WIDTHS)
    for change in found:
        record = change.entry.record
        for name, values in (change.fields or {"": (None, None)}).items():
            old, new = (_plain(value)[: MAX_CELL // 2] for value in values)
            yield [change.kind, change.entry.id, record.name, name, old, new, record.url]


def _plain(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value or "")
