"""The stage that asks a language model about each provider that has no answer yet.

It needs no queue: a provider waits if the catalog holds no answer to the question that its records
make. Each answer is committed as it arrives, so a killed job asks only for the rest.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Row, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.change_log import watch_matches
from whodoes.catalog.decisions import read_decisions
from whodoes.catalog.entries import is_live
from whodoes.catalog.matches import replace_matches
from whodoes.catalog.merging import merge
from whodoes.catalog.opinions import concept_labels, concepts_key, store_opinion, text_key
from whodoes.catalog.retry import Retry
from whodoes.catalog.schema import opinions, records
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sql import among
from whodoes.llm.cache import Stored
from whodoes.llm.opinion import Opinion, is_unsure, sureness
from whodoes.llm.opinion_prompts import SHORTLIST, OpinionPrompts
from whodoes.llm.session import LlmSession, Question
from whodoes.model import Record
from whodoes.pipeline.matching import Matching
from whodoes.pipeline.progress import OnProgress, Progress

_BATCH = 500


@dataclass(slots=True)
class _Case:
    """One question, and the records that it is about. Providers with the same text share it."""

    key: str
    text_keys: dict[int, int] = field(default_factory=dict)
    """By record id."""
    score: float = 0
    """The matcher's best."""
    answer: Stored | None = None
    is_applied: bool = True
    has_failed: bool = False


def ask_second_opinion(
    catalog: Catalog, matching: Matching, session: LlmSession, run_id: int, on_progress: OnProgress
) -> None:
    """Ask about the catalog's live providers, unless a person has given all of one's concepts."""
    if not session.has_failed:
        _Stage(catalog, matching, session, run_id).run(on_progress)


class _Stage:
    def __init__(
        self, catalog: Catalog, matching: Matching, session: LlmSession, run_id: int
    ) -> None:
        self._catalog, self._matching, self._session = catalog, matching, session
        self._run_id = run_id
        self._prompts = OpinionPrompts(matching.ontology, session.settings)
        with catalog.reading() as connection:
            self._ontology_key = concepts_key(concept_labels(connection))

    def run(self, on_progress: OnProgress) -> None:
        cases, only_unsure = self._cases(), self._session.settings.unsure
        known = [case for case in cases if case.answer]
        for case in known:
            if not case.is_applied:  # another model was asked since, or it has a new record
                self._store(case, case.answer)
        due = [c for c in cases if not c.answer and (not only_unsure or is_unsure(c.score))]
        # Those that failed before go last, or they would stop every run at the same place.
        due.sort(key=lambda case: (case.has_failed, sureness(case.score)))
        total = self._session.announce(len(due), len(known), "the providers")
        questions = filter(None, map(self._question, due))
        asking = self._session.ask(questions, total, "They keep their matches.")
        for done, (case, answer) in enumerate(asking, 1):
            Retry()(partial(self._store, case, answer))
            on_progress(Progress("classifying", done=done, total=total))

    def _cases(self) -> list[_Case]:
        cases: dict[str, _Case] = {}
        for members, asked in self._providers():
            if not (key := self._prompts.key([load_record(row.fields) for row in members])):
                continue
            case = cases.setdefault(key, _Case(key))
            for row in members:
                case.text_keys[row.id] = text_key(row.fields)
                case.score = max(case.score, row.ranking[0][1] if row.ranking else 0)
                old = asked[row.id].get(key)
                now = (True, self._ontology_key, case.text_keys[row.id])
                case.is_applied &= bool(old and (old.chosen, old.concepts_key, old.text_key) == now)
                if old:
                    case.answer, case.has_failed = case.answer or old.answer, not old.answer
        return list(cases.values())

    def _providers(
        self,
    ) -> Iterator[tuple[Sequence[Row[Any]], Mapping[int, Mapping[str, Row[Any]]]]]:
        """Yield each open provider's live records, with stored opinions by record and question."""
        provider, after = records.c.provider_id, 0
        query = select(*records.c["id", "provider_id", "fields", "ranking"])
        query = query.order_by(provider, records.c.id)
        batch = select(provider).distinct().where(is_live).order_by(provider).limit(_BATCH)
        while True:
            with self._catalog.reading() as connection:
                if not (ids := connection.scalars(batch.where(provider > after)).all()):
                    return
                rows = connection.execute(query.where(is_live, among(provider, ids))).all()
                decided = read_decisions(connection, [row.id for row in rows])
                rows = [
                    r for r in rows if not (r.id in decided and decided[r.id].concepts.complete)
                ]
                theirs = among(opinions.c.record_id, (row.id for row in rows))
                asked: dict[int, dict[str, Row[Any]]] = defaultdict(dict)
                for row in connection.execute(select(opinions).where(theirs)):
                    asked[row.record_id][row.question] = row
            for _, members in groupby(rows, lambda row: row.provider_id):
                yield list(members), asked
            after = ids[-1]

    def _question(self, case: _Case) -> Question[_Case, Stored] | None:
        with self._catalog.reading() as connection:
            members = _unchanged(connection, case)
        if not members:
            return None
        headings = dict.fromkeys(filter(None, (record.context for record in members)))
        whole = replace(merge(members), context=", ".join(headings) or None)
        (local,) = self._matching.matcher.classify([whole], SHORTLIST)
        return (
            Question(case, *self._prompts.question(members, local.ranked)) if local.ranked else None
        )

    def _store(self, case: _Case, answer: Stored | None) -> None:
        with self._catalog.writing() as connection:
            self._matching.check(connection)
            if not _unchanged(connection, case):
                return
            store_opinion(connection, case.key, self._ontology_key, case.text_keys, answer)
            if answer:
                picks = Opinion(**answer).matches(lambda id_: self._matching.ontology[id_].label)
                watch_matches(connection, self._run_id, case.text_keys)
                replace_matches(connection, dict.fromkeys(case.text_keys, picks))
                theirs = among(records.c.id, case.text_keys)
                connection.execute(update(records).where(theirs).values(to_index=True))


def _unchanged(connection: Connection, case: _Case) -> list[Record]:
    """Return a case's records, or none if another command has changed or forgotten one."""
    query = select(*records.c["id", "fields"]).where(among(records.c.id, case.text_keys))
    rows = connection.execute(query.order_by(records.c.id)).all()
    is_same = {row.id: text_key(row.fields) for row in rows} == case.text_keys
    return [load_record(row.fields) for row in rows] if is_same else []
