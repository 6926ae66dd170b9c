"""`whodoes mcp`."""

import signal
from contextlib import suppress
from typing import Annotated

from typer import Context, Option

from whodoes.cli import options
from whodoes.cli.crawl import Contact
from whodoes.cli.serve import State
from whodoes.errors import UsageError, missing_extra


def mcp(
    context: Context,
    db: options.Db = options.DEFAULT_DB,
    allow_changes: Annotated[
        bool, Option("--allow-changes", help="Let the assistant enrich, crawl and review too.")
    ] = False,
    allow_private: Annotated[
        bool, Option("--allow-private", help="Let its jobs reach private addresses.")
    ] = False,
    author: options.Author = None,
    delay: Annotated[
        float,
        Option(min=0, max=3600, metavar="SECONDS", help="Its jobs' pause between a host's pages."),
    ] = 1.0,
    contact: Contact = None,
    state: State = None,
) -> None:
    """Serve a catalog to an assistant, by the Model Context Protocol."""
    # An assistant may be able to write the settings file, and must not grant itself more.
    for name, is_set in (("allow_changes", allow_changes), ("allow_private", allow_private)):
        if is_set and not options.is_typed(context, name):
            flag = name.replace("_", "-")
            raise UsageError(f"Take {flag} out of the settings file, and give --{flag} itself.")
    if allow_private and not allow_changes:
        raise UsageError("--allow-private is about jobs. Add --allow-changes, or leave it out.")
    try:
        from whodoes.mcp.server import create_server
        from whodoes.mcp.session import McpSettings, Session
    except ModuleNotFoundError as error:
        raise missing_extra("Serving an assistant", "mcp") from error

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # to close files as Ctrl-C does
    settings = McpSettings(db, allow_changes, allow_private, author, delay, contact, state)
    with Session(settings) as session, suppress(KeyboardInterrupt):
        create_server(session).run()
