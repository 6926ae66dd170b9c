"""`whodoes similar` and `whodoes cluster`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from whodoes.cli import options
from whodoes.cli.console import count, print_json, say
from whodoes.cli.display import command, paragraph, show_entry
from whodoes.errors import FileError

if TYPE_CHECKING:
    from whodoes.model import Record

log = logging.getLogger(__name__)

_MAX_SHOWN = 50


def similar(
    like: Annotated[
        str,
        Argument(metavar="FILE|ID", help="A WSDL, OpenAPI or RDF file, a page, or a record's id."),
    ],
    db: options.Db = options.DEFAULT_DB,
    limit: options.Limit = 20,
    as_json: options.Json = False,
) -> None:
    """List the records most like a given service or business, matched or not."""
    from whodoes.search.similar import find_similar

    number = like.removeprefix("#")
    is_id = number.isdecimal() and not Path(like).is_file()
    found = find_similar(int(number[:20]) if is_id else _described(Path(like)), db, limit=limit)
    if not found:
        log.info("The catalog holds no other record.")
    for hit in found:
        if as_json:
            print_json(hit.to_json())
        else:
            show_entry(hit.entry)
            say(f"    Similarity {hit.similarity:.2f}")
            say()


def _described(path: Path) -> "Record":
    from whodoes.cli.extract import saved_file
    from whodoes.extract import extract

    file = saved_file(path, None)
    found = extract(file.body, file.url, content_type=file.headers.get("content-type"))
    if not found.records:
        raise FileError(
            f"{path} describes no service or business. Give WSDL, OpenAPI, RDF or a company's page."
        )
    if others := len(found.records) - 1:
        log.info("Comparing with %s, not the %s after it.", found.records[0].name, f"{others:,}")
    return found.records[0]


def cluster(
    db: options.Db = options.DEFAULT_DB,
    groups: Annotated[
        int | None, Option(metavar="N", help="How many groups. By default, by the catalog's size.")
    ] = None,
    duplicates: Annotated[
        bool, Option("--duplicates", help="Find near-duplicates instead of broad groups.")
    ] = False,
    min_similarity: Annotated[
        float | None,
        Option(metavar="SHARE", help="How alike near-duplicates are: 0.8 by default, 1 for equal."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Group similar services, and store the clusters for search to filter by."""
    from whodoes.search.similar import cluster_catalog

    found = cluster_catalog(db, duplicates=duplicates, min_similarity=min_similarity, groups=groups)
    if not found:
        log.info("No %s found.", "near-duplicates" if duplicates else "records to group")
    elif as_json:
        for each in found:
            print_json(each.to_json())
    else:
        for each in found[:_MAX_SHOWN]:
            say(f"{each.label}  cluster {each.id}")
            sizes = f"{count(len(each.record_ids), 'record')}, {each.matched:,} matched"
            paragraph(f"{sizes}. Shared concept: {each.concept_label or 'none'}")
            paragraph("; ".join(each.examples), lines=2)
            say()
        rest = f" The largest {_MAX_SHOWN} are shown; --json has all." if found[_MAX_SHOWN:] else ""
        say(f"Stored {count(len(found), 'cluster')}.{rest} To list the first:")
        say(f"    {command(f'search --in-cluster {found[0].id}', db)}")
