"""Changing a catalog's ontology so that a job that fails or is stopped costs it no matches."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from itertools import chain
from typing import Any

from sqlalchemy import (
    Connection,
    Row,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    true,
    update,
)

from whodoes.catalog import Catalog
from whodoes.catalog.digests import key_of
from whodoes.catalog.entries import count_where
from whodoes.catalog.properties import get_property, set_property, store_ontology, stored_ontology
from whodoes.catalog.runs import Outcome, end_run
from whodoes.catalog.schema import (
    matches,
    next_answers,
    ontologies,
    overruled_matches,
    pages,
    records,
    runs,
)
from whodoes.catalog.serialization import load_record, to_json
from whodoes.catalog.sql import among
from whodoes.classify import Classification
from whodoes.crawl.run_checks import check_seeds
from whodoes.errors import CatalogError, CrawlError
from whodoes.model import Match
from whodoes.ontology import Ontology
from whodoes.pipeline.classifier import Classifier
from whodoes.pipeline.progress import OnProgress, Progress
from whodoes.review.rounds import PENDING

log = logging.getLogger(__name__)

_PAGES_READ = select(func.coalesce(func.sum(runs.c.pages), 0))
_REPLACED = (ontologies, matches, overruled_matches)
_PROPERTIES = ("matcher", PENDING)

_Answers = Mapping[int, tuple[int, Classification]]
"""By a record's id, the digest of its fields and the answer for those."""


def classify_ahead(
    catalog: Catalog, classifier: Classifier, on_progress: OnProgress, choices: int | None = None
) -> Callable[[Connection], None]:
    """Classify every record and change no match. Return the function that stores all the answers.

    With `choices`, a digest of all that decides the answers, they are saved on the way, so that a
    stopped job goes on where it was.
    """
    is_saved = exists().where(
        next_answers.c.record_id == records.c.id, next_answers.c.choices == choices
    )
    with catalog.reading() as connection:
        total, done = count_where(connection, true()), count_where(connection, is_saved)
    query = select(*records.c["id", "fields"]).order_by(records.c.id)
    batches: list[_Answers] = []
    after = 0
    while True:
        with catalog.reading() as connection:
            due = query.where(records.c.id > after, ~is_saved).limit(classifier.batch)
            if not (rows := connection.execute(due).all()):
                break
        on_progress(Progress("classifying", done=done, total=max(total, done + len(rows))))
        answers = classifier.classify({row.id: load_record(row.fields) for row in rows})
        batch = {row.id: (_digest(row), each) for row, each in zip(rows, answers, strict=True)}
        if choices is None:
            batches.append(batch)
        else:
            with catalog.writing() as connection:
                _save(connection, choices, batch)
        after, done = rows[-1].id, done + len(rows)

    def store(connection: Connection) -> None:
        """A record that has changed meanwhile stays queued."""
        for batch in chain(batches, _saved(connection, choices, classifier.batch)):
            classifier.store(connection, _unchanged(connection, batch))
        connection.execute(delete(next_answers))

    return store


def _digest(record: Row[Any]) -> int:
    return key_of(to_json(record.fields))


def _unchanged(connection: Connection, answers: _Answers) -> dict[int, Classification]:
    now = connection.execute(select(*records.c["id", "fields"]).where(among(records.c.id, answers)))
    return {row.id: answers[row.id][1] for row in now if _digest(row) == answers[row.id][0]}


def _save(connection: Connection, choices: int, answers: _Answers) -> None:
    connection.execute(delete(next_answers).where(among(next_answers.c.record_id, answers)))
    rows = [
        {"record_id": key, "choices": choices, "digest": answers[key][0], "answer": asdict(answer)}
        for key, answer in _unchanged(connection, answers).items()
    ]
    if rows:
        connection.execute(insert(next_answers), rows)


def _saved(connection: Connection, choices: int | None, size: int) -> Iterator[_Answers]:
    key = next_answers.c.record_id
    query = select(next_answers).where(next_answers.c.choices == choices).order_by(key).limit(size)
    after = 0
    while rows := connection.execute(query.where(key > after)).all():
        yield {row.record_id: (row.digest, _load(row.answer)) for row in rows}
        after = rows[-1].record_id


def _load(answer: Mapping[str, Any]) -> Classification:
    ranked, matched = (tuple(Match(**each) for each in answer[x]) for x in ("ranked", "matched"))
    return Classification(ranked, matched)


class Predecessor:
    """A catalog's ontology and matches, kept until the job that replaced them has read a page."""

    def __init__(self, connection: Connection) -> None:
        self._ontology = stored_ontology(connection)
        self._pages_read = connection.scalar(_PAGES_READ)
        self._properties = {name: get_property(connection, name) for name in _PROPERTIES}
        self._rows = {table: connection.execute(select(table)).all() for table in _REPLACED}
        self._records = connection.execute(select(*records.c["id", "ranking", "to_classify"])).all()
        self._topics = connection.execute(select(*pages.c["id", "topic", "concept_id"])).all()

    def check_run(self, catalog: Catalog) -> None:
        """Raise `CrawlError` if a crawl could read no seed, before it classifies anything."""
        with catalog.reading() as connection:
            run = connection.execute(select(runs).order_by(runs.c.id.desc()).limit(1)).first()
            if not run or connection.scalar(_PAGES_READ) != self._pages_read:
                return
            try:
                if seeds := run.settings.get("seeds"):
                    check_seeds(connection, seeds)
            except CrawlError:
                with catalog.writing() as writer:
                    end_run(writer, run.id, Outcome.FINISHED)
                raise

    def restore_if_unused(self, catalog: Catalog, successor: Ontology) -> None:
        # If the catalog itself has failed, the job's own error says so.
        with suppress(CatalogError), catalog.writing() as connection:
            is_ours = get_property(connection, "ontology")["fingerprint"] == successor.fingerprint
            if self._ontology and is_ours and connection.scalar(_PAGES_READ) == self._pages_read:
                self._restore(connection, self._ontology)
                log.info("No page was read, so the catalog keeps its ontology.")

    def _restore(self, connection: Connection, ontology: Ontology) -> None:
        store_ontology(connection, ontology)
        for name, value in self._properties.items():
            set_property(connection, name, value)
        left = set(connection.scalars(select(records.c.id)))
        for table, rows in self._rows.items():
            connection.execute(delete(table))
            if kept := [row for row in rows if table is ontologies or row.record_id in left]:
                connection.execute(insert(table), [row._asdict() for row in kept])
        rankings = [
            {
                "row": row.id,
                "ranking": row.ranking,
                "to_classify": row.to_classify,
                "to_index": True,
            }
            for row in self._records
        ]
        topics = [{"row": key, "topic": fit, "concept_id": leaf} for key, fit, leaf in self._topics]
        for table, values in ((records, rankings), (pages, topics)):
            if values:
                connection.execute(update(table).where(table.c.id == bindparam("row")), values)
