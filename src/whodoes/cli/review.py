"""`whodoes review` and `explain`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option, Typer

from whodoes.cli import options
from whodoes.cli.console import count, print_json, say
from whodoes.cli.display import paragraph, show_entry
from whodoes.cli.history import say_how_to_undo
from whodoes.cli.learned import NoLearn
from whodoes.cli.progress import showing_progress
from whodoes.cli.review_dialogue import Dialogue
from whodoes.errors import UsageError

if TYPE_CHECKING:
    from whodoes.catalog import Entry
    from whodoes.pipeline.reviewer import Reviewer

app = Typer()

RecordId = Annotated[int, Argument(metavar="ID", help="A record's id, as search shows it.")]
Concepts = Annotated[list[str] | None, Argument(metavar="CONCEPT", help="Ids or labels.")]


@app.callback(invoke_without_command=True)
def review(
    context: Context,
    db: options.Db = options.DEFAULT_DB,
    limit: options.Limit = 50,
    as_json: Annotated[bool, Option("--json", help="Print the queue, and ask nothing.")] = False,
    author: options.Author = None,
    no_learn: NoLearn = False,
) -> None:
    """Correct matches and fields, the most informative records first. The matcher learns."""
    if context.invoked_subcommand:
        for name in ("db", "author", "no_learn"):
            if options.is_typed(context, name):
                raise UsageError(
                    f"Put --{name.replace('_', '-')} after `{context.invoked_subcommand}`."
                )
        return
    from whodoes.pipeline.reviewer import reviewing

    with (
        showing_progress() as on_progress,
        reviewing(db, on_progress, author, learn=not no_learn) as session,
    ):
        if as_json:
            for entry in session.waiting(limit):
                print_json(session.explained(entry))
            return
        Dialogue(session).go_through(limit)
        say(f"Stored {count(session.decisions, 'decision')}.")


@app.command()
def accept(
    record: RecordId,
    concepts: Concepts = None,
    db: options.Db = options.DEFAULT_DB,
    author: options.Author = None,
    no_learn: NoLearn = False,
) -> None:
    """Add services, or with none named confirm its matches. Its other services stay."""
    _decide(db, author, lambda session: session.accept(record, concepts or ()), no_learn)


@app.command()
def reject(
    record: RecordId,
    concepts: Concepts = None,
    db: options.Db = options.DEFAULT_DB,
    author: options.Author = None,
    no_learn: NoLearn = False,
) -> None:
    """Remove services, or with none named say that nothing fits."""
    _decide(db, author, lambda session: session.reject(record, concepts or ()), no_learn)


@app.command()
def reassign(
    record: RecordId,
    concepts: Annotated[list[str], Argument(metavar="CONCEPT...", help="Ids or labels.")],
    db: options.Db = options.DEFAULT_DB,
    author: options.Author = None,
    no_learn: NoLearn = False,
) -> None:
    """Say that it has these services and no others."""
    _decide(db, author, lambda session: session.reassign(record, concepts), no_learn)


@app.command()
def main(
    record: RecordId,
    concept: Annotated[str, Argument(metavar="CONCEPT", help="Its id or label.")],
    db: options.Db = options.DEFAULT_DB,
    author: options.Author = None,
    no_learn: NoLearn = False,
) -> None:
    """Make a service the main activity. Its other services stay."""
    _decide(db, author, lambda session: session.set_main(record, concept), no_learn)


@app.command()
def confirm(
    record: RecordId, db: options.Db = options.DEFAULT_DB, author: options.Author = None
) -> None:
    """Say that it is a business, whatever its services."""
    _decide(db, author, lambda session: session.decide_business(record, is_business=True))


@app.command()
def deny(
    record: RecordId, db: options.Db = options.DEFAULT_DB, author: options.Author = None
) -> None:
    """Say that it is not a business. Searches and exports then leave it out."""
    _decide(db, author, lambda session: session.decide_business(record, is_business=False))


@app.command()
def correct(
    record: RecordId,
    field: Annotated[
        str, Argument(metavar="FIELD", help="Such as name, address, phones or description.")
    ],
    values: Annotated[
        list[str] | None, Argument(metavar="VALUE", help="With none, the field is emptied.")
    ] = None,
    db: options.Db = options.DEFAULT_DB,
    replace: Annotated[
        str | None,
        Option(metavar="OLD", help="Replace only this value, wherever the provider has it."),
    ] = None,
    branch: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="The provider's branch with these words in its address."),
    ] = None,
    author: options.Author = None,
) -> None:
    """Set a record's field, or with options a provider's. Later crawls do not overwrite it."""
    from whodoes.cli.providers import show_branches, show_provider
    from whodoes.pipeline.reviewer import edit_catalog

    if replace is None and branch is None:
        _decide(db, author, lambda session: session.correct(record, field, values or ()))
        return
    with (
        showing_progress() as on_progress,
        edit_catalog(db, author=author, on_progress=on_progress) as editor,
    ):
        provider = editor.correct(record, field, values or (), branch=branch, replacing=replace)
    show_provider(provider)
    show_branches(provider)
    say_how_to_undo(editor.steps, db)


@app.command()
def site(
    name: Annotated[str, Argument(metavar="SITE", help="Its name, or any address on it.")],
    kind: Annotated[
        Literal["company", "directory", "both", "neither", "auto"],
        Argument(metavar="KIND", help="company, directory, both or neither. auto takes it back."),
    ],
    db: options.Db = options.DEFAULT_DB,
    author: options.Author = None,
) -> None:
    """Say what a site is. Its records are revised, and later crawls keep to it."""
    from whodoes.pipeline.reviewer import reviewing

    with showing_progress() as on_progress, reviewing(db, on_progress, author) as session:
        report = session.decide_site(name, None if kind == "auto" else kind, on_progress)
    say(f"{report.name} is {report.kind_in_words or 'not judged, as it has no stored web page'}.")
    doubtful = f", and {report.doubtful:,} doubtful" * bool(report.doubtful)
    say(f"It has {count(report.records, 'record')}{doubtful}.")


def _decide(
    db: str, author: str | None, decision: "Callable[[Reviewer], Entry]", no_learn: bool = False
) -> None:
    from whodoes.pipeline.reviewer import reviewing

    with (
        showing_progress() as on_progress,
        reviewing(db, on_progress, author, learn=not no_learn) as session,
    ):
        show_entry(decision(session))
    say_how_to_undo(session.editor.steps, db)


def explain(
    record: RecordId, db: options.Db = options.DEFAULT_DB, as_json: options.Json = False
) -> None:
    """Show why a record has its concepts, and how each field was found."""
    from whodoes.crawl.site_reports import describe_kind
    from whodoes.pipeline.reviewer import reviewing

    with reviewing(db) as session:
        entry = session.entry(record)
        if as_json:
            print_json(session.explained(entry))
            return
        ranked, kind = session.ranked(entry), describe_kind(*session.site_kind(entry))
        opinion = session.opinion(entry)
    show_entry(entry, lines=None)
    if opinion and not (opinion.main or opinion.others):
        say()
        say(f"{opinion.model} found that no concept fits. {opinion.reason}")
    for match in entry.matches:
        say()
        say(f"{match.label} ({match.concept_id}): {match.score:.2f}, by {match.matcher}")
        for name, value in match.evidence.items():
            if isinstance(value, dict) and "label" in value:
                value = f"{value['label']} {value['score']:.2f}"
            paragraph(f"{name.replace('_', '-'):13}{value}" if value else "")
    if ranked and not entry.matches:
        say()
        say("Nearest: " + "; ".join(f"{match.label} {match.score:.2f}" for match in ranked))
    say()
    if kind:
        say(f"{entry.site} is {kind}.")
    say(f"The probability that this is a business is {entry.record.probability:.0%}.")
    say(f"Found at {entry.record.url}")
    for name, how in entry.record.found_by.items():
        say(f"    {name:13}{how}")
