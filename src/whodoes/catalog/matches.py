"""Storing a matcher's answers, with people's decisions applied on top."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection, Table, and_, bindparam, delete, select, update

from whodoes.catalog.change_log import log_as_found
from whodoes.catalog.decisions import ConceptDecisions, read_decisions
from whodoes.catalog.entries import Entry, read_entries
from whodoes.catalog.field_edits import PERSON
from whodoes.catalog.opinions import picked_matches
from whodoes.catalog.schema import concepts, matches, overruled_matches, records
from whodoes.catalog.serialization import to_json
from whodoes.catalog.sql import among, insert_rows
from whodoes.classify import Classification
from whodoes.llm.opinion import LLM
from whodoes.model import Match
from whodoes.text.tokens import words

_CLASSIFIED = (
    update(records)
    .where(records.c.id == bindparam("record"))
    .values(to_classify=False, to_index=True)
)


def ranking_of(answer: Classification) -> list[tuple[str, float]]:
    return [(match.concept_id, round(match.score, 4)) for match in answer.ranked]


def insert_matches(
    connection: Connection, found: Mapping[int, Iterable[Match]], table: Table = matches
) -> None:
    rows = [
        (key, m.concept_id, float(m.score), m.matcher, to_json(dict(m.evidence)), m.rank)
        for key, matched in found.items()
        for m in matched
    ]
    insert_rows(connection, table, [row[: len(table.c)] for row in rows])


def replace_matches(connection: Connection, found: Mapping[int, Sequence[Match]]) -> None:
    """Give these records a matcher's new matches, as people's decisions leave them."""
    decided = _decisions(connection, found)
    earlier = _still_grounded(connection, decided) if decided else {}
    found = {**found, **{k: _unswayed(found[k], earlier[k], said) for k, said in decided.items()}}
    _store(connection, found, _with_decisions(connection, found, decided))


def store_answers(connection: Connection, answers: Mapping[int, Classification]) -> None:
    """Store final answers, and pass their records from the classify queue to the index queue.

    A language model's stored answer replaces a record's matches, but not its ranking.
    """
    if answers:
        found = {key: answer.matched for key, answer in answers.items()}
        replace_matches(connection, found | picked_matches(connection, found))
        rows = [{"record": key, "ranking": ranking_of(answer)} for key, answer in answers.items()]
        connection.execute(_CLASSIFIED, rows)


def store_if_unchanged(
    connection: Connection, entries: Sequence[Entry], answers: Sequence[Classification]
) -> None:
    """Store the answers, less those whose records have changed or gone since they were read."""
    now = {entry.id: entry.record for entry in read_entries(connection, [e.id for e in entries])}
    pairs = zip(entries, answers, strict=True)
    store_answers(connection, {e.id: answer for e, answer in pairs if now.get(e.id) == e.record})


def reapply_decisions(connection: Connection, record_ids: Collection[int]) -> None:
    """Bring these records' matches up to date with the decisions about their providers."""
    stored = _read(connection, matches, record_ids)
    found = machine_matches(connection, record_ids)
    final = _with_decisions(connection, found, _decisions(connection, found))

    def state(matched: Iterable[Match]) -> set[tuple[str, str, int]]:
        return {(match.concept_id, match.matcher, match.rank) for match in matched}

    if changed := {key: final[key] for key in final if state(final[key]) != state(stored[key])}:
        _store(connection, found, changed)
        connection.execute(
            update(records).where(among(records.c.id, changed)).values(to_index=True)
        )


def machine_matches(connection: Connection, record_ids: Collection[int]) -> dict[int, list[Match]]:
    """Return the matches that the matcher last gave these records, whatever people decided."""
    shown, hidden = (_read(connection, table, record_ids) for table in (matches, overruled_matches))
    found = {}
    for key in record_ids:
        by_id = {m.concept_id: m for m in (*hidden[key], *shown[key]) if m.matcher != PERSON}
        found[key] = sorted((replace(m, rank=0) for m in by_id.values()), key=lambda m: -m.score)
    return found


