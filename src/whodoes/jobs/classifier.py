"""The chosen matcher at work on a catalog's records."""

from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.matches import store_answers
from whodoes.classify import Classification
from whodoes.classify.published.method import PublishedMethod
from whodoes.crawl.intake import RANKED
from whodoes.jobs.matching import Matching
from whodoes.jobs.published import SASF, Lessons, resume
from whodoes.jobs.training import own_page_texts
from whodoes.model import Record

_BATCH = 100


class Classifier:
    """Serves one pass over the queue. A published method also gets its pages and its past."""

    def __init__(self, catalog: Catalog, matching: Matching) -> None:
        self._catalog = catalog
        self._matcher = matching.matcher
        self._lessons = None
        self.batch = _BATCH
        """How many records to classify at a time."""
        if isinstance(self._matcher, PublishedMethod) and self._matcher.keeps_counts:
            self.batch = self._matcher.batch * max(1, _BATCH // self._matcher.batch)
            self._matcher = replace(matching).matcher  # afresh: an earlier pass has left its counts
        if isinstance(self._matcher, PublishedMethod):
            with catalog.reading() as connection:
                resume(connection, self._matcher)
                self._lessons = Lessons(connection) if self._matcher.name == SASF else None

    def classify(self, records: Mapping[int, Record]) -> list[Classification]:
        if not isinstance(self._matcher, PublishedMethod):
            return self._matcher.classify(list(records.values()), RANKED)
        with self._catalog.reading() as connection:
            pages = own_page_texts(connection, list(records))
        return self._matcher.classify(list(records.values()), RANKED, pages)

    def store(self, connection: Connection, answers: Mapping[int, Classification]) -> None:
        store_answers(connection, answers)
        if self._lessons:
            self._lessons.store(connection, answers)
