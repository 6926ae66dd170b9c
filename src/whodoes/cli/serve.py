"""`whodoes serve`."""

import gc
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, launch

from whodoes.cli import options
from whodoes.cli.bundles import bundled
from whodoes.cli.console import say
from whodoes.cli.llm import LlmChoice
from whodoes.errors import missing_extra

if TYPE_CHECKING:
    from whodoes.web.settings import WebSettings

log = logging.getLogger(__name__)

DEFAULT_PORT = 8000

Port = Annotated[
    int, Option(min=0, max=65535, metavar="N", help="The web app's port. 0 takes a free one.")
]
AllowPrivate = Annotated[
    bool, Option("--allow-private", help="Let the web app's crawls reach private addresses.")
]
State = Annotated[
    Path | None,
    Option(
        metavar="FOLDER",
        help="Where the web app keeps its accounts. By default, beside the catalog.",
    ),
]


@bundled
def serve(
    db: options.Db = options.DEFAULT_DB,
    port: Port = DEFAULT_PORT,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    names: Annotated[
        list[str] | None,
        Option("--allow-host", metavar="NAME", help="Also answer to this host name."),
    ] = None,
    allow_private: AllowPrivate = False,
    state: State = None,
    *,
    llm: LlmChoice,
) -> None:
    """Run the web app: search, correct, crawl and watch in a browser."""
    with needing_web():
        from whodoes.web.settings import WebSettings, state_folder

    folder = state or state_folder(db)
    hosts, model = tuple(names or ()), llm.as_settings()
    run_server(WebSettings(db, folder, host, port, hosts, allow_private, llm=model))


def run_server(settings: "WebSettings", *, opening: bool = False) -> None:
    with needing_web():
        from whodoes.web.server import open_server

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # to close files as Ctrl-C does
    with open_server(settings) as server, suppress(KeyboardInterrupt):
        say(f"The web app is at {server.url}/. Ctrl-C stops it.")
        if server.setup_url:
            say("Open this link to make the administrator's account. It works once:")
            say(f"    {server.setup_url}")
        if settings.host not in ("127.0.0.1", "::1", "localhost"):
            log.warning("Passwords cross the network in the clear unless a proxy adds HTTPS.")
        if llm := settings.llm:
            log.info("Its crawls and reclassifications will ask %s at %s.", llm.model, llm.server)
        sys.stdout.flush()
        if opening and sys.stdout.isatty():
            launch(server.setup_url or server.url)
        gc.freeze()  # or each full collection walks every imported module, and stalls a page
        server.run()


@contextmanager
def needing_web() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise missing_extra("The web app", "web") from error
