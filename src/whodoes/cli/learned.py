"""`whodoes learned`."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from whodoes.cli import options
from whodoes.cli.console import count, print_json, say
from whodoes.cli.display import command
from whodoes.cli.output import write_output
from whodoes.cli.progress import showing_progress

if TYPE_CHECKING:
    from whodoes.review.learned import LearnedState

log = logging.getLogger(__name__)
app = Typer(
    help="See and judge what a catalog learns from its records and from you.", no_args_is_help=True
)

_NONE_PENDING = "No decision is waiting to be learned from."

Ids = Annotated[list[int], Argument(metavar="ID...", help="As `learned list` shows them.")]
NoLearn = Annotated[
    bool, Option("--no-learn", help="Leave the other records as they are until `learned apply`.")
]


@app.command()
def preview(db: options.Db = options.DEFAULT_DB, as_json: options.Json = False) -> None:
    """Show what learning from the waiting decisions would change, by concept."""
    from whodoes.pipeline.learning import preview_learning
    from whodoes.pipeline.learning_preview import describe

    with showing_progress() as on_progress:
        found = preview_learning(db, on_progress)
    if as_json:
        print_json(asdict(found))
    elif found.pending:
        for line in describe(found):
            say(line)
        log.info("Nothing has changed yet. To go ahead: %s", command("learned apply", db))
    else:
        log.info(_NONE_PENDING)


@app.command()
def apply(db: options.Db = options.DEFAULT_DB, author: options.Author = None) -> None:
    """Learn from the waiting decisions, and classify the other records again."""
    from whodoes.catalog import Catalog
    from whodoes.pipeline.learning import learn

    with showing_progress() as on_progress, Catalog(db) as catalog:
        done = learn(catalog, author, on_progress)
    say(f"Learned from {count(done.pending, 'decision')}." if done.pending else _NONE_PENDING)


@app.command("list")
def list_(db: options.Db = options.DEFAULT_DB, as_json: options.Json = False) -> None:
    """List the learned descriptions, with the records that they came from."""
    from whodoes.catalog import Catalog
    from whodoes.review.learned import list_learned

    with Catalog(db) as catalog, catalog.reading() as connection:
        phrases = list_learned(connection)
    for item in phrases:
        if as_json:
            print_json(asdict(item))
        else:
            sources = " ".join(f"#{source}" for source in item.sources[:5])
            say(f"{item.id:5}  {item.state:9}{item.concept_id}: {item.phrase}  ({sources})")
    if not phrases:
        log.info("Nothing is learned yet. A phrase needs several businesses that use it.")


@app.command()
def approve(ids: Ids, db: options.Db = options.DEFAULT_DB, author: options.Author = None) -> None:
    """Keep learned descriptions, whatever later crawls find."""
    _set_state(db, ids, "approved", author)


@app.command()
def remove(ids: Ids, db: options.Db = options.DEFAULT_DB, author: options.Author = None) -> None:
    """Drop learned descriptions. They are not learned again."""
    _set_state(db, ids, "removed", author)


def _set_state(db: str, ids: list[int], state: "LearnedState", author: str | None) -> None:
    from whodoes.pipeline.reviewer import reviewing

    with showing_progress() as on_progress, reviewing(db, on_progress, author) as session:
        session.judge_learned(ids, state)
    say(f"{state.capitalize()} {count(len(ids), 'description')}.")


@app.command()
def proposals(db: options.Db = options.DEFAULT_DB, as_json: options.Json = False) -> None:
    """List frequent services near the trade that the ontology lacks."""
    from whodoes.catalog import Catalog
    from whodoes.pipeline.matching import stored_matching
    from whodoes.review.learned import find_proposals

    with Catalog(db) as catalog, catalog.reading() as connection:
        found = find_proposals(connection, stored_matching(connection).ontology)
    for proposal in found:
        if as_json:
            print_json(asdict(proposal))
        else:
            place = f", perhaps under {proposal.parent_id}" if proposal.parent_id else ""
            say(f"{proposal.label}: {count(len(proposal.sources), 'record')}{place}")
    if not found:
        log.info("No proposals: the ontology covers what several businesses offer.")


@app.command()
def export(
    output: Annotated[Path | None, options.output("A .txt, .csv, .ttl or .owl file.")] = None,
    db: options.Db = options.DEFAULT_DB,
    approved: Annotated[bool, Option("--approved", help="Only what people approved.")] = False,
) -> None:
    """Write the catalog's ontology with its learned descriptions."""
    from whodoes.catalog import Catalog
    from whodoes.ontology import format_of, serialize_ontology
    from whodoes.pipeline.matching import stored_matching
    from whodoes.review.learned import list_learned, with_learned

    format_name = format_of(output)
    with Catalog(db) as catalog, catalog.reading() as connection:
        ontology = stored_matching(connection).ontology
        phrases = [p for p in list_learned(connection) if p.state == "approved" or not approved]
    content = serialize_ontology(with_learned(ontology, phrases), format_name)
    what = f"{count(len(ontology), 'concept')} with {count(len(phrases), 'learned description')}"
    write_output(content, output, what)
