"""`whodoes changes`."""

import logging
from datetime import datetime
from typing import Annotated

from typer import Option

from whodoes.cli import options
from whodoes.cli.console import print_json, say
from whodoes.cli.display import paragraph

log = logging.getLogger(__name__)

All = Annotated[bool, Option("--all", help="Include the records that match no concept.")]


def changes(
    db: options.Db = options.DEFAULT_DB,
    since: Annotated[
        datetime | None,
        Option(metavar="DATE", help="As YYYY-MM-DD. By default, the start of the latest crawl."),
    ] = None,
    everything: All = False,
    as_json: options.Json = False,
) -> None:
    """List the records that are new, changed or gone."""
    from whodoes.catalog import Catalog
    from whodoes.catalog.changes import list_changes

    shown = 0
    with Catalog(db) as catalog, catalog.reading() as connection:
        for change in list_changes(connection, since.timestamp() if since else None):
            if not (everything or change.entry.matches):
                continue
            shown += 1
            if as_json:
                print_json(change.to_json())
                continue
            say(f"{change.kind:9}{change.entry.record.name}  #{change.entry.id}")
            for name, (old, new) in change.fields.items():
                paragraph(f"{name}: {_plain(old)} → {_plain(new)}", indent=11)
    if not shown:
        log.info("No changes%s.", "" if everything else " among the matched records")


def _plain(value: object) -> str:
    return (", ".join(value) if isinstance(value, list) else str(value or "")) or "(none)"
