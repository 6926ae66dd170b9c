"""The records that are waiting for a person's decision."""

from sqlalchemy import Connection, select

from whodoes.catalog.entries import Entry, is_live, read_entries
from whodoes.catalog.schema import decisions, records
from whodoes.classify import Classification, most_informative
from whodoes.model import Match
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
    undecided = select(records.c.id, records.c.ranking).where(is_live, records.c.id.not_in(decided))
    rows = connection.execute(undecided.order_by(records.c.id.desc()).limit(SAMPLE)).all()
    entries = read_entries(connection, [row.id for row in rows])
    answers = [
        (entry.record, Classification(tuple(_ranked(ontology, row.ranking)), entry.matches))
        for entry, row in zip(entries, rows, strict=True)
    ]
    return [entries[position] for position in most_informative(answers)[:limit]]


def _ranked(ontology: Ontology, ranking: list[tuple[str, float]] | None) -> list[Match]:
    return [
        Match(concept_id, ontology[concept_id].label, score, "")
        for concept_id, score in ranking or ()
        if concept_id in ontology
    ]
