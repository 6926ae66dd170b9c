"""Reviewing records: decisions are stored as they are made, and train the matcher."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlalchemy import select

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import read_entry
from whodoes.catalog.matches import store_answers
from whodoes.catalog.providers import update_providers
from whodoes.catalog.schema import sites
from whodoes.classify.registry import MATCHERS
from whodoes.crawl.intake import RANKED
from whodoes.crawl.site_reports import SiteReport, kind_of_site, site_reports
from whodoes.errors import UsageError
from whodoes.model import LIKELY, Match
from whodoes.ontology import Ontology
from whodoes.pipeline import stages
from whodoes.pipeline.judging import decide_kind
from whodoes.pipeline.matching import Matching, stored_matching
from whodoes.pipeline.progress import OnProgress, ignore
from whodoes.review import corrections, decisions
from whodoes.review.learned import LearnedState, judge_learned
from whodoes.review.lessons import add_lesson, queue_for_lessons
from whodoes.review.queue import review_queue, stored_ranking
from whodoes.search.filters import Filters, site_id
from whodoes.search.index import update_index

_LOOKAHEAD = 30


class Reviewer:
    """Each decision returns the record as it now stands. Concepts are named by id or label.

    Pass the catalog's ontology if it is already loaded.
    """

    def __init__(self, catalog: Catalog, ontology: Ontology | None = None) -> None:
        self.decisions = 0
        self._catalog = catalog
        if ontology is None:
            with catalog.reading() as connection:
                ontology = stored_matching(connection).ontology
        self._ontology = ontology

    def entry(self, record_id: int) -> Entry:
        with self._catalog.reading() as connection:
            return read_entry(connection, record_id)

    def ranked(self, entry: Entry) -> list[Match]:
        with self._catalog.reading() as connection:
            return stored_ranking(connection, self._ontology, entry.id)

    def explained(self, entry: Entry) -> dict[str, Any]:
        """Return a record as JSON, with the evidence for its matches and its nearest leaves."""
        evidence = {match.concept_id: match.evidence for match in entry.matches}
        ranked = [match.to_json() for match in self.ranked(entry)]
        about = {"evidence": evidence, "ranked": ranked, "site_kind": self.site_kind(entry)[0]}
        return entry.to_json() | about

    def site_kind(self, entry: Entry) -> tuple[str | None, bool]:
        with self._catalog.reading() as connection:
            return kind_of_site(connection, entry.site)

    def decide_site(self, name: str, kind: str | None, on_progress: OnProgress) -> SiteReport:
        with self._catalog.reading() as connection:
            key = site_id(connection, Filters(site=name or "?"))
            name = connection.execute(select(sites.c.name).where(sites.c.id == key)).scalar_one()
        assert key is not None
        decide_kind(self._catalog, key, kind)
        stages.classify(self._catalog, self._matching(), on_progress)
        update_providers(self._catalog)
        update_index(self._catalog)
        with self._catalog.reading() as connection:
            return next(report for report in site_reports(connection) if report.name == name)

    def waiting(self, limit: int) -> list[Entry]:
        """Return the undecided records, the most informative first."""
        with self._catalog.reading() as connection:
            return review_queue(connection, self._ontology, limit)

    def one_by_one(self, limit: int) -> Iterator[Entry]:
        """Yield the next record to decide, ranked again after each decision."""
        shown: set[int] = set()
        learned_from = self.decisions

        def candidates() -> list[Entry]:
            return [e for e in self.waiting(len(shown) + _LOOKAHEAD) if e.id not in shown]

        while len(shown) < limit and (ahead := candidates()):
            if learned_from != self.decisions:
                learned_from = self.decisions
                self._classify_now(ahead)
                ahead = candidates()
            shown.add(ahead[0].id)
            yield ahead[0]

    def accept(self, record_id: int, concepts: Sequence[str] = ()) -> Entry:
        entry = self.entry(record_id)
        accepted = self._ids(concepts) or [match.concept_id for match in entry.matches]
        if not accepted and entry.record.probability < LIKELY:
            with self._catalog.writing() as connection:
                decisions.confirm(connection, record_id)
            self.decisions += 1
            return self.entry(record_id)
        if not accepted:
            raise UsageError(f"Record {record_id} has no match to accept. Name a concept.")
        return self._decide(entry, accepted, [])

    def reject(self, record_id: int, concepts: Sequence[str] = ()) -> Entry:
        """With no concept named, reject its matches and its highest-ranked leaves."""
        entry = self.entry(record_id)
        offered = (match.concept_id for match in (*entry.matches, *self.ranked(entry)))
        return self._decide(entry, [], self._ids(concepts) or list(dict.fromkeys(offered)))

    def reassign(self, record_id: int, concepts: Sequence[str]) -> Entry:
        entry, accepted = self.entry(record_id), self._ids(concepts)
        others = [match.concept_id for match in entry.matches if match.concept_id not in accepted]
        return self._decide(entry, accepted, others)

    def correct(self, record_id: int, field: str, values: Sequence[str]) -> Entry:
        record, spec = self.entry(record_id).record, corrections.field_named(field)
        values = corrections.normalised(record, spec, values)
        with self._catalog.writing() as connection:
            corrections.correct(connection, record_id, spec, values)
        self.decisions += 1
        return self.entry(record_id)

    def judge_learned(self, ids: Sequence[int], state: LearnedState) -> None:
        with self._catalog.writing() as connection:
            judge_learned(connection, ids, state)
            if state == "removed":
                add_lesson(connection)
                self.decisions += 1

    def finish(self, on_progress: OnProgress) -> None:
        """Classify and index all records again, if any decision was made."""
        if self.decisions:
            with self._catalog.writing() as connection:
                queue_for_lessons(connection)
            stages.classify(self._catalog, self._matching(), on_progress)
            update_index(self._catalog)

    def _ids(self, concepts: Sequence[str]) -> list[str]:
        return [decisions.find_leaf(self._ontology, name).id for name in concepts]

    def _decide(self, entry: Entry, accepted: Sequence[str], rejected: Sequence[str]) -> Entry:
        with self._catalog.writing() as connection:
            decisions.decide(connection, entry, accepted, rejected)
            add_lesson(connection)
        self.decisions += 1
        return self.entry(entry.id)

    def _matching(self) -> Matching:
        """Return the matcher, trained on all decisions so far."""
        with self._catalog.reading() as connection:
            matching = replace(stored_matching(connection), ontology=self._ontology)
            matching.check(connection)
        return matching

    def _classify_now(self, entries: Sequence[Entry]) -> None:
        matching = self._matching()
        if not MATCHERS[matching.settings.name].learns:
            return
        answers = matching.matcher.classify([entry.record for entry in entries], RANKED)
        with self._catalog.writing() as connection:
            matching.check(connection)
            store_answers(connection, {e.id: a for e, a in zip(entries, answers, strict=True)})


@contextmanager
def reviewing(
    db: str | Path = "whodoes.db", on_progress: OnProgress = ignore
) -> Iterator[Reviewer]:
    """Review a catalog. When the block ends, its records are classified again."""
    with Catalog(db) as catalog:
        review = Reviewer(catalog)
        yield review
        review.finish(on_progress)
