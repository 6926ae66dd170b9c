"""The records that are waiting for a person's decision."""

from sqlalchemy import Connection, select

from whodoes.catalog.entries import Entry, is_live, read_entries
from whodoes.catalog.schema import decisions, records
from whodoes.classify import Classification, most_informative
from whodoes.model import Match, Record
from whodoes.ontology import Ontology

SAMPLE = 5000
"""How many of the newest undecided records compete for a place."""


def stored_ranking(connection: Connection, ontology: Ontology, record_id: int) -> list[Match]:
    """Return the leaves that came nearest when the record was last classified."""
    ranking = connection.scalar(select(records.c.ranking).where(records.c.id == record_id))
    return _ranked(ontology, ranking)


def review_queue(connection: Connection, ontology: Ontology, limit: int) -> list[Entry]:
    """Return undecided records, first those whose review would teach the matcher most."""
    decided = select(decisions.c.record_id).where(decisions.c.verdict.in_(("accept", "reject")))
    # Whole records take five times as long to read, and their words serve only to spot copies.
    words = (records.c.fields[name].as_string() for name in ("descriptions", "tags"))
    undecided = select(*records.c["id", "name", "ranking"], *words).where(
        is_live, records.c.id.not_in(decided)
    )
    rows = connection.execute(undecided.order_by(records.c.id.desc()).limit(SAMPLE)).all()
    answers = [
        (
            Record(name, descriptions=(descriptions, tags)),
            Classification(tuple(_ranked(ontology, ranking and ranking[:1])), ()),
        )
        for _, name, ranking, descriptions, tags in rows
    ]
    chosen = most_informative(answers)[:limit]
    return read_entries(connection, [rows[position].id for position in chosen])


def _ranked(ontology: Ontology, ranking: list[tuple[str, float]] | None) -> list[Match]:
    return [
        Match(concept_id, ontology[concept_id].label, score, "")
        for concept_id, score in ranking or ()
        if concept_id in ontology
    ]
