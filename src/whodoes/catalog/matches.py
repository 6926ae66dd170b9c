"""Storing a matcher's answers, with people's decisions applied on top."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection, bindparam, delete, select, update

from whodoes.catalog.change_log import log_as_found
from whodoes.catalog.decisions import RecordDecisions, read_decisions
from whodoes.catalog.opinions import picked_matches
from whodoes.catalog.schema import concepts, matches, records
from whodoes.catalog.serialization import to_json
from whodoes.catalog.sql import among, insert_rows
from whodoes.classify import Classification
from whodoes.model import Match

PERSON = "person"
"""The matcher's name on a match that a person accepted."""

_CLASSIFIED = (
    update(records)
    .where(records.c.id == bindparam("record"))
    .values(to_classify=False, to_index=True)
)


def ranking_of(answer: Classification) -> list[tuple[str, float]]:
    return [(match.concept_id, round(match.score, 4)) for match in answer.ranked]


def insert_matches(connection: Connection, found: Mapping[int, Iterable[Match]]) -> None:
    rows = [
        (
            record_id,
            match.concept_id,
            float(match.score),
            match.matcher,
            to_json(dict(match.evidence)),
        )
        for record_id, matched in found.items()
        for match in matched
    ]
    insert_rows(connection, matches, rows)


def replace_matches(connection: Connection, found: Mapping[int, Sequence[Match]]) -> None:
    """Give these records new matches, less what people rejected and with what they accepted."""
    final = dict(found)
    for record_id, decided in read_decisions(connection, found).items():
        final[record_id] = _apply_decisions(connection, found[record_id], decided)
    theirs = matches.c.record_id.in_(found)
    old = connection.execute(select(*matches.c["record_id", "concept_id"]).where(theirs))
    new = {(key, match.concept_id) for key, matched in final.items() for match in matched}
    if altered := {key for key, _ in new.symmetric_difference(map(tuple, old))}:
        log_as_found(connection, among(records.c.id, altered))
    connection.execute(delete(matches).where(theirs))
    insert_matches(connection, final)


def store_answers(connection: Connection, answers: Mapping[int, Classification]) -> None:
    """Store final answers, and pass their records from the classify queue to the index queue.

    A language model's stored answer replaces a record's matches, but not its ranking.
    """
    if answers:
        found = {key: answer.matched for key, answer in answers.items()}
        replace_matches(connection, found | picked_matches(connection, found))
        rows = [{"record": key, "ranking": ranking_of(answer)} for key, answer in answers.items()]
        connection.execute(_CLASSIFIED, rows)


def _apply_decisions(
    connection: Connection, found: Sequence[Match], decided: RecordDecisions
) -> list[Match]:
    accepted = [concept_id for concept_id, verdict in decided.concepts.items() if verdict]
    known = select(concepts.c.id, concepts.c.label).where(
        concepts.c.id.in_(accepted), ~concepts.c.background
    )
    return [
        *(Match(row.id, row.label, 1.0, PERSON) for row in connection.execute(known)),
        *(match for match in found if match.concept_id not in decided.concepts),
    ]
