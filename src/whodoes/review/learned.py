"""Learned descriptions: phrases that a catalog's records keep using for a concept."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import Connection, delete, select, update

from whodoes.catalog.entries import entries_where, is_live
from whodoes.catalog.schema import learned_descriptions as learned
from whodoes.catalog.schema import records
from whodoes.catalog.sql import upsert
from whodoes.classify import LearnedDescription, ProposedConcept, propose_concepts
from whodoes.errors import Command, NotFoundError
from whodoes.model import Match, Record
from whodoes.ontology import Ontology

SAMPLE = 5000
"""How many of the newest records are searched for phrases."""

CRAWL = "crawl"
"""The learner behind the phrases that `relearn` finds."""

_MAX_SOURCES = 20

LearnedState = Literal["learned", "approved", "removed"]
"""A "learned" phrase stays while records use it. A person sets the other two, and they last."""


@dataclass(frozen=True, slots=True)
class Learned:
    id: int
    concept_id: str
    phrase: str
    learner: str
    state: LearnedState
    sources: Sequence[int]
    """The ids of some records that use it."""


def list_learned(connection: Connection, *, removed: bool = False) -> list[Learned]:
    query = select(learned).order_by(learned.c.concept_id, learned.c.id)
    shown = query if removed else query.where(learned.c.state != "removed")
    return [Learned(*row) for row in connection.execute(shown)]


def with_learned(ontology: Ontology, phrases: Iterable[Learned]) -> Ontology:
    """Return the ontology with these phrases among its concepts' learned descriptions."""
    by_concept = defaultdict(list)
    for item in phrases:
        by_concept[item.concept_id].append(item.phrase)
    if not by_concept:
        return ontology
    concepts = (
        replace(
            concept,
            learned_descriptions=tuple(
                dict.fromkeys([*concept.learned_descriptions, *by_concept[concept.id]])
            ),
        )
        for concept in ontology
    )
    return Ontology(ontology.name, concepts, ontology.background)


def judge_learned(connection: Connection, ids: Collection[int], state: LearnedState) -> None:
    known = set(connection.scalars(select(learned.c.id)))
    if unknown := ", ".join(str(key) for key in ids if key not in known):
        raise NotFoundError(
            "No learned description has the id %s. See %s.", unknown, Command("learned")
        )
    connection.execute(update(learned).where(learned.c.id.in_(ids)).values(state=state))


def find_proposals(connection: Connection, ontology: Ontology) -> list[ProposedConcept[int]]:
    return propose_concepts(ontology, recent_records(connection))


def add_learned(
    connection: Connection, found: Iterable[LearnedDescription[int]], learner: str
) -> None:
    """Add phrases. One that a person approved or removed keeps that state."""
    rows = [
        {
            "concept_id": item.concept_id,
            "phrase": item.phrase,
            "sources": item.sources[:_MAX_SOURCES],
        }
        for item in found
    ]
    if rows:
        statement = upsert(learned).values(learner=learner, state="learned")
        refreshed = {"sources": statement.excluded.sources}
        connection.execute(
            statement.on_conflict_do_update(
                index_elements=["concept_id", "phrase"], set_=refreshed
            ),
            rows,
        )


def relearn(connection: Connection, found: Sequence[LearnedDescription[int]]) -> set[str]:
    """Replace the phrases learned from crawls. Return those that were added or removed."""
    before = list_learned(connection)
    current = {(item.concept_id, item.phrase) for item in found}
    lapsed = [
        item.id
        for item in before
        if (item.learner, item.state) == (CRAWL, "learned")
        and (item.concept_id, item.phrase) not in current
    ]
    connection.execute(delete(learned).where(learned.c.id.in_(lapsed)))
    add_learned(connection, found, CRAWL)
    old, new = ({(i.concept_id, i.phrase) for i in x} for x in (before, list_learned(connection)))
    return {phrase for _, phrase in old ^ new}


def drop_unjudged(connection: Connection, after: int) -> None:
    """Delete the phrases from crawls with ids above `after`. A later crawl may find them again."""
    is_unjudged = (learned.c.learner == CRAWL) & (learned.c.state == "learned")
    connection.execute(delete(learned).where(is_unjudged, learned.c.id > after))


def recent_records(connection: Connection) -> Iterable[tuple[int, Record, Sequence[Match]]]:
    newest = select(records.c.id).order_by(records.c.id.desc()).offset(SAMPLE).limit(1)
    recent = records.c.id > (connection.scalar(newest) or 0)
    return ((e.id, e.record, e.matches) for e in entries_where(connection, is_live & recent))
