"""Keeping the records' full-text index up to date. Embeddings are left to `shards`."""

import logging
import re
from collections.abc import Mapping
from typing import Any

from sqlalchemy import select, update

from whodoes.catalog import Catalog
from whodoes.catalog.schema import records
from whodoes.catalog.shards import outdate_shards
from whodoes.errors import CatalogError
from whodoes.search.fulltext import RecordText, index_records

log = logging.getLogger(__name__)

_UNINDEXED = (
    select(*records.c["id", "fields", "vanished"])
    .where(records.c.to_index)
    .order_by(records.c.id)
    .limit(2000)
)
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def update_index(catalog: Catalog) -> None:
    """Index the records that are new or have changed. With none, it writes nothing."""
    with catalog.reading() as connection:
        if connection.scalar(_UNINDEXED.limit(1)) is None:
            return
    while True:
        with catalog.writing() as connection:
            texts = {
                key: None if vanished else text_of(fields)
                for rows in connection.execute(_UNINDEXED).partitions(100)
                for key, fields, vanished in rows
            }
            if not texts:
                return
            index_records(connection, texts)
            outdate_shards(connection, texts)
            done = records.c.to_index & records.c.id.between(min(texts), max(texts))
            connection.execute(update(records).where(done).values(to_index=False))


def catch_up(catalog: Catalog) -> None:
    """Index what a stopped or running crawl left unindexed, if the catalog is writable."""
    try:
        update_index(catalog)
    except CatalogError as error:
        log.warning("The newest records are not searched. %s", error)


def text_of(fields: Mapping[str, Any]) -> RecordText:
    """Return a record's searchable text.

    Using the stored form is 3 times faster than loading it.
    """
    get = fields.get
    name, tags = get("name", ""), ", ".join(get("tags", ()))
    about = [*get("descriptions", ()), tags, get("introduction"), get("context")]
    if get("kind") == "service":
        about.append(_CAMEL_CASE_BOUNDARY.sub(" ", name))
    for operation in get("operations", ()):
        call = operation.get("name", "")
        about += dict.fromkeys(
            (call, _CAMEL_CASE_BOUNDARY.sub(" ", call), operation.get("description"))
        )
    place = [get("area_served")]
    if address := get("address"):
        text = address.get("text", "")
        place += [text, *[part for part in address.values() if part not in text]]
    # In lower case, or Italy's code would be spelt out as "information technology".
    where = " | ".join(filter(None, place)).lower()
    return RecordText(name, " | ".join(filter(None, about)), where)
