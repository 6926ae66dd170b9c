"""Running a published matcher on a catalog, with its page texts and earlier runs' state."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import Connection, delete, select

from whodoes.catalog import Catalog
from whodoes.catalog.entries import entries_where
from whodoes.catalog.schema import learned_descriptions, records
from whodoes.classify import Classification, LearnedDescription
from whodoes.crawl.intake import RANKED
from whodoes.model import Record
from whodoes.pipeline.classifier import Classifier
from whodoes.pipeline.training import own_page_texts
from whodoes.research.matchers.method import PublishedMethod
from whodoes.review.learned import Learned, add_learned, list_learned

SASF = "sasf"
"""The learner behind the descriptions that SASF adds. Each has one record as its source."""

_CHUNK = 500


class MethodClassifier(Classifier):
    def __init__(self, catalog: Catalog, method: PublishedMethod) -> None:
        super().__init__(method)
        self._catalog, self._method = catalog, method
        if method.keeps_counts:  # whole batches of its own, which its scores depend on
            self.batch = method.batch * max(1, self.batch // method.batch)
        with catalog.reading() as connection:
            resume(connection, method)
            self._phrases = LearnedPhrases(connection) if method.name == SASF else None

    def classify(self, records: Mapping[int, Record]) -> list[Classification]:
        with self._catalog.reading() as connection:
            pages = own_page_texts(connection, list(records))
        return self._method.classify(list(records.values()), RANKED, pages)

    def store(self, connection: Connection, answers: Mapping[int, Classification]) -> None:
        super().store(connection, answers)
        if self._phrases:
            self._phrases.store(connection, answers)


def _is_own(phrase: Learned) -> bool:
    return (phrase.learner, phrase.state) == (SASF, "learned")


def resume(connection: Connection, method: PublishedMethod) -> None:
    """Restore a new matcher's counts and learned descriptions from the classified records.

    Counts are not stored, since they follow from the records and their pages.
    """
    if not method.keeps_counts:
        return
    classified = ~records.c.to_classify
    ids = connection.scalars(select(records.c.id).where(classified).order_by(records.c.id)).all()
    for start in range(0, len(ids), _CHUNK):
        chunk = ids[start : start + _CHUNK]
        entries = entries_where(connection, records.c.id.in_(chunk))
        method.recount([entry.record for entry in entries], own_page_texts(connection, chunk))
    done = set(ids)
    for phrase in list_learned(connection, removed=True):
        if phrase.state == "removed":
            method.refuse(phrase.concept_id, phrase.phrase)
        elif phrase.state == "approved" or (_is_own(phrase) and done.issuperset(phrase.sources)):
            method.teach(phrase.concept_id, phrase.phrase)


class LearnedPhrases:
    """Keeps the stored descriptions in step with what SASF learns in one run."""

    def __init__(self, connection: Connection) -> None:
        self._learned: set[tuple[str, str]] = set()
        self._earlier: dict[int, list[Learned]] = defaultdict(list)
        for phrase in filter(_is_own, list_learned(connection)):
            self._earlier[phrase.sources[0]].append(phrase)

    def store(self, connection: Connection, answers: Mapping[int, Classification]) -> None:
        """Replace the descriptions that were learned from these records."""
        found = [
            LearnedDescription(match.concept_id, match.evidence["phrase"], (record_id,))
            for record_id, answer in answers.items()
            for match in answer.matched
            if match.evidence.get("learned")
        ]
        add_learned(connection, found, SASF)
        self._learned |= {(item.concept_id, item.phrase) for item in found}
        outdated = [
            phrase.id
            for record_id in answers
            for phrase in self._earlier.pop(record_id, ())
            if (phrase.concept_id, phrase.phrase) not in self._learned
        ]
        stored = learned_descriptions.c
        connection.execute(
            delete(learned_descriptions).where(stored.id.in_(outdated), stored.state == "learned")
        )
