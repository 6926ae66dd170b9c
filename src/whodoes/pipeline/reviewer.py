"""Reviewing records: decisions are stored as they are made, and train the matcher."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sqlalchemy import select

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import read_entry
from whodoes.catalog.matches import store_answers
from whodoes.catalog.opinions import standing_opinions
from whodoes.catalog.providers import update_providers
from whodoes.catalog.schema import sites
from whodoes.classify.registry import MATCHERS
from whodoes.crawl.intake import RANKED
from whodoes.crawl.site_reports import SiteReport, kind_of_site, site_reports
from whodoes.errors import Command, UsageError
from whodoes.llm.opinion import Opinion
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
        opinion = self.opinion(entry)
        return entry.to_json() | about | {"second_opinion": opinion and asdict(opinion)}

    def opinion(self, entry: Entry) -> Opinion | None:
        with self._catalog.reading() as connection:
            return standing_opinions(connection, [entry.id]).get(entry.id)

    def site_kind(self, entry: Entry) -> tuple[str | None, bool]:
        with self._catalog.reading() as connection:
            return kind_of_site(connection, entry.site)

    def site_named(self, name: str) -> tuple[int, str]:
        """Return the id and the name of a site, given its name or any address on it."""
        if not name.strip():
            raise UsageError("Name a site. See %s for their names.", Command("status"))
        with self._catalog.reading() as connection:
            key = site_id(connection, Filters(site=name))
            row = connection.execute(select(sites).where(sites.c.id == key)).one()
        return row.id, row.name

    def decide_site(
        self, name: str, kind: str | None, on_progress: OnProgress = ignore
    ) -> SiteReport:
        """Say what a site is, or with None take that back. Its records are revised at once."""
        key, name = self.site_named(name)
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
        """With no concept named, accept its matches. A doubtful record becomes a business."""
        entry = self.entry(record_id)
        if accepted := self._ids(concepts) or [match.concept_id for match in entry.matches]:
            return self._decide(entry, accepted, [])
        if entry.record.probability < LIKELY:
            return self.decide_business(record_id, is_business=True)
        raise UsageError(f"Record {record_id} has no match to accept. Name a concept.")

    def decide_business(self, record_id: int, *, is_business: bool) -> Entry:
        """Say whether a doubtful record is a business. The matcher learns nothing from that."""
        self.entry(record_id)
        with self._catalog.writing() as connection:
            (decisions.confirm if is_business else decisions.deny)(connection, record_id)
        self.decisions += 1
        return self.entry(record_id)

    def reject(self, record_id: int, concepts: Sequence[str] = ()) -> Entry:
        """With no concept named, reject its matches and its highest-ranked leaves.

        A doubtful record is itself rejected instead.
        """
        entry = self.entry(record_id)
        if not concepts and entry.record.probability < LIKELY:
            return self.decide_business(record_id, is_business=False)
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
