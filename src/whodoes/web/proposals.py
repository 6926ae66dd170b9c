"""Proposed concepts. Finding them takes seconds, so it is done once for each state of a catalog."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from sqlalchemy import func, select

from whodoes.catalog import Catalog
from whodoes.catalog.schema import decisions, runs
from whodoes.classify import ProposedConcept
from whodoes.ontology import Ontology
from whodoes.review.learned import find_proposals

Found = list[ProposedConcept[int]]

_STATE = select(
    select(func.max(runs.c.ended_at)).scalar_subquery(),
    select(func.max(decisions.c.id)).scalar_subquery(),
)


class Proposals:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._finder = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._state: object = None
        self._found: Future[Found] = Future()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._finder.shutdown(cancel_futures=True)

    def latest(self, ontology: Ontology) -> Future[Found]:
        with self._catalog.reading() as connection:
            state = ontology, *connection.execute(_STATE).one()
        with self._lock:
            if state != self._state:
                self._state, self._found = state, self._finder.submit(self._find, ontology)
            return self._found

    def _find(self, ontology: Ontology) -> Found:
        with self._catalog.reading() as connection:
            return find_proposals(connection, ontology)
