"""Storing a language model's answers, so that they outlast any later classifying.

An answer *stands* while its record's text and the ontology's ids and labels are as they were.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import combinations
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, select, update

from whodoes.catalog.digests import key_of
from whodoes.catalog.schema import concepts, matches, opinions, overruled_matches, records
from whodoes.catalog.sql import among, upsert
from whodoes.llm.opinion import LLM, Opinion
from whodoes.model import Match

_TEXT_FIELDS = ("name", "descriptions", "tags", "context", "introduction")
_STORE = upsert(opinions)
_STORE = _STORE.on_conflict_do_update(
    index_elements=["record_id", "question"],
    set_={name: _STORE.excluded[name] for name in ("concepts_key", "text_key", "answer", "chosen")},
)


def text_key(fields: Mapping[str, Any]) -> int:
    """Return the digest of what a stored record says that it does."""
    return key_of(json.dumps([fields.get(name) or None for name in _TEXT_FIELDS]))


def concept_labels(connection: Connection) -> dict[str, str]:
    query = select(*concepts.c["id", "label"]).where(~concepts.c.background)
    return dict(connection.execute(query.order_by(concepts.c.id)).all())


def concepts_key(labels: Mapping[str, str]) -> int:
    return key_of(json.dumps(labels))


def standing_opinions(connection: Connection, ids: Collection[int]) -> dict[int, Opinion]:
    query = select(opinions, records.c.fields).join(records)
    rows = connection.execute(
        query.where(among(opinions.c.record_id, ids), opinions.c.chosen)
    ).all()
    current = concepts_key(concept_labels(connection)) if rows else None
    return {
        row.record_id: Opinion(**row.answer)
        for row in rows
        if (row.concepts_key, row.text_key) == (current, text_key(row.fields))
    }


def picked_matches(connection: Connection, ids: Collection[int]) -> dict[int, tuple[Match, ...]]:
    """Return the matches, perhaps none, of those records that have a standing answer."""
    standing = standing_opinions(connection, ids)
    labels = concept_labels(connection) if standing else {}
    return {key: opinion.matches(labels.__getitem__) for key, opinion in standing.items()}


def store_opinion(
    connection: Connection,
    question: str,
    ontology_key: int,
    text_keys: Mapping[int, int],
    answer: Mapping[str, Any] | None,
) -> None:
    """Store the answer for the records that were asked about, or with None that there was none."""
    if answer:
        earlier = among(opinions.c.record_id, text_keys) & (opinions.c.concepts_key == ontology_key)
        connection.execute(update(opinions).where(earlier).values(chosen=False))
    row = {"question": question, "concepts_key": ontology_key, "answer": answer}
    rows = [
        row | {"record_id": record_id, "text_key": key, "chosen": bool(answer)}
        for record_id, key in text_keys.items()
    ]
    connection.execute(_STORE, rows)


def discard_opinions(connection: Connection) -> None:
    connection.execute(delete(opinions))


def _discard_shared(connection: Connection, one: list[int], other: list[int]) -> list[int]:
    """Drop the answers that took two businesses for one, and queue their records."""
    questions = (
        select(opinions.c.question).where(among(opinions.c.record_id, ids)) for ids in (one, other)
    )
    shared = delete(opinions).where(*map(opinions.c.question.in_, questions))
    ids = connection.scalars(shared.returning(opinions.c.record_id)).all()
    connection.execute(update(records).where(among(records.c.id, ids)).values(to_classify=True))
    return list(ids)


def answered_owners(connection: Connection, condition: ColumnElement[bool]) -> dict[int, int]:
    """Return the providers of the records that meet a condition and have a stored answer."""
    query = select(*records.c["id", "provider_id"]).where(condition)
    return dict(
        connection.execute(query.where(records.c.id.in_(select(opinions.c.record_id)))).all()
    )


def discard_parted(connection: Connection, owners: Mapping[int, int]) -> list[int]:
    """Drop the answers about providers that have come apart since `answered_owners` gave these.

    Return the records that wait for the matcher's answer.
    """
    parts: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for key, owner in answered_owners(connection, among(records.c.id, owners)).items():
        parts[owners[key]][owner].append(key)
    pairs = (pair for each in parts.values() for pair in combinations(each.values(), 2))
    return sorted({key for pair in pairs for key in _discard_shared(connection, *pair)})


def drop_reasons(connection: Connection, ids: Collection[int]) -> None:
    """Blank the reasons that may quote these records, also on their providers' other records."""
    theirs = select(opinions.c.question).where(among(opinions.c.record_id, ids))
    sharing = select(opinions).where(
        opinions.c.question.in_(theirs), opinions.c.answer.is_not(None)
    )
    for row in connection.execute(sharing).all():
        it = (opinions.c.record_id == row.record_id) & (opinions.c.question == row.question)
        connection.execute(update(opinions).where(it).values(answer=row.answer | {"reason": ""}))
        if row.chosen:
            evidence = {"reason": "", "model": row.answer["model"]}
            for table in (matches, overruled_matches):
                picked = (table.c.record_id == row.record_id) & (table.c.matcher == LLM)
                connection.execute(update(table).where(picked).values(evidence=evidence))
