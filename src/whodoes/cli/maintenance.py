"""`whodoes status`, `copy` and `forget`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm, echo

from whodoes.cli import options
from whodoes.cli.console import count, print_json, printable, say
from whodoes.cli.display import command, paragraph, show_totals, trouble_of
from whodoes.location import shown

if TYPE_CHECKING:
    from whodoes.crawl.site_reports import SiteReport
    from whodoes.pipeline.forgetting import Removal

_NAMES_SHOWN = 10


def status(db: options.Db = options.DEFAULT_DB, as_json: options.Json = False) -> None:
    """Show what a catalog holds, and what became of each site."""
    from whodoes.pipeline.status import catalog_status

    found = catalog_status(db)
    if as_json:
        print_json(found.to_json())
        return
    show_totals(found)
    for site in found.sites:
        say()
        _show_site(site)
    if found.backlog:
        say()
        say(f"The matches of {count(found.backlog, 'record')} are provisional. To finish them:")
        say(f"    {command('reclassify', db)}")


def _show_site(site: "SiteReport") -> None:
    say(site.name)
    if site.unread:
        paragraph(f"{site.unread.state}: {site.unread.why}")
    # A smaller total is that of one category.
    total = site.stated_total or 0
    stated = f" (the site states {total:,})" if total and total >= site.records else ""
    doubtful = f"; {site.doubtful:,} doubtful" * bool(site.doubtful)
    if site.kind:
        paragraph(f"kind     {site.kind_in_words}")
    paragraph(f"records  {site.records:,}{stated}, {site.matched:,} matched{doubtful}")
    others = {"duplicate": site.duplicates, "redirected": site.redirected, "queued": site.queued}
    paragraph(f"pages    {_tally(Counter({'fetched': site.fetched, **others})) or 'none'}")
    if site.fetched:
        paragraph(f"on topic {count(site.on_topic, 'page')}")
    for heading, causes in (("refused", site.refused), ("failed", site.failed)):
        if causes:
            paragraph(f"{heading:9}{_tally(causes)}")
    for note in trouble_of(site):
        paragraph(note)


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)


def copy(
    from_catalog: Annotated[
        str, Argument(metavar="FROM", help="A catalog's file or PostgreSQL URL.")
    ],
    to_catalog: Annotated[str, Argument(metavar="TO", help="A new file, or an empty database.")],
) -> None:
    """Copy a whole catalog between files and PostgreSQL, either way."""
    from whodoes.pipeline.copying import copy_catalog

    rows = copy_catalog(from_catalog, to_catalog)
    say(
        f"Copied {count(rows['pages'], 'page')}, {count(rows['records'], 'record')} and "
        f"{count(rows['decisions'], 'decision')} to {shown(to_catalog)}."
    )


def forget(
    what: Annotated[
        str,
        Argument(
            metavar="WHAT",
            help="A provider's id, website or profile URL; a site; or an imported file.",
        ),
    ],
    db: options.Db = options.DEFAULT_DB,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    state: Annotated[
        Path | None, Option(metavar="DIR", help="The web app's folder, if `serve` was given one.")
    ] = None,
) -> None:
    """Remove a provider or a site permanently, or take back an import."""
    from whodoes.catalog import Catalog
    from whodoes.pipeline.forgetting import find_removal, remove
    from whodoes.pipeline.workers.job_redacting import redact_jobs

    with Catalog(db) as catalog:
        removal = find_removal(catalog, what)
        with catalog.reading() as connection:
            _show_removal(removal, removal.record_names(connection))
        if not yes:
            question = f"Forget {printable(removal.name)}? This cannot be undone."
            confirm(question, abort=True, err=True)
        removed = remove(catalog, removal)
        if folder := state or _usual_state(db):
            redact_jobs(catalog, folder / "jobs.db")
    say(f"Forgot {removal.name}, with {count(removed, 'record')}.")


def _usual_state(db: str) -> Path | None:
    try:
        from whodoes.web.settings import state_folder
    except ImportError:  # the web app is not installed
        return None
    return state_folder(db)


def _show_removal(removal: "Removal", names: list[str]) -> None:
    _tell("This removes:")
    for business in removal.businesses:
        _tell(f"    #{business.id} {business.name}, and the copies of the pages that mention it")
    for site in removal.sites:
        _tell(f"    the site {site}, with all its pages")
    if removal.file:
        _tell(f"    the import of {removal.file}, with {count(len(removal.page_ids), 'page')}")
    for backup in removal.backups:
        _tell(f"    the backup {backup}, which an upgrade left")
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - _NAMES_SHOWN:,} more" * (len(distinct) > _NAMES_SHOWN)
    listed = f": {'; '.join(distinct[:_NAMES_SHOWN])}{more}" * bool(names)
    _tell(f"    {count(len(names), 'record')}{listed}")


def _tell(line: str) -> None:
    """Print beside the question, where it is seen even if the output is redirected."""
    echo(printable(line), err=True)
