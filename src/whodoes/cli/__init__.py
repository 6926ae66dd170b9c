"""The command line: a thin front that parses, calls and prints.

Commands import what they need when they run, so that `--help` starts at once.
"""

import logging
import os
import sys
from typing import Annotated

import typer

from whodoes import __version__
from whodoes.cli import (
    changes,
    classify,
    console,
    crawl,
    demo,
    export,
    extract,
    induce,
    learned,
    offline,
    ontology,
    providers,
    review,
    search,
    serve,
    similar,
    upkeep,
    user,
)
from whodoes.cli.help import HelpGroup, use_plain_help
from whodoes.cli.research import evaluate, lattice, teams
from whodoes.errors import UsageError, WhodoesError

app = typer.Typer(
    name="whodoes",
    help="Find out who offers what in a trade: crawl, classify, search and export.",
    no_args_is_help=True,
    cls=HelpGroup,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

_MAIN, _UPKEEP, _TEACH = "The main job", "Keep a catalog", "Teach it"
_ALIKE, _STEPS = "Find what is alike", "One step at a time"


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"whodoes {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


app.command(rich_help_panel=_MAIN)(demo.demo)
app.command(rich_help_panel=_MAIN)(crawl.crawl)
app.command(rich_help_panel=_MAIN)(search.search)
app.command(rich_help_panel=_MAIN)(export.export)
app.command(rich_help_panel=_MAIN)(serve.serve)
app.command(rich_help_panel=_UPKEEP)(upkeep.status)
app.command(rich_help_panel=_UPKEEP)(changes.changes)
app.command("import", rich_help_panel=_UPKEEP)(offline.import_)
app.add_typer(providers.app, name="provider", rich_help_panel=_UPKEEP)
app.command(rich_help_panel=_UPKEEP)(upkeep.copy)
app.command(rich_help_panel=_UPKEEP)(upkeep.forget)
app.add_typer(user.app, name="user", rich_help_panel=_UPKEEP)
app.command(rich_help_panel=_TEACH)(review.explain)
app.command(rich_help_panel=_TEACH)(export.correct)
app.command(rich_help_panel=_TEACH)(offline.reclassify)
app.add_typer(review.app, name="review", rich_help_panel=_TEACH)
app.add_typer(learned.app, name="learned", rich_help_panel=_TEACH)
app.command(rich_help_panel=_ALIKE)(similar.similar)
app.command(rich_help_panel=_ALIKE)(similar.cluster)
app.command(rich_help_panel=_STEPS)(extract.extract)
app.command(rich_help_panel=_STEPS)(classify.classify)
ontology.app.command()(induce.induce)
app.add_typer(ontology.app, name="ontology", rich_help_panel=_STEPS)
app.command(rich_help_panel="Research")(evaluate.evaluate)
app.command(rich_help_panel="Research")(teams.teams)
app.command(rich_help_panel="Research")(lattice.lattice)

use_plain_help(app)


def main() -> None:
    """Run a command. Exit with 1 when the job failed and with 2 for wrong use."""
    console.prepare()
    # Our matrices are small, and a second BLAS thread would only spin between them.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    try:
        # Expanding arguments as a shell would spoils patterns, and URLs with "%" or "$".
        app(prog_name="whodoes", windows_expand_args=False)
    except WhodoesError as error:
        logging.getLogger("whodoes").error("%s", error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
