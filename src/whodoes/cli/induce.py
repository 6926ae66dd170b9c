"""`whodoes ontology induce`."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from whodoes.cli import options
from whodoes.cli.console import count
from whodoes.cli.output import check_output, write_output
from whodoes.errors import UsageError

log = logging.getLogger(__name__)


def induce(
    db: options.Db = options.DEFAULT_DB,
    output: Annotated[Path | None, options.output("A new .txt, .csv, .ttl or .owl file.")] = None,
    method: Annotated[
        Literal["phrases", "rules"], Option(help="rules are the published association rules.")
    ] = "phrases",
    support: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            metavar="SHARE",
            help="The least share of the records behind a concept: 0.004, or 0.1 for rules.",
        ),
    ] = None,
) -> None:
    """Propose an ontology from all the records of a catalog, to edit and crawl with."""
    from whodoes.ontology import format_of, serialize_ontology
    from whodoes.pipeline.induction import induce_from_catalog

    format_name = format_of(output)
    check_output(output)
    if output and output.exists():
        raise UsageError(f"{output} exists, and may hold your edits. Remove it, or name another.")
    ontology = induce_from_catalog(db, method, support)
    content = serialize_ontology(ontology, format_name)
    write_output(content, output, count(len(ontology), "concept"))
    if output:
        log.info("Edit it, then give it to `whodoes reclassify --ontology`.")
