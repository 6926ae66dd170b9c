"""The command line: a thin front that parses, calls and prints.

Commands import what they need when they run, so that `--help` starts at once.
"""

import logging
import os
import sys
from typing import Annotated

import typer

from whodoes import __version__
from whodoes.cli import console
from whodoes.cli.commands import ProgramGroup
from whodoes.cli.help import HELP_FLAGS, usage
from whodoes.cli.passwords import refuse_misplaced_urls, without_passwords
from whodoes.cli.progress import showing_embedding
from whodoes.cli.settings_file import file_defaults
from whodoes.errors import UsageError, WhodoesError

app = typer.Typer(
    name="whodoes",
    help="Find out who offers what in a trade: crawl, classify, search and export.",
    no_args_is_help=True,
    cls=ProgramGroup,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": list(HELP_FLAGS)},
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"whodoes {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    arguments: list[str] = context.obj or []
    refuse_misplaced_urls(arguments)
    if set(HELP_FLAGS).isdisjoint(arguments):  # help must work beside a broken settings file
        context.default_map = file_defaults(context.command, arguments)


def _parser_message(error: typer.TyperException) -> str:
    message, context = error.format_message(), getattr(error, "ctx", None)
    if context is None:
        return f"Error: {message}"
    if message.startswith(usage(context)):  # a group with no command shows its help
        return message
    return f"{usage(context)}\nTry '{context.command_path} --help' for help.\n\nError: {message}"


def main() -> None:
    """Run a command. Exit with 1 when the job failed and with 2 for wrong use."""
    console.prepare()
    # Our matrices are small, and a second BLAS thread would only spin between them.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    try:
        # Given the arguments, typer does not expand them on Windows, which would spoil patterns.
        with showing_embedding():
            sys.exit(app(arguments, prog_name="whodoes", obj=arguments, standalone_mode=False))
    except typer.Abort:
        sys.exit("Aborted!")
    except typer.TyperException as error:
        print(without_passwords(_parser_message(error), arguments), file=sys.stderr)
        sys.exit(error.exit_code)
    except WhodoesError as error:
        logging.getLogger("whodoes").error("%s", error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
