"""Values that belong to the whole catalog. Its ontology is stored whole, so it needs no file."""

from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from whodoes.catalog.schema import concepts, matches, pages, properties, records
from whodoes.catalog.serialization import dump, load_concept
from whodoes.catalog.sql import upsert
from whodoes.model import Concept
from whodoes.ontology import Ontology


def get_property(connection: Connection, name: str) -> Any:
    return connection.scalar(select(properties.c.value).where(properties.c.name == name))


def set_property(connection: Connection, name: str, value: Any) -> None:
    statement = upsert(properties).values(name=name, value=value)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["name"], set_={"value": value})
    )


def stored_ontology(connection: Connection) -> Ontology | None:
    if not (about := get_property(connection, "ontology")):
        return None
    rest = _concepts(connection, background=True)
    background = Ontology(about["name"], rest) if rest else None
    return Ontology(about["name"], _concepts(connection, background=False), background)


def store_ontology(connection: Connection, ontology: Ontology) -> None:
    """Make this the ontology in use. If it differs, every record is queued to be classified."""
    before = get_property(connection, "ontology")
    about = {"name": ontology.name, "fingerprint": ontology.fingerprint}
    set_property(connection, "ontology", about)
    if before and before["fingerprint"] == ontology.fingerprint:
        return
    rows = [
        {"id": c.id, "background": background, "position": n, "label": c.label, "fields": dump(c)}
        for background, part in ((False, ontology), (True, ontology.background or ()))
        for n, c in enumerate(part)
    ]
    connection.execute(delete(concepts))
    connection.execute(insert(concepts), rows)
    known = select(concepts.c.id).where(~concepts.c.background)
    connection.execute(delete(matches).where(matches.c.concept_id.not_in(known)))
    connection.execute(update(records).values(ranking=None))
    connection.execute(update(pages).values(topic=None, concept_id=None))
    queue_all_for_classifying(connection)


def queue_all_for_classifying(connection: Connection) -> None:
    """Queue every record to be classified again."""
    connection.execute(update(records).values(to_classify=True, revision=records.c.revision + 1))


def _concepts(connection: Connection, *, background: bool) -> list[Concept]:
    query = select(concepts.c.fields).where(concepts.c.background == background)
    return list(map(load_concept, connection.scalars(query.order_by(concepts.c.position))))
