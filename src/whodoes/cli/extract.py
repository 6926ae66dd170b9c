"""`whodoes extract`."""

import shutil
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.console import count, print_json, say
from whodoes.cli.display import note_doubtful
from whodoes.errors import FileError, UsageError

if TYPE_CHECKING:
    from whodoes.fetch.response import Response
    from whodoes.fetch.saved import SavedList


def extract(
    page: Annotated[str, Argument(metavar="FILE|URL", help="A saved file, or one to fetch.")],
    url: Annotated[
        str | None,
        Option("--url", metavar="URL", help="Where the file came from. It is not fetched."),
    ] = None,
    region: options.Region = None,
    rules: options.RulesFile = None,
    fields: options.Fields = None,
    explain: Annotated[
        bool, Option("--explain", help="Say what was found and why, and print starter rules.")
    ] = False,
    doubtful: Annotated[
        bool, Option("--doubtful", help="Include the records that are probably not businesses.")
    ] = False,
) -> None:
    """Show the businesses or web services on one page or in one document."""
    from whodoes import extract as extraction
    from whodoes.extract.columns import parse_choices, with_choices
    from whodoes.fetch.saved import SavedList

    choices = parse_choices(fields or ())
    region = extraction.check_region(region) if region else None
    selectors = extraction.load_rules(rules) if rules else ()
    source = _fetched(page, url) if "://" in page else saved_file(Path(page), url)
    body, kind = source.body, source.headers.get("content-type")
    kind = with_choices(kind or "", choices) or None
    if isinstance(source, SavedList) and not (explain and body):
        _print_list(source, kind, region, count_only=explain)
        return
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


def _print_list(
    file: "SavedList", kind: str | None, region: str | None, *, count_only: bool
) -> None:
    """The output waits on disk, so that a file that is damaged at its end prints nothing."""
    from whodoes.extract.api import stream_records
    from whodoes.extract.reader import RawDocument
    from whodoes.text.escaping import json_line

    found = stream_records(RawDocument(b"", file.url, kind, region, opener=file.opener))
    if count_only:
        say(f"Read as a list, which needs no rules: {count(sum(1 for _ in found), 'record')}.")
        return
    with SpooledTemporaryFile(2**22, "w+", encoding="utf-8") as output:
        output.write('{"records": [')
        for number, record in enumerate(found):
            output.write(", " * bool(number) + json_line(record.to_json()))
        output.write(f'], "next": {json_line(found.next_url)}}}\n')
        output.seek(0)
        shutil.copyfileobj(output, sys.stdout)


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
            return replace(found, url=source) if url else found
    except (FetchError, FileError) as error:
        raise FileError(f"Cannot read {path}: {error}. Check the file.") from error
    body = read_bytes(path)
    if body.startswith((b"\x1f\x8b", b"PK\x03\x04", b"%PDF", b"\x89PNG", b"\xff\xd8\xff")):
        raise FileError(f"{path} is not a web page, nor a list in a known format. Unpack it.")
    return Response(source, 200, body=body)


def _fetched(address: str, url: str | None) -> "Response":
    import asyncio

    from whodoes.extract import is_worth_downloading
    from whodoes.fetch.single_page import fetch_page

    if url:
        raise UsageError("--url says where a file came from. Leave it out when giving a URL.")
    return asyncio.run(
        fetch_page(_web_address(address), partial(is_worth_downloading, as_list=True))
    )


def _web_address(text: str) -> str:
    from whodoes.urls import resolve

    if url := resolve("http://localhost/", text if "://" in text else f"https://{text}"):
        return url
    raise UsageError(f"{text!r} is not a web address. Give one like https://example.com/members.")
