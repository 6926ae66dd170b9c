"""The stage that keeps the text index in step with the records. It does only what is cheap."""

import logging
import re

from sqlalchemy import select, update

from whodoes.catalog import Catalog
from whodoes.catalog.fields import load_record
from whodoes.catalog.schema import records
from whodoes.catalog.shards import outdate_shards
from whodoes.errors import CatalogError
from whodoes.model import Record
from whodoes.search.fulltext import RecordText, index_records

log = logging.getLogger(__name__)

_WAITING = (
    select(*records.c["id", "fields", "vanished"])
    .where(records.c.to_index)
    .order_by(records.c.id)
    .limit(2000)
)
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def update_index(catalog: Catalog) -> None:
    """Index the records that are new or have changed. With none, it writes nothing."""
    with catalog.reading() as connection:
        if connection.scalar(_WAITING.limit(1)) is None:
            return
    while True:
        with catalog.writing() as connection:
            texts = {
                key: None if vanished else text_of(load_record(fields))
                for key, fields, vanished in connection.execute(_WAITING)
            }
            if not texts:
                return
            index_records(connection, texts)
            outdate_shards(connection, texts)
            done = records.c.to_index & records.c.id.between(min(texts), max(texts))
            connection.execute(update(records).where(done).values(to_index=False))


def catch_up(catalog: Catalog) -> None:
    """Index what a stopped or running crawl has left, if the catalog can be written."""
    try:
        update_index(catalog)
    except CatalogError as error:
        log.warning("The newest records are not searched. %s", error)


def text_of(record: Record) -> RecordText:
    about = [record.description, record.introduction, record.context]
    if record.kind == "service":
        about.append(_JOINT.sub(" ", record.name))
    for operation in record.operations:
        parted = _JOINT.sub(" ", operation.name)
        about += dict.fromkeys((operation.name, parted, operation.description))
    place = [record.area_served]
    if address := record.address:
        parts = (address.locality, address.region, address.postcode, address.country)
        place += [address.text, *(part for part in parts if part and part not in address.text)]
    return RecordText(record.name, " | ".join(filter(None, about)), " | ".join(filter(None, place)))
