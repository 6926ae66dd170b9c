"""`whodoes export`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from whodoes.cli import options
from whodoes.cli.console import count

log = logging.getLogger(__name__)

All = Annotated[bool, Option("--all", help="Include the records that match no concept.")]


def export(
    db: options.Db = options.DEFAULT_DB,
    format_name: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="jsonl or csv. By default, the file's extension."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write here, not to the screen.")
    ] = None,
    everything: All = False,
) -> None:
    """Write a catalog's records to a file."""
    from whodoes.export import export_catalog

    target = sys.stdout.buffer if output in (None, Path("-")) else output
    written = export_catalog(target or "", db, format_name=format_name, unmatched=everything)
    if isinstance(target, Path):
        log.info("Wrote %s to %s.", count(written, "record"), output)
