"""Changing a catalog's ontology so that a job that fails or is stopped costs it no matches."""

import logging
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.properties import get_property, set_property, store_ontology, stored_ontology
from whodoes.catalog.runs import Outcome, end_run
from whodoes.catalog.schema import matches, pages, records, runs
from whodoes.catalog.schema.classification import ontologies
from whodoes.catalog.serialization import load_record
from whodoes.classify import Classification
from whodoes.crawl.run_checks import check_seeds
from whodoes.errors import CatalogError, CrawlError
from whodoes.ontology import Ontology
from whodoes.pipeline.classifier import Classifier
from whodoes.pipeline.progress import OnProgress, Progress

log = logging.getLogger(__name__)

_PAGES_READ = select(func.coalesce(func.sum(runs.c.pages), 0))
_PROPERTIES = ("matcher", "lessons")


def classify_ahead(
    catalog: Catalog, classifier: Classifier, on_progress: OnProgress
) -> Callable[[Connection], None]:
    """Classify every record and store nothing. Return the function that stores all the answers."""
    with catalog.reading() as connection:
        total = connection.execute(select(func.count()).select_from(records)).scalar_one()
    query = select(*records.c["id", "fields"]).order_by(records.c.id).limit(classifier.batch)
    batches: list[dict[int, tuple[int, Classification]]] = []
    after = done = 0
    while True:
        with catalog.reading() as connection:
            rows = connection.execute(query.where(records.c.id > after)).all()
        if not rows:
            break
        on_progress(Progress("classifying", done=done, total=max(total, done + len(rows))))
        answers = classifier.classify({row.id: load_record(row.fields) for row in rows})
        pairs = zip(rows, answers, strict=True)
        batches.append({row.id: (hash(str(row.fields)), answer) for row, answer in pairs})
        after, done = rows[-1].id, done + len(rows)

    def store(connection: Connection) -> None:
        """A record that has changed meanwhile stays queued."""
        for batch in batches:
            now = connection.execute(query.where(records.c.id.in_(batch)))
            same = [row.id for row in now if hash(str(row.fields)) == batch[row.id][0]]
            classifier.store(connection, {key: batch[key][1] for key in same})

    return store


class Predecessor:
    """A catalog's ontology and matches, kept until the job that replaced them has read a page."""

    def __init__(self, connection: Connection) -> None:
        self._ontology = stored_ontology(connection)
        self._pages_read = connection.scalar(_PAGES_READ)
        self._properties = {name: get_property(connection, name) for name in _PROPERTIES}
        self._earlier = connection.execute(select(ontologies)).all()
        self._matches = connection.execute(select(matches)).all()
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
        old_matches = [row for row in self._matches if row.record_id in left]
        for table, rows in ((ontologies, self._earlier), (matches, old_matches)):
            connection.execute(delete(table))
            if rows:
                connection.execute(insert(table), [row._asdict() for row in rows])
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
