"""`whodoes enrich`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.bundles import bundled
from whodoes.cli.choices import MatcherChoice, OntologyChoice
from whodoes.cli.console import count
from whodoes.cli.llm import LlmChoice
from whodoes.cli.progress import showing_progress
from whodoes.cli.visiting import VisitChoice

if TYPE_CHECKING:
    from whodoes.pipeline.enrich.results import Enrichment

log = logging.getLogger(__name__)

_MAX_CHANGES = 10


@bundled
def enrich(
    file: Annotated[
        Path, Argument(metavar="LIST", help="A table of businesses: xlsx, xls, ods or CSV.")
    ],
    *,
    ontology: OntologyChoice,
    db: options.Db = options.DEFAULT_DB,
    output: Annotated[
        Path | None,
        options.output("Write here. By default, to a pipe, or else to LIST-enriched.xlsx."),
    ] = None,
    format_name: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="xlsx, csv or jsonl. By default, the extension."),
    ] = None,
    fields: options.Fields = None,
    list_sheets: Annotated[
        list[str] | None,
        Option("--list-sheet", metavar="NAME", help="Enrich this sheet, not those with websites."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option("--columns", metavar="NAME,...", help="Add these columns, such as default,faxes."),
    ] = None,
    matcher: MatcherChoice,
    visits: VisitChoice,
    llm: LlmChoice,
) -> None:
    """Add to each row of your list what its business does, from its own site. It resumes."""
    with showing_progress() as on_progress:
        from whodoes.pipeline.enrich.job import enrich_list

        if not output and sys.stdout.isatty() and format_name in (None, "xlsx"):
            output = file.with_name(f"{file.stem}-enriched.xlsx")
        concepts = ontology.load()
        result = enrich_list(
            file,
            concepts,
            db,
            output=output or sys.stdout.buffer,
            format=format_name,
            fields=fields or (),
            list_sheets=list_sheets or (),
            columns=columns,
            settings=visits.as_settings(),
            llm=llm.as_settings(),
            on_progress=on_progress,
            **matcher.for_catalog(db, concepts),
        )
    _show(result, output)


def _show(result: "Enrichment", output: Path | None) -> None:
    from whodoes.pipeline.enrich.writing import described_changes

    counts = ", ".join(f"{number:,} {name}" for name, number in result.counts.items())
    log.info("%s: %s.", count(len(result.rows), "row"), counts)
    changed = [row for row in result.rows if row.changes and row.business]
    if result.previous:
        log.info(
            "Changed since %s:" if changed else "Nothing has changed since %s.", result.previous
        )
    for row in changed[:_MAX_CHANGES]:
        name = row.business and (row.business.name or row.business.website)
        log.info("  row %s, %s: %s", row.number, name, "; ".join(described_changes(row)))
    if more := len(changed[_MAX_CHANGES:]):
        log.info("  and %s", count(more, "more row"))
    if output:
        log.info("Wrote %s.", output)
