"""Reviewing records: decisions are stored as they are made, and train the matcher."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sqlalchemy import select

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import read_entry
from whodoes.catalog.matches import store_if_unchanged
from whodoes.catalog.opinions import standing_opinions
from whodoes.catalog.providers import Branch, Provider, read_provider, update_providers
from whodoes.catalog.providers.provider import assemble
from whodoes.catalog.providers.stage import place_records
from whodoes.catalog.schema import sites
from whodoes.classify.registry import MATCHERS
from whodoes.crawl.intake import RANKED
from whodoes.crawl.site_reports import SiteReport, kind_of_site, site_reports
from whodoes.errors import Command, UsageError
from whodoes.llm.opinion import Opinion
from whodoes.model import LIKELY, Concept, Match
from whodoes.ontology import Ontology
from whodoes.pipeline import learning, stages
from whodoes.pipeline.judging import decide_kind
from whodoes.pipeline.matching import Matching, stored_matching
from whodoes.pipeline.progress import OnProgress, ignore
from whodoes.pipeline.provider_editor import ProviderEditor
from whodoes.pipeline.undoing import undo
from whodoes.review import corrections
from whodoes.review.decisions import add_concepts, decide_business, find_leaf, refusals
from whodoes.review.history import last_step
from whodoes.review.learned import LearnedState, judge_learned, list_learned
from whodoes.review.queue import review_queue, stored_ranking
from whodoes.review.rounds import add_pending
from whodoes.review.typed_values import read_values
from whodoes.search.filters import Filters, site_id
from whodoes.search.index import update_index

_LOOKAHEAD = 30


class Reviewer:
    """Each decision returns the record as it now stands. Concepts are named by id or label.

    A decision about concepts holds for the record's whole provider; a correction is the record's
    own. Pass the catalog's ontology if it is already loaded.
    """

    def __init__(
        self,
        catalog: Catalog,
        ontology: Ontology | None = None,
        author: str | None = None,
        *,
        learn: bool = True,
    ) -> None:
        self._catalog, self._learns = catalog, learn
        if ontology is None:
            with catalog.reading() as connection:
                ontology = stored_matching(connection).ontology
        self._ontology = ontology
        self.editor = ProviderEditor(catalog, author, ontology)

    @property
    def decisions(self) -> int:
        return len(self.editor.steps)

    def entry(self, record_id: int) -> Entry:
        with self._catalog.reading() as connection:
            return read_entry(connection, record_id)

    def siblings(self, entry: Entry) -> list[Entry]:
        """Return the other records of its provider."""
        return [other for other in self.editor.provider(entry.id).entries if other.id != entry.id]

    def last_step(self) -> int:
        with self._catalog.reading() as connection:
            return last_step(connection)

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
        decide_kind(self._catalog, key, kind, self.editor.author)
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

    def offered(self, entry: Entry) -> list[Concept]:
        """Return what `accept` confirms: its matches, or those that "nothing fits" took away."""
        with self._catalog.reading() as connection:
            ids = [m.concept_id for m in entry.matches] or refusals(connection, entry.id)[1]
        return [self._ontology[key] for key in ids if key in self._ontology]

    def accept(
        self, record_id: int, concepts: Sequence[str] = (), *, seen: int | None = None
    ) -> Entry:
        """Add or confirm concepts. With none named, those offered. The record is then a business.

        With none named, this also takes back that nothing fits.
        """
        entry = self.entry(record_id)
        leaves = [find_leaf(self._ontology, name) for name in concepts] or self.offered(entry)
        is_doubtful = entry.record.probability < LIKELY
        if not (leaves or is_doubtful):
            raise UsageError(f"Record {record_id} has no match to accept. Name a concept.")
        with self.editor.writing() as log:
            connection = log.connection
            place_records(connection, [record_id])
            if is_doubtful:
                provider = read_provider(connection, record_id)
                decide_business(log, provider, record_id, is_business=True, seen=seen)
            for step_id in () if concepts or entry.matches else refusals(connection, record_id)[0]:
                if seen is None or step_id <= seen:
                    undo(log, step_id)
            add_concepts(log, read_provider(connection, record_id), leaves, seen)
        return self.entry(record_id)

    def decide_business(
        self, record_id: int, *, is_business: bool, seen: int | None = None
    ) -> Entry:
        """Say whether a record is a business. The matcher learns nothing from that."""
        self.editor.set_business(self.entry(record_id).id, is_business, seen=seen)
        return self.entry(record_id)

    def reject(
        self, record_id: int, concepts: Sequence[str] = (), *, seen: int | None = None
    ) -> Entry:
        """Remove concepts. With none named, say that nothing fits."""
        decide = self.editor.remove_services if concepts else self.editor.keep_only
        decide(self.entry(record_id).id, concepts, seen=seen)
        return self.entry(record_id)

    def reassign(
        self, record_id: int, concepts: Sequence[str], *, seen: int | None = None
    ) -> Entry:
        """Say that it has these concepts and no others."""
        self.editor.keep_only(self.entry(record_id).id, concepts, seen=seen)
        return self.entry(record_id)

    def set_main(self, record_id: int, concept: str, *, seen: int | None = None) -> Entry:
        self.editor.set_main(self.entry(record_id).id, concept, seen=seen)
        return self.entry(record_id)

    def correct(
        self, record_id: int, field: str, values: Sequence[str], *, as_in: Entry | None = None
    ) -> Entry:
        """Correct one record. Of a company with offices, the address and phones are the head's.

        `as_in` is the record as the author saw it.
        """
        spec = corrections.field_named(field)

        def scope(entry: Entry) -> tuple[Provider, Branch | None]:
            alone = assemble(record_id, [entry], None, False)
            has_offices = spec.name == "phones" and len(alone.branches) > 1
            return alone, alone.branches[0] if has_offices else None

        was = None
        if as_in:
            alone, head = scope(as_in)
            was = corrections.shown_values(alone, spec, head)
        with self.editor.writing() as log:
            alone, head = scope(read_entry(log.connection, record_id))
            if head:  # the numbers of other offices stay theirs, whether or not they are listed
                others = set(alone.record.phones) - set(head.phones)
                values = [x for x in read_values(spec, values, alone.record) if x not in others]
            corrections.correct_field(log, alone, spec, values, branch=head, was=was)
        return self.entry(record_id)

    def judge_learned(self, ids: Sequence[int], state: LearnedState) -> None:
        with self.editor.writing() as log:
            known = list_learned(log.connection, removed=True)
            judge_learned(log.connection, ids, state)
            if states := [(x.id, x.state) for x in known if x.id in ids and x.state != state]:
                log.step("learned", state, after=[f"#{key}" for key, _ in states], states=states)
            if state == "removed":
                add_pending(log.connection)

    def finish(self, on_progress: OnProgress) -> None:
        """If any decision was made, learn from it, then merge and index."""
        if self.decisions and self._learns:
            self._matching()  # fails if the ontology has been replaced under this review
            learning.learn(self._catalog, self.editor.author, on_progress)
        elif self.decisions:
            update_providers(self._catalog)
            update_index(self._catalog)

    def _matching(self, *, pending: bool = False) -> Matching:
        """Return the matcher, with `pending` trained on all decisions so far."""
        with self._catalog.reading() as connection:
            matching = stored_matching(connection, pending=pending)
            matching = replace(matching, ontology=self._ontology)
            matching.check(connection)
        return matching

    def _classify_now(self, entries: Sequence[Entry]) -> None:
        matching = self._matching(pending=True)
        if not self._learns or not MATCHERS[matching.settings.name].learns:
            return
        answers = matching.matcher.classify([entry.record for entry in entries], RANKED)
        with self._catalog.writing() as connection:
            matching.check(connection)
            store_if_unchanged(connection, entries, answers)


@contextmanager
def reviewing(
    db: str | Path = "whodoes.db",
    on_progress: OnProgress = ignore,
    author: str | None = None,
    *,
    learn: bool = True,
) -> Iterator[Reviewer]:
    """Review a catalog. When the block ends, the matcher learns, unless `learn` is false."""
    with Catalog(db) as catalog:
        review = Reviewer(catalog, author=author, learn=learn)
        yield review
        review.finish(on_progress)


@contextmanager
def edit_catalog(
    db: str | Path = "whodoes.db", *, author: str | None = None, on_progress: OnProgress = ignore
) -> Iterator[ProviderEditor]:
    """Correct a catalog's providers, read its history, and undo steps of it.

    Each decision is stored at once. When the block ends, the matcher learns from them.
    """
    with reviewing(db, on_progress, author) as review:
        yield review.editor
