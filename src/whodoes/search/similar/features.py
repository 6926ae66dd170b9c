"""The terms by which records are compared, and an iterator over a catalog's records."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from sqlalchemy import Connection, select

from whodoes.catalog.entries import is_live
from whodoes.catalog.schema import records
from whodoes.catalog.serialization import load_record
from whodoes.extract.documents.services import plain_words, wording_of
from whodoes.model import Record
from whodoes.text.terms import terms

MAX_CHARACTERS = 10_000

_BATCH = 2000


class Words(NamedTuple):
    everything: list[str]
    inputs: list[str]
    outputs: list[str]


def words_of(record: Record) -> Words:
    """Return a record's terms. Its listing heading is used only if it has no description."""
    said = terms((record.description or record.context or "")[:MAX_CHARACTERS])
    if record.kind != "service":
        return Words([*terms(record.name), *said], [], [])
    wording = wording_of(record.name, record.operations)
    name, inputs, outputs = (
        terms(" ".join(word for name in names for word in plain_words(wording, name)))
        for names in (
            [record.name],
            dict.fromkeys(chain.from_iterable(o.inputs for o in record.operations)),
            dict.fromkeys(chain.from_iterable(o.outputs for o in record.operations)),
        )
    )
    return Words([*name, *said, *inputs, *outputs], inputs, outputs)


def live_records(connection: Connection) -> Iterator[dict[int, Record]]:
    """Yield every live record, matched or not, in batches keyed by id."""
    query = select(records.c.id, records.c.fields).where(is_live).order_by(records.c.id)
    for rows in connection.execute(query).partitions(_BATCH):
        yield {record_id: load_record(fields) for record_id, fields in rows}
