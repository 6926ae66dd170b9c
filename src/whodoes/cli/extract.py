"""`whodoes extract`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.console import print_json, say
from whodoes.cli.display import note_doubtful
from whodoes.errors import FileError, UsageError

if TYPE_CHECKING:
    from whodoes.fetch.response import Response


def extract(
    page: Annotated[str, Argument(metavar="FILE|URL", help="A saved file, or one to fetch.")],
    url: Annotated[
        str | None,
        Option("--url", metavar="URL", help="Where the file came from. It is not fetched."),
    ] = None,
    region: options.Region = None,
    rules: options.RulesFile = None,
    explain: Annotated[
        bool, Option("--explain", help="Say what was found and why, and print starter rules.")
    ] = False,
    doubtful: Annotated[
        bool, Option("--doubtful", help="Include the records that are probably not businesses.")
    ] = False,
) -> None:
    """Show the businesses or web services on one page or in one document."""
    from whodoes import extract as extraction

    region = extraction.check_region(region) if region else None
    selectors = extraction.load_rules(rules) if rules else ()
    source = _fetched(page, url) if "://" in page else saved_file(Path(page), url)
    body, kind = source.body, source.headers.get("content-type")
    if explain:
        for line in extraction.explain(
            body, source.url, content_type=kind, region=region, rules=selectors
        ):
            say(line)
        return
    found = extraction.extract(body, source.url, content_type=kind, region=region, rules=selectors)
    records = [*found.records, *(found.doubtful if doubtful else ())]
    if not doubtful:
        note_doubtful(len(found.doubtful))
    print_json({"records": [record.to_json() for record in records], "next": found.next_url})


def saved_file(path: Path, url: str | None) -> "Response":
    from whodoes.extract import find_reader
    from whodoes.fetch.response import FetchError, Response
    from whodoes.fetch.saved import saved_content
    from whodoes.files import read_bytes

    if not path.exists() and path.parts[:1] and path.parts[0].startswith("www."):
        raise FileError(f"There is no file {path}. To fetch a page, start with https://.")
    source = _web_address(url) if url else path.resolve().as_uri()
    try:
        if path.is_file() and (found := saved_content(path, find_reader)):
            return Response(source if url else found.url, 200, found.headers, found.body)
    except (FetchError, FileError) as error:
        raise FileError(f"Cannot read {path}: {error}. Check the file.") from error
    body = read_bytes(path)
    if body.startswith((b"\x1f\x8b", b"PK\x03\x04", b"%PDF", b"\x89PNG", b"\xff\xd8\xff")):
        raise FileError(f"{path} is not a web page. Give an unpacked HTML file.")
    return Response(source, 200, body=body)


def _fetched(address: str, url: str | None) -> "Response":
    import asyncio

    from whodoes.extract import is_worth_downloading
    from whodoes.fetch.single_page import fetch_page

    if url:
        raise UsageError("--url says where a file came from. Leave it out when giving a URL.")
    return asyncio.run(fetch_page(_web_address(address), is_worth_downloading))


def _web_address(text: str) -> str:
    from whodoes.urls import resolve

    if url := resolve("http://localhost/", text if "://" in text else f"https://{text}"):
        return url
    raise UsageError(f"{text!r} is not a web address. Give one like https://example.com/members.")
