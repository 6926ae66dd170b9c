"""`whodoes review` and `explain`."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Abort, Argument, Context, Option, Typer, prompt

from whodoes.cli import options
from whodoes.cli.console import count, print_json, say
from whodoes.cli.display import paragraph, show_entry
from whodoes.cli.progress import showing_progress
from whodoes.errors import UsageError
from whodoes.model import LIKELY

if TYPE_CHECKING:
    from whodoes.catalog import Entry
    from whodoes.pipeline.reviewer import Reviewer

log = logging.getLogger(__name__)
app = Typer()

RecordId = Annotated[int, Argument(metavar="ID", help="A record's id, as search shows it.")]
Concepts = Annotated[
    list[str] | None,
    Argument(metavar="CONCEPT", help="Ids or labels. By default, its matches."),
]

_KEYS = "[a]ccept, [r]eject, a number or [o]ther concept to reassign, [c]orrect, [s]kip, [q]uit"
_DOUBTFUL_KEYS = "Is this a business? [a]ccept, [r]eject, [s]kip, [q]uit"


@app.callback(invoke_without_command=True)
def review(
    context: Context,
    db: options.Db = options.DEFAULT_DB,
    limit: options.Limit = 50,
    as_json: Annotated[bool, Option("--json", help="Print the queue, and ask nothing.")] = False,
) -> None:
    """Correct matches and fields, the most informative records first. The matcher learns."""
    if context.invoked_subcommand:
        if options.is_typed(context, "db"):
            raise UsageError(f"Put --db after `{context.invoked_subcommand}`.")
        return
    from whodoes.pipeline.reviewer import reviewing

    with showing_progress() as on_progress, reviewing(db, on_progress) as session:
        if as_json:
            for entry in session.waiting(limit):
                print_json(session.explained(entry))
            return
        for entry in session.one_by_one(limit):
            if not _ask(session, entry):
                break
        say(f"Stored {count(session.decisions, 'decision')}.")


def _ask(session: "Reviewer", entry: "Entry") -> bool:
    """Ask for one decision about a record. Return whether to go on."""
    is_doubtful = entry.record.probability < LIKELY
    ranked = [] if is_doubtful else session.ranked(entry)
    keys = _DOUBTFUL_KEYS if is_doubtful else _KEYS
    say()
    show_entry(entry, lines=8)
    for number, match in enumerate(ranked, 1):
        say(f"  {number}. {match.label} {match.score:.2f}")
    choices = {str(number): match.concept_id for number, match in enumerate(ranked, 1)}
    while True:
        try:
            key: str = prompt(keys, default="s", show_default=False).strip().lower()
            if key in ("s", "q"):
                return key == "s"
            if is_doubtful and key in ("a", "y", "r", "n"):
                session.decide_business(entry.id, is_business=key in ("a", "y"))
                return True
            if not is_doubtful and _act(session, entry, key, choices):
                return True
        except UsageError as error:
            log.error("%s", error)
        except Abort:
            return False


def _act(session: "Reviewer", entry: "Entry", key: str, choices: dict[str, str]) -> bool:
    """Carry out a key's action. Return whether to go on to the next record."""
    if key == "c":
        field, value = prompt("Field"), prompt("Value", default="", show_default=False)
        session.correct(entry.id, field, value.split("|"))
        return False
    if key == "a" and entry.matches:
        session.accept(entry.id)
    elif key in ("a", "r"):  # on a record with no match, both agree that it has none
        session.reject(entry.id)
    elif key == "o":
        session.reassign(entry.id, [prompt("Concept, by id or label")])
    elif key.split() and all(number in choices for number in key.split()):
        session.reassign(entry.id, [choices[number] for number in key.split()])
    else:
        return False
    return True


@app.command()
def accept(
    record: RecordId, concepts: Concepts = None, db: options.Db = options.DEFAULT_DB
) -> None:
    """Confirm a record's matches, or add some. A doubtful record becomes a business."""
    _decide(db, lambda session: session.accept(record, concepts or ()))


@app.command()
def reject(
    record: RecordId, concepts: Concepts = None, db: options.Db = options.DEFAULT_DB
) -> None:
    """Remove matches from a record, or say that a doubtful one is not a business."""
    _decide(db, lambda session: session.reject(record, concepts or ()))


@app.command()
def reassign(
    record: RecordId,
    concepts: Annotated[list[str], Argument(metavar="CONCEPT...", help="Ids or labels.")],
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Give a record these concepts in place of its matches."""
    _decide(db, lambda session: session.reassign(record, concepts))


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
) -> None:
    """Set a field. Later crawls do not overwrite it."""
    _decide(db, lambda session: session.correct(record, field, values or ()))


@app.command()
def site(
    name: Annotated[str, Argument(metavar="SITE", help="Its name, or any address on it.")],
    kind: Annotated[
        Literal["company", "directory", "both", "neither", "auto"],
        Argument(metavar="KIND", help="company, directory, both or neither. auto takes it back."),
    ],
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Say what a site is. Its records are revised, and later crawls keep to it."""
    from whodoes.pipeline.reviewer import reviewing

    with showing_progress() as on_progress, reviewing(db, on_progress) as session:
        report = session.decide_site(name, None if kind == "auto" else kind, on_progress)
    say(f"{report.name} is {report.kind_in_words or 'not judged, as it has no stored web page'}.")
    doubtful = f", and {report.doubtful:,} doubtful" * bool(report.doubtful)
    say(f"It has {count(report.records, 'record')}{doubtful}.")


def _decide(db: str, decision: "Callable[[Reviewer], Entry]") -> None:
    from whodoes.pipeline.reviewer import reviewing

    with showing_progress() as on_progress, reviewing(db, on_progress) as session:
        show_entry(decision(session))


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
