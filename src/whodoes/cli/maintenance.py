"""`whodoes status`, `copy` and `forget`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

from whodoes.cli import options
from whodoes.cli.console import count, print_json, printable, say
from whodoes.cli.display import command, paragraph, show_totals, show_trouble
from whodoes.errors import UsageError
from whodoes.location import shown

if TYPE_CHECKING:
    from whodoes.crawl.site_reports import SiteReport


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
    stated = f" (the site states {site.stated_total:,})" if site.stated_total else ""
    paragraph(f"records  {site.records:,}{stated}, {site.matched:,} matched")
    others = {"duplicate": site.duplicates, "redirected": site.redirected, "queued": site.queued}
    paragraph(f"pages    {_tally(Counter({'fetched': site.fetched, **others})) or 'none'}")
    if site.fetched:
        paragraph(f"on topic {count(site.on_topic, 'page')}")
    for heading, causes in (("refused", site.refused), ("failed", site.failed)):
        if causes:
            paragraph(f"{heading:9}{_tally(causes)}")
    show_trouble(site)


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
    what: Annotated[str, Argument(metavar="SITE|ID", help="A site's address, or a provider's id.")],
    db: options.Db = options.DEFAULT_DB,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Remove a site or a provider for good. Later crawls leave it out."""
    from whodoes.catalog import Catalog
    from whodoes.catalog.forgetting import forget_business, forget_site
    from whodoes.catalog.providers import read_provider, update_providers
    from whodoes.catalog.providers.edits import members_of

    with Catalog(db) as catalog:
        if what.lstrip("#").isdecimal():
            update_providers(catalog)
            with catalog.reading() as connection:
                provider = read_provider(connection, int(what.lstrip("#")))
                members = members_of(connection, provider.id)
            name, extent = provider.name, f" (#{provider.id}, {count(len(members), 'record')})"
        else:
            name, extent, members = _site(what), "", []
        if not yes:
            confirm(
                f"Forget {printable(name)}{extent}? This cannot be undone.", abort=True, err=True
            )
        with catalog.writing() as connection:
            removed = (
                forget_business(connection, members) if members else forget_site(connection, name)
            )
        catalog.scrub()
    say(f"Forgot {name}, with {count(removed, 'record')}.")


def _site(text: str) -> str:
    from whodoes.crawl.ids import LOCAL_SITE
    from whodoes.crawl.seeds import parse_address
    from whodoes.urls import site_of

    if url := parse_address(text):
        return site_of(url)
    if text != LOCAL_SITE:
        raise UsageError(
            f"{text!r} is neither a site nor a provider's id. `whodoes search` shows the ids."
        )
    return text
