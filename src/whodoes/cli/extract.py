"""`whodoes extract`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.console import print_json


def extract(
    file: Annotated[Path, Argument(help="A saved page.")],
    url: Annotated[str | None, Option(help="Where the file came from. It is not fetched.")] = None,
    region: options.Region = None,
) -> None:
    """Show the businesses on one page."""
    from whodoes.extract import extract
    from whodoes.files import read_bytes

    found = extract(read_bytes(file), url or file.resolve().as_uri(), region=region)
    print_json({"records": [record.to_json() for record in found.records], "next": found.next_url})
