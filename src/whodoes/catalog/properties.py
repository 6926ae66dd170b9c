"""Values that belong to the whole catalog. Its ontology is stored whole, so it needs no file."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from whodoes.catalog.change_log import log_as_found
from whodoes.catalog.schema import concepts, matches, ontologies, pages, properties, records
from whodoes.catalog.serialization import dump, load_concept
from whodoes.catalog.sql import Now, upsert
from whodoes.errors import Command, NotFoundError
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
    if before and before["fingerprint"] != ontology.fingerprint:
        _keep_as_earlier(connection, before)
        log_as_found(connection, records.c.id.in_(select(matches.c.record_id)))
        connection.execute(
            delete(ontologies).where(ontologies.c.fingerprint == ontology.fingerprint)
        )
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


@dataclass(frozen=True, slots=True)
class EarlierOntology:
    """An ontology that another has replaced."""

    id: int
    name: str
    replaced_at: float


def earlier_ontologies(connection: Connection) -> list[EarlierOntology]:
    """Return them with the latest first."""
    query = select(*ontologies.c["id", "name", "replaced_at"]).order_by(ontologies.c.id.desc())
    return [EarlierOntology(*row) for row in connection.execute(query)]


def earlier_ontology(connection: Connection, id_or_name: str) -> Ontology:
    """Return the earlier ontology with this id, or the latest of this name."""
    earlier = earlier_ontologies(connection)
    chosen = [each for each in earlier if str(each.id) == id_or_name] or [
        each for each in earlier if each.name.casefold() == id_or_name.casefold()
    ]
    if not chosen:
        raise NotFoundError(
            "The catalog has no earlier ontology %r. See %s.",
            id_or_name,
            Command("ontology history"),
        )
    row = connection.execute(select(ontologies).where(ontologies.c.id == chosen[0].id)).one()
    background = Ontology(row.name, map(load_concept, row.background)) if row.background else None
    return Ontology(row.name, map(load_concept, row.concepts), background)


def _keep_as_earlier(connection: Connection, about: dict[str, str]) -> None:
    parts = {
        name: list(map(dump, _concepts(connection, background=name == "background")))
        for name in ("concepts", "background")
    }
    connection.execute(insert(ontologies).values(replaced_at=Now(), **about, **parts))


def queue_all_for_classifying(connection: Connection) -> None:
    """Queue every record to be classified again."""
    connection.execute(update(records).values(to_classify=True, revision=records.c.revision + 1))


def _concepts(connection: Connection, *, background: bool) -> list[Concept]:
    query = select(concepts.c.fields).where(concepts.c.background == background)
    return list(map(load_concept, connection.scalars(query.order_by(concepts.c.position))))
