"""`whodoes search`."""

import logging
from typing import Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.console import print_json
from whodoes.cli.display import show_entries

log = logging.getLogger(__name__)


def search(
    query: Annotated[list[str], Argument(metavar="QUERY", help="A service, a name or a place.")],
    db: options.Db = options.DEFAULT_DB,
    limit: Annotated[int, Option(min=1, metavar="N", help="The most records to show.")] = 20,
    everything: options.All = False,
    as_json: options.Json = False,
) -> None:
    """Find providers in a catalog."""
    from whodoes.search import search_catalog

    entries = search_catalog(" ".join(query), db, limit=limit, unmatched=everything)
    if not entries:
        log.info("Nothing found. Try other words%s.", "" if everything else ", or add --all")
    elif as_json:
        for entry in entries:
            print_json(entry.to_json())
    else:
        show_entries(entries)
