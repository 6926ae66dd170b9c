"""Preparing an imported file's records in batches, so that a list of any length fits in memory."""

import logging
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from whodoes.catalog.digests import name_key
from whodoes.catalog.redacting import NO_COPY
from whodoes.crawl.intake import Fetched, Intake, PreparedPage
from whodoes.errors import NOT_BAD_INPUT, FileError, WhodoesError
from whodoes.extract.api import as_extraction, stream_records
from whodoes.extract.reader import RawDocument
from whodoes.fetch.saved import SavedList
from whodoes.model import Record

log = logging.getLogger(__name__)

MAX_WHOLE = 20_000
"""A file with more records is stored in batches, and the catalog keeps no copy of it."""
BATCH = 4_000
_PROGRESS = 100_000


class Batch(NamedTuple):
    reading: PreparedPage
    is_part: bool = False
    is_last: bool = True


def read_batches(
    intake: Intake, file: SavedList, site_id: int, region: str | None
) -> Iterator[Batch]:
    """Yield a file's batches once all of it is read, so a damaged file gives none."""
    kind = file.headers.get("content-type")
    document = RawDocument(b"", file.url, kind, region, opener=file.opener)

    def prepared(records: list[Record], **row: object) -> PreparedPage:
        fetched = Fetched(file, site_id, extraction=as_extraction(records, document))
        if not (reading := intake.read_all([fetched])[0]):
            raise FileError(f"Cannot go on with {document.name}.")
        return replace(reading, row={**reading.row, **row})

    with closing(sqlite3.connect("")) as spool:  # a temporary file
        try:
            records = iter(stream_records(document))
            first = list(islice(records, MAX_WHOLE + 1))
            if is_long := len(first) > MAX_WHOLE:
                _spool(spool, chain(first, records), document)
                first.clear()
        except NOT_BAD_INPUT:
            raise
        except sqlite3.Error as error:
            advice = "Make room in the temporary folder"
            raise FileError(f"Cannot sort {document.name}: {error}. {advice}.") from error
        except WhodoesError as error:
            log.warning("Skipped %s: %s", file.url, error)
            return
        except Exception as error:
            log.warning("Cannot read %s (%r). Please report this file.", file.url, error)
            return
        if not is_long:
            yield Batch(prepared(first, digest=file.digest, **({} if file.body else NO_COPY)))
            return
        # The digest comes last, so that a stopped import is not taken for a finished one.
        for batch, is_last in _by_name(spool):
            reading = prepared(batch, digest=file.digest if is_last else 0, **NO_COPY)
            yield Batch(reading, is_part=True, is_last=is_last)


def _spool(spool: sqlite3.Connection, records: Iterable[Record], document: RawDocument) -> None:
    def rows() -> Iterator[tuple[int, bytes]]:
        for number, record in enumerate(records, 1):
            if number % _PROGRESS == 0:
                log.info("%s: read %s records.", document.name, f"{number:,}")
            yield name_key(0, record), pickle.dumps(record)

    spool.execute("CREATE TABLE found (name INTEGER, record BLOB)")
    spool.executemany("INSERT INTO found VALUES (?, ?)", rows())
    spool.execute("CREATE INDEX by_name ON found (name)")


def _by_name(spool: sqlite3.Connection) -> Iterator[tuple[list[Record], bool]]:
    """Yield batches, and whether each is the last.

    A chain's branches stay together. Otherwise each batch would be compared with all the branches
    before it, and might take one of them for its own.
    """
    batch: list[Record] = []
    last = None
    for name, data in spool.execute("SELECT name, record FROM found ORDER BY name, rowid"):
        if len(batch) >= (BATCH if name != last else BATCH + MAX_WHOLE):
            yield batch, False
            batch = []
        batch.append(pickle.loads(data))
        last = name
    yield batch, True
