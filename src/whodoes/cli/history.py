"""`whodoes history` and `undo`."""

import logging
import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.console import count, print_json, say
from whodoes.cli.display import command, paragraph
from whodoes.cli.progress import showing_progress

if TYPE_CHECKING:
    from whodoes.review.history import Event

log = logging.getLogger(__name__)


def history(
    provider: Annotated[
        int | None, Argument(metavar="ID", help="A provider's id. By default, the whole catalog.")
    ] = None,
    db: options.Db = options.DEFAULT_DB,
    step: Annotated[
        int | None, Option(metavar="N", help="List the parts of this step, such as a sheet's.")
    ] = None,
    limit: options.Limit = 50,
    as_json: options.Json = False,
) -> None:
    """Show who changed what, and when. The latest comes first."""
    from whodoes.catalog import Catalog
    from whodoes.review.history import read_history

    with Catalog(db) as catalog, catalog.reading() as connection:
        events, total = read_history(connection, provider, parent_id=step, limit=min(limit, 2**62))
    for event in events:
        if as_json:
            print_json(asdict(event))
        else:
            _show(event)
    if not total:
        log.info("There are no steps.")
    elif total > len(events):
        log.info("These are the latest of %s. Raise --limit for more.", count(total, "step"))


def undo(
    steps: Annotated[list[int], Argument(metavar="STEP...", help="As `history` numbers them.")],
    db: options.Db = options.DEFAULT_DB,
    author: options.Author = None,
) -> None:
    """Undo decisions, or a whole sheet. Later steps stay, and an undo can be undone."""
    from whodoes.pipeline import undoing
    from whodoes.pipeline.reviewer import edit_catalog
    from whodoes.review.history import read_event

    latest_first = sorted(set(steps), reverse=True)
    with (
        showing_progress() as on_progress,
        edit_catalog(db, author=author, on_progress=on_progress) as editor,
        editor.reverting() as writer,
    ):
        for step in latest_first:
            undoing.undo(writer, step)
        events = [read_event(writer.connection, step) for step in latest_first]
    for event in events:
        _show(event)


def say_how_to_undo(steps: list[int], db: str) -> None:
    if steps:
        log.info("To undo this: %s", command(f"undo {' '.join(map(str, steps))}", db))
    else:
        log.info("That was so already, and nothing was stored.")


def _show(event: "Event") -> None:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(event.made_at))
    about = f"  {event.name}  #{event.provider_id}" if event.name else ""
    say(f"{event.id}  {when}  {event.author or 'someone'}{about}")
    remarks = [count(event.parts, "part")] * bool(event.parts)
    remarks += [f"part of step {event.parent_id}"] * bool(event.parent_id)
    remarks += [f"undone by step {event.undone_by}"] * bool(event.undone_by)
    paragraph(event.summary + f" ({', '.join(remarks)})" * bool(remarks))
    for sign, values in (("-", event.before), ("+", event.after)):
        for value in values:
            paragraph(f"{sign} {value}", lines=3)