def _read(connection: Connection, table: Table, ids: Collection[int]) -> dict[int, list[Match]]:
    found = defaultdict(list)
    for row in connection.execute(
        select(table, concepts.c.label)
        .join(concepts, and_(concepts.c.id == table.c.concept_id, ~concepts.c.background))
        .where(among(table.c.record_id, ids))
        .order_by(table.c.concept_id)
    ):
        rank = row.rank if table is matches else 0
        match = Match(row.concept_id, row.label, row.score, row.matcher, row.evidence, rank=rank)
        found[row.record_id].append(match)
    return found


def _store(
    connection: Connection,
    found: Mapping[int, Sequence[Match]],
    final: Mapping[int, Sequence[Match]],
) -> None:
    theirs = among(matches.c.record_id, final)
    old = connection.execute(select(*matches.c["record_id", "concept_id"]).where(theirs))
    new = {(key, match.concept_id) for key, matched in final.items() for match in matched}
    if altered := {key for key, _ in new.symmetric_difference(map(tuple, old))}:
        log_as_found(connection, among(records.c.id, altered))
    for table in (matches, overruled_matches):
        connection.execute(delete(table).where(among(table.c.record_id, final)))
    insert_matches(connection, final)
    overruled = {key: [m for m in found[key] if m not in final[key]] for key in final}
    insert_matches(connection, overruled, overruled_matches)


def _decisions(connection: Connection, ids: Collection[int]) -> dict[int, ConceptDecisions]:
    return {key: d.concepts for key, d in read_decisions(connection, ids).items() if d.concepts}


def _still_grounded(connection: Connection, ids: Collection[int]) -> dict[int, list[Match]]:
    """Return the matcher's last matches, less those whose phrase has left the record's text."""
    found = machine_matches(connection, ids)
    query = select(*records.c["id", "fields"]).where(among(records.c.id, ids))
    for key, fields in connection.execute(query):
        text = " ".join(words(str(list(fields.values()))))
        found[key] = [
            match
            for match in found[key]
            if all(word in text for word in words(match.evidence.get("phrase") or ""))
        ]
    return found


def _unswayed(
    found: Sequence[Match], earlier: Sequence[Match], said: ConceptDecisions
) -> list[Match]:
    """Return a matcher's answer for a decided record, less what it took from that very decision.

    A matcher that learns repeats an added concept, which may crowd out those that the record had,
    and drops a rejected one, which an undo must bring back. A language model is told of neither.
    """
    repeated = {m.concept_id for m in found if m.matcher != LLM}.intersection(said.accepted)
    repeated.difference_update(match.concept_id for match in earlier)
    hidden = (m for m in earlier if repeated or said.complete or m.concept_id in said.rejected)
    by_id = {m.concept_id: m for m in (*hidden, *found) if m.concept_id not in repeated}
    return list(by_id.values())


def _with_decisions(
    connection: Connection,
    found: Mapping[int, Sequence[Match]],
    decided: Mapping[int, ConceptDecisions],
) -> dict[int, Sequence[Match]]:
    if not decided:
        return dict(found)
    accepted = {concept for said in decided.values() for concept in said.accepted}
    known = select(*concepts.c["id", "label"]).where(concepts.c.id.in_(accepted))
    labels: dict[str, str] = dict(connection.execute(known.where(~concepts.c.background)).all())
    return {**found, **{key: _decided(found[key], said, labels) for key, said in decided.items()}}


def _decided(
    found: Sequence[Match], said: ConceptDecisions, labels: Mapping[str, str]
) -> list[Match]:
    """Accepted concepts go first, but one that was added beside a main activity stays behind it."""
    named = {*said.accepted, *said.rejected}
    machine = [] if said.complete else [m for m in found if m.concept_id not in named]
    accepted = sorted(
        (concept for concept in said.accepted if concept in labels),
        key=lambda concept: (concept != said.main, concept in said.secondary),
    )
    matched = [
        Match(concept, labels[concept], 1.0, PERSON, rank=len(accepted) - at)
        for at, concept in enumerate(accepted)
    ]
    if machine and accepted and accepted[0] != said.main and accepted[0] in said.secondary:
        best = max(machine, key=lambda match: match.score)
        machine = [replace(m, rank=len(accepted) + 1) if m is best else m for m in machine]
    return [*matched, *machine]
