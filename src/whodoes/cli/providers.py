"""`whodoes provider`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from whodoes.cli import options
from whodoes.cli.console import count, print_json, say
from whodoes.cli.display import how_far, paragraph, show_record
from whodoes.cli.history import say_how_to_undo

if TYPE_CHECKING:
    from whodoes.catalog import Catalog
    from whodoes.catalog.providers import Provider
    from whodoes.pipeline.provider_editor import ProviderEditor

app = Typer(help="Show, merge, split, annotate and shortlist businesses.", no_args_is_help=True)

_ID_HELP = "A provider's id, or that of any of its records."
Id = Annotated[int, Argument(metavar="ID", help=_ID_HELP)]
Ids = Annotated[list[int], Argument(metavar="ID...", help=_ID_HELP)]


def show_provider(provider: "Provider", lines: int | None = 2) -> None:
    say(
        f"{provider.name}  #{provider.id}{how_far(provider)}"
        + "  (shortlisted)" * provider.shortlisted
    )
    show_record(provider.record, provider.matches, lines)
    sources = count(len(provider.entries), "record"), count(len(provider.sites), "site")
    parts = [" on ".join(sources)] * (len(provider.entries) > 1)
    parts += [f"{len(provider.branches):,} branches"] * (len(provider.branches) > 1)
    paragraph(", ".join(parts))
    if provider.note:
        paragraph(f"Note: {provider.note}", lines=lines)


def show_branches(provider: "Provider") -> None:
    if len(provider.branches) > 1:
        say()
        say("Branches")
        for branch in provider.branches:
            paragraph(" · ".join((branch.address.text, *branch.phones)))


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
    show_branches(found)
    say()
    say("Records")
    for entry in found.entries:
        say(f"    #{entry.id}  {entry.record.name}  {entry.record.url}")


@app.command()
def merge(
    providers: Ids, db: options.Db = options.DEFAULT_DB, author: options.Author = None
) -> None:
    """Merge providers into one. The oldest id is kept, and the other ids refer to it."""
    _decide(db, author, lambda editor: [editor.merge(providers)])


@app.command()
def split(
    records: Annotated[
        list[int], Argument(metavar="RECORD...", help="Ids of records, as `show` lists them.")
    ],
    db: options.Db = options.DEFAULT_DB,
    author: options.Author = None,
) -> None:
    """Move records out of their provider into a new one."""
    _decide(db, author, lambda editor: editor.split(records))


@app.command()
def note(
    provider: Id,
    text: Annotated[list[str], Argument(metavar="TEXT", help='The note. "" removes it.')],
    db: options.Db = options.DEFAULT_DB,
    was: Annotated[
        str | None, Option(metavar="TEXT", help="Store nothing unless this is still its note.")
    ] = None,
    author: options.Author = None,
) -> None:
    """Write a provider's note, in place of the one it has."""
    _decide(db, author, lambda editor: [editor.note(provider, " ".join(text), was=was)])


@app.command()
def shortlist(
    providers: Ids,
    db: options.Db = options.DEFAULT_DB,
    remove: Annotated[bool, Option("--remove", help="Take them off the shortlist.")] = False,
    author: options.Author = None,
) -> None:
    """Put providers on the shortlist, which `search` and `export` show with --shortlisted."""

    def decide(editor: "ProviderEditor") -> list["Provider"]:
        known = [editor.provider(key).id for key in providers]  # a wrong id stores nothing
        return [editor.shortlist(key, not remove) for key in dict.fromkeys(known)]

    _decide(db, author, decide)


@contextmanager
def _open_merged(db: str) -> "Iterator[Catalog]":
    from whodoes.catalog import Catalog
    from whodoes.catalog.providers import update_providers

    with Catalog(db) as catalog:
        update_providers(catalog)
        yield catalog


def _decide(
    db: str, author: str | None, decision: "Callable[[ProviderEditor], Sequence[Provider]]"
) -> None:
    from whodoes.pipeline.provider_editor import ProviderEditor

    with _open_merged(db) as catalog:
        changed = decision(editor := ProviderEditor(catalog, author))
    for provider in changed:
        show_provider(provider)
    say_how_to_undo(editor.steps, db)
