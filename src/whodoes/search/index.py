"""The full-text index. It is derived: queueing every record builds it again."""

from functools import cache

from sqlalchemy import column, delete, insert, select, table, update

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import read_entries
from whodoes.catalog.ontologies import stored_ontology
from whodoes.catalog.schema import records

_BATCH = 1000

record_index = table(
    "record_index", *map(column, ("rowid", "name", "description", "concepts", "place"))
)


def update_index(catalog: Catalog) -> None:
    """Index the records that are new or have changed."""
    waiting = select(records.c.id).where(records.c.to_index).order_by(records.c.id).limit(_BATCH)
    with catalog.reading() as connection:
        if connection.scalar(waiting) is None or not (ontology := stored_ontology(connection)):
            return

    @cache
    def names_of(concept_id: str) -> str:
        """A record is also found by its concepts' synonyms, and by the concepts above them."""
        if concept_id not in ontology:
            return ""
        concept = ontology[concept_id]
        above = (ancestor.label for ancestor in ontology.ancestors(concept_id))
        return " | ".join([concept.label, *concept.alt_labels, *above])

    def row(entry: Entry) -> dict[str, object]:
        record = entry.record
        own_words = (record.description, record.introduction, record.context)
        place = (record.address and record.address.text, record.area_served)
        return {
            "rowid": entry.id,
            "name": record.name,
            "description": " | ".join(filter(None, own_words)),
            "concepts": " | ".join(names_of(match.concept_id) for match in entry.matches),
            "place": " | ".join(text for text in place if isinstance(text, str)),
        }

    while True:
        with catalog.writing() as connection:
            if not (ids := connection.scalars(waiting).all()):
                return
            connection.execute(delete(record_index).where(record_index.c.rowid.in_(ids)))
            connection.execute(insert(record_index), list(map(row, read_entries(connection, ids))))
            connection.execute(update(records).where(records.c.id.in_(ids)).values(to_index=False))
