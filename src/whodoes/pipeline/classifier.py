"""One pass of a matcher over a catalog's queued records."""

from collections.abc import Callable, Mapping
from typing import Protocol, runtime_checkable

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.matches import store_answers
from whodoes.classify import Classification, Matcher
from whodoes.crawl.intake import RANKED
from whodoes.model import Record


class Classifier:
    """Classifies batches of records by their ids, and stores the answers."""

    batch = 100
    """How many records to classify at a time."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher

    def classify(self, records: Mapping[int, Record]) -> list[Classification]:
        return self._matcher.classify(list(records.values()), RANKED)

    def store(self, connection: Connection, answers: Mapping[int, Classification]) -> None:
        store_answers(connection, answers)


@runtime_checkable
class ReadsCatalog(Protocol):
    """A matcher that needs more of a catalog than its records, and so has its own classifier."""

    def classifier(self, catalog: Catalog, reload: Callable[[], Matcher]) -> Classifier:
        """`reload` gives a fresh copy of the matcher that has seen no records."""
