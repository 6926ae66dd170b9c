"""`whodoes provider`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from whodoes.cli import options
from whodoes.cli.console import count, print_json, say
from whodoes.cli.display import paragraph, show_record

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from whodoes.catalog import Catalog
    from whodoes.catalog.providers import Provider

app = Typer(help="Show, merge, split, annotate and shortlist businesses.", no_args_is_help=True)

_ID_HELP = "A provider's id, or that of any of its records."
Id = Annotated[int, Argument(metavar="ID", help=_ID_HELP)]
Ids = Annotated[list[int], Argument(metavar="ID...", help=_ID_HELP)]


def show_provider(provider: "Provider", lines: int | None = 2) -> None:
    say(f"{provider.name}  #{provider.id}" + "  (shortlisted)" * provider.shortlisted)
    show_record(provider.record, provider.matches, lines)
    sources = count(len(provider.entries), "record"), count(len(provider.sites), "site")
    parts = [" on ".join(sources)] * (len(provider.entries) > 1)
    parts += [f"{len(provider.branches):,} branches"] * (len(provider.branches) > 1)
    paragraph(", ".join(parts))
    if provider.note:
        paragraph(f"Note: {provider.note}", lines=lines)


@app.command()
def show(provider: Id, db: options.Db = options.DEFAULT_DB, as_json: options.Json = False) -> None:
    """Show a provider with its branches and the records that it was made from."""
    from whodoes.catalog.providers import read_provider

    with _open_merged(db) as catalog, catalog.reading() as connection:
        found = read_provider(connection, provider)
    if as_json:
        print_json(found.to_json())
        return
    show_provider(found, lines=None)
    if len(found.branches) > 1:
        say()
        say("Branches")
        for branch in found.branches:
            paragraph(" · ".join((branch.address.text, *branch.phones)))
    say()
    say("Records")
    for entry in found.entries:
        say(f"    #{entry.id}  {entry.record.name}  {entry.record.url}")


@app.command()
def merge(providers: Ids, db: options.Db = options.DEFAULT_DB) -> None:
    """Merge providers permanently. The oldest id is kept, and the other ids refer to it."""
    from whodoes.catalog.providers import merge_providers

    _decide(db, lambda connection: [merge_providers(connection, providers)])


@app.command()
def split(
    records: Annotated[
        list[int], Argument(metavar="RECORD...", help="Ids of records, as `show` lists them.")
    ],
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Move records out of their provider into a new one, permanently."""
    from whodoes.catalog.providers import split_provider

    _decide(db, lambda connection: split_provider(connection, records))


@app.command()
def note(
    provider: Id,
    text: Annotated[list[str], Argument(metavar="TEXT", help='The note. "" removes it.')],
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Write a provider's note, in place of the one it has."""
    from whodoes.catalog.providers import set_note

    _decide(db, lambda connection: [set_note(connection, provider, " ".join(text))])


@app.command()
def shortlist(
    providers: Ids,
    db: options.Db = options.DEFAULT_DB,
    remove: Annotated[bool, Option("--remove", help="Take them off the shortlist.")] = False,
) -> None:
    """Put providers on the shortlist, which `search` and `export` show with --shortlisted."""
    from whodoes.catalog.providers import set_shortlisted

    _decide(db, lambda connection: [set_shortlisted(connection, p, not remove) for p in providers])


@contextmanager
def _open_merged(db: str) -> "Iterator[Catalog]":
    from whodoes.catalog import Catalog
    from whodoes.catalog.providers import update_providers

    with Catalog(db) as catalog:
        update_providers(catalog)
        yield catalog


def _decide(db: str, decision: "Callable[[Connection], Sequence[int]]") -> None:
    from whodoes.catalog.providers import read_providers

    with _open_merged(db) as catalog, catalog.writing() as connection:
        changed = read_providers(connection, decision(connection))
    for provider in changed:
        show_provider(provider)
